// Compares IPv6 generators offline, by the hidden addresses that they find. See docs/ipv6.md.
#pragma once

#include "smartscan/ipv6/generator.h"
#include "smartscan/report/report.h"

// Lists end with NULL, or are NULL.
typedef struct {
    ss_generator_options generator; // the budget aside
    const char *hidden;
    const GArray *budgets;         // of uint64_t, rising
    char **generators;             // NULL: all that can run
    char **candidates;             // NAME=FILE
    const char *as_table;          // rows of prefix,asn; may be NULL
    void (*say)(const char *step); // may be NULL
} ss_ipv6_eval_options;

// Fills the report. Returns its main table, which the report owns.
const ss_table *ss_ipv6_evaluate(const ss_ipv6_eval_options *options, GArray *sources,
                                 ss_report *report, GError **error);
