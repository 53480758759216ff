// The parts of an evaluation.
#pragma once

#include "smartscan/plan/chain.h"
#include "smartscan/study/eval.h"

enum { TPR_COUNT = 5, TPR_95 = 1, TPR_99 = 3 };
extern const double TPRS[TPR_COUNT];
extern const char *const TPR_NAMES[TPR_COUNT + 1];

// The paper's protocol at one TPR. Arrays are by port index.
typedef struct {
    double thresholds[SS_CHAIN_PORTS];
    double savings[SS_CHAIN_PORTS], active_savings[SS_CHAIN_PORTS]; // NAN with no test responder
    double overall, active_overall;
} verdict;

// Takes the thresholds from the held-out part, and hides from later ports what they miss.
void judge(const ss_chain *chain, const ss_dataset *dataset, double tpr, verdict *result);

// By port index: the share of the held-out wanted pairs that those thresholds find.
void coverage(const ss_chain *chain, const ss_dataset *dataset, const verdict *result,
              double *shares);

typedef enum {
    PARALLEL,
    SEQUENTIAL,
    UPPER_BOUND,
    RECEIVED_LAST,
    NO_PRESCAN,
    STATEFUL,
    VARIANTS
} variant;

typedef struct {
    const ss_corpus *corpus;
    const ss_eval_options *options;
    ss_report *report;
    ss_dataset *dataset;
    ss_banners *banners;
    double *importance;
    uint32_t orders[2][SS_CHAIN_PORTS]; // by ss_ordering
    ss_chain *chains[VARIANTS];         // NULL for one that was not run
    verdict verdicts[VARIANTS][TPR_COUNT];
} evaluation;

// A table whose first columns are `leading`, followed by one for each TPR.
ss_table *add_tpr_table(const evaluation *work, const char *name, const char *caption,
                        const char *const *leading);

const ss_table *report_savings(const evaluation *work);
void report_ports(const evaluation *work);
void report_change(const evaluation *work);
void report_subpopulations(const evaluation *work, const GPtrArray *members);
void report_split(const evaluation *work);
bool report_live_scans(const evaluation *work, GError **error);

// Section 21.2.3: features of the documents in `files`, for the addresses that `sampling` takes.
ss_banners *banners_load(char **files, const ss_sampling *sampling, GArray *sources,
                         GError **error);
void banners_free(ss_banners *banners);
