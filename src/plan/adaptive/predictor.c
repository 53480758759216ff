#include "predictor.h"

enum { RING = 20000, FIRST_TRAINING_ROWS = 200 };

const char *const KIND_NAMES[KINDS] = {"blocks", "addresses"};
const uint32_t KIND_WIDTHS[KINDS] = {BLOCK_WIDTH, ADDRESS_WIDTH};

SS_VECTORIZED static void start_margins(const ss_column *rates, float *margins) {
    for (unsigned i = 0; i < SS_COLUMN_ROWS; i++) {
        margins[i] = code_margin(rates->rows[i]);
    }
}

void predict(cell_kind kind, const ss_forest *prior, const ss_forest *trees,
             const ss_column *columns, float *margins) {
    start_margins(&columns[starting_column(kind)], margins);
    if (prior) {
        ss_forest_add_margins(prior, columns, margins);
    }
    if (trees) {
        ss_forest_add_margins(trees, columns, margins);
    }
}

void learner_clear(learner *self) {
    ss_forest_free(self->trees);
    g_clear_pointer(&self->examples, g_array_unref);
}

void learner_add(learner *self, const example *row) {
    if (!self->examples) {
        self->examples = g_array_new(FALSE, FALSE, sizeof(example));
    }
    if (self->examples->len < RING) {
        g_array_append_vals(self->examples, row, 1);
    } else {
        g_array_index(self->examples, example, self->next) = *row;
        self->next = (self->next + 1) % RING;
    }
    self->fresh_rows++;
}

bool learner_is_due(const learner *self) {
    return self->fresh_rows >= MAX(FIRST_TRAINING_ROWS, 0.6 * self->trained_rows);
}

bool learner_is_mature(const learner *self) {
    return self->trained_rows >= RING;
}

bool learner_train(learner *self, cell_kind kind, GError **error) {
    g_autoptr(ss_examples) rows = ss_examples_new(SS_DENSE_BYTES, KIND_WIDTHS[kind]);
    self->fresh_rows = 0;
    self->trained_rows = self->examples->len;
    for (guint i = 0; i < self->examples->len; i++) {
        const example *row = &g_array_index(self->examples, example, i);
        ss_examples_add(rows, row->features, row->label, row->weight, row->margin);
    }
    ss_boosting settings = {.trees = 20,
                            .depth = 4,
                            .learning_rate = 0.2,
                            .positive_weight = 1,
                            .min_child_weight = 10,
                            .l2 = 30,
                            .max_step = 1.5,
                            .column_share = 0.5,
                            .bins = 64};
    ss_forest *trees = ss_booster_train(rows, &settings, error);
    if (trees) {
        ss_forest_free(self->trees);
        self->trees = trees;
    }
    return trees;
}
