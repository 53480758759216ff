#include "school.h"

#include "models.h"
#include "smartscan/base/parallel.h"
#include "smartscan/base/random.h"

enum { ROWS_PER_SCAN = 40000 };

struct ss_school {
    GArray *current[KINDS]; // of example
    ss_examples *kept[KINDS];
};

ss_school *ss_school_new(void) {
    ss_school *school = g_new(ss_school, 1);
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        school->current[kind] = g_array_new(FALSE, FALSE, sizeof(example));
        school->kept[kind] = ss_examples_new(SS_DENSE_BYTES, KIND_WIDTHS[kind]);
    }
    return school;
}

void ss_school_free(ss_school *school) {
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        g_array_unref(school->current[kind]);
        ss_examples_free(school->kept[kind]);
    }
    g_free(school);
}

void school_add(ss_school *school, cell_kind kind, const example *row) {
    g_array_append_vals(school->current[kind], row, 1);
}

void ss_school_end_scan(ss_school *school) {
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        GArray *rows = school->current[kind];
        for (guint i = 0; i < rows->len; i++) {
            example *row = &g_array_index(rows, example, i);
            if (ss_uniform(rows->len, i) * rows->len < ROWS_PER_SCAN) {
                // Which port leads differs from scan to scan.
                memset(row->features + REPLY_COLUMNS, 1, REPLY_BITS);
                ss_examples_add(school->kept[kind], row->features, row->label, row->weight,
                                code_margin(row->features[starting_column(kind)]));
            }
        }
        g_array_set_size(rows, 0);
    }
}

typedef struct {
    const ss_school *school;
    ss_forest *priors[KINDS];
} training;

static bool train_prior(void *context, size_t kind, GError **error) {
    training *work = context;
    if (!work->school->kept[kind]->labels->len) {
        return ss_fail(error, "the scans gave no example for %s; add one with more responders",
                       KIND_NAMES[kind]);
    }
    ss_boosting settings = {.trees = 60,
                            .depth = SS_VECTOR_DEPTH,
                            .learning_rate = 0.18,
                            .positive_weight = 1,
                            .min_child_weight = 40,
                            .l2 = 50,
                            .max_step = 1.5,
                            .column_share = 0.5,
                            .bins = 128};
    work->priors[kind] = ss_booster_train(work->school->kept[kind], &settings, error);
    return work->priors[kind];
}

ss_bundle *ss_school_train(const ss_school *school, GError **error) {
    training work = {.school = school};
    ss_bundle *bundle =
        ss_parallel_for(KINDS, train_prior, &work, error) ? priors_to_bundle(work.priors) : NULL;
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        ss_forest_free(work.priors[kind]);
    }
    return bundle;
}
