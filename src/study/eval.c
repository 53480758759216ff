#include "evaluation.h"

#include "smartscan/base/parallel.h"
#include "smartscan/base/random.h"

#include <string.h>

const double TPRS[TPR_COUNT] = {0.9, 0.95, 0.98, 0.99, 0.999};
const char *const TPR_NAMES[TPR_COUNT + 1] = {"90%", "95%", "98%", "99%", "99.9%", NULL};

static const double TEST_SHARE = 0.4;

static void evaluation_clear(evaluation *work) {
    for (int i = 0; i < VARIANTS; i++) {
        g_clear_pointer(&work->chains[i], ss_chain_free);
    }
    g_clear_pointer(&work->dataset, ss_dataset_free);
    g_clear_pointer(&work->banners, banners_free);
    g_free(work->importance);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(evaluation, evaluation_clear)

static void say(const evaluation *work, const char *step) {
    if (work->options->say) {
        work->options->say(step);
    }
}

typedef struct {
    const ss_chain *chain;
    const ss_dataset *dataset;
    verdict *verdicts;
} judging;

static bool judge_one(void *context, size_t tpr, GError **error G_GNUC_UNUSED) {
    const judging *job = context;
    judge(job->chain, job->dataset, TPRS[tpr], &job->verdicts[tpr]);
    return true;
}

static bool run_variant(evaluation *work, variant which, const ss_dataset *dataset,
                        ss_chain_kind kind, const uint32_t *order, GError **error) {
    work->chains[which] = ss_chain_train(dataset, kind, order, NULL, error);
    return work->chains[which] &&
           ss_parallel_for(TPR_COUNT, judge_one,
                           &(judging){work->chains[which], dataset, work->verdicts[which]}, error);
}

static bool run_paper_protocol(evaluation *work, GError **error) {
    const ss_dataset *dataset = work->dataset;
    uint32_t ports = dataset->space->port_count;
    say(work, "training the parallel and upper-bound classifiers");
    if (!run_variant(work, PARALLEL, dataset, SS_PARALLEL, NULL, error) ||
        !run_variant(work, UPPER_BOUND, dataset, SS_ALL_OTHERS, NULL, error)) {
        return false;
    }
    work->importance = g_new(double, (size_t)ports *ports);
    ss_chain_importance(work->chains[UPPER_BOUND], work->importance);
    ss_order_ports(work->importance, ports, SS_MOST_GIVEN_FIRST, work->orders[SS_MOST_GIVEN_FIRST]);
    ss_order_ports(work->importance, ports, SS_MOST_RECEIVED_LAST,
                   work->orders[SS_MOST_RECEIVED_LAST]);
    const uint32_t *order = work->orders[SS_MOST_GIVEN_FIRST];

    say(work, "training the sequential classifiers");
    g_autoptr(GArray) no_schema = g_array_new(FALSE, FALSE, sizeof(ss_geo_feature));
    g_autoptr(ss_dataset) replies_only = ss_dataset_new(&dataset->sampling, no_schema);
    if (!run_variant(work, SEQUENTIAL, dataset, SS_SEQUENTIAL, order, error) ||
        !run_variant(work, RECEIVED_LAST, dataset, SS_SEQUENTIAL,
                     work->orders[SS_MOST_RECEIVED_LAST], error) ||
        !run_variant(work, NO_PRESCAN, replies_only, SS_SEQUENTIAL, order, error)) {
        return false;
    }
    if (!work->banners) {
        return true;
    }
    say(work, "training the stateful classifiers");
    ss_sampling with_banners = dataset->sampling;
    with_banners.banners = work->banners;
    g_autoptr(ss_dataset) stateful = ss_dataset_new(&with_banners, dataset->schema);
    return run_variant(work, STATEFUL, stateful, SS_SEQUENTIAL, order, error);
}

static GPtrArray *load_subpopulations(char **named, const ss_pairset *open, GArray *sources,
                                      GError **error) {
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)ss_pairset_free);
    for (; named && *named; named++) {
        const char *sign = strchr(*named, '=');
        if (!sign || sign == *named) {
            ss_fail(error, "--subpopulation takes NAME=FILE, not '%s'", *named);
            return NULL;
        }
        ss_pairset *loaded = ss_subpopulation_load(sign + 1, open, sources, error);
        if (!loaded) {
            return NULL;
        }
        g_ptr_array_add(members, loaded);
    }
    return g_steal_pointer(&members);
}

const ss_table *ss_evaluate(const ss_corpus *corpus, const ss_eval_options *options,
                            GArray *sources, ss_report *report, GError **error) {
    g_auto(evaluation) work = {corpus, options, .report = report};
    ss_sampling sampling = {.geo = corpus->geo,
                            .open = ss_corpus_snapshot(corpus, 0)->open,
                            .key = ss_derive_key(options->seed, "split"),
                            .held_out_share = TEST_SHARE,
                            .keeps_middleboxes = true};
    ss_sampling_balance(&sampling);
    g_autoptr(GPtrArray) members =
        load_subpopulations(options->subpopulations, sampling.open, sources, error);
    if (!members || (options->banners &&
                     !(work.banners = banners_load(options->banners, &sampling, sources, error)))) {
        return NULL;
    }
    work.dataset = ss_dataset_new(&sampling, NULL);
    if (!run_paper_protocol(&work, error)) {
        return NULL;
    }
    const ss_table *main_table = report_savings(&work);
    report_ports(&work);
    report_change(&work);
    report_subpopulations(&work, members);
    say(&work, "replaying live scans");
    if (!report_live_scans(&work, error)) {
        return NULL;
    }
    if (options->writes_split) {
        report_split(&work);
    }
    return main_table;
}
