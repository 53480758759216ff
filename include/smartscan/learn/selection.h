// Ways to rank the columns of samples by what they say about the label.
#pragma once

#include "smartscan/learn/classifier.h"

typedef struct {
    const char *name;
    double (*relevance)(const ss_samples *samples, size_t column);
    // For mRMR: sets relevance against the mean information shared with the columns ranked so far.
    double (*merit)(double relevance, double redundancy);
} ss_selector;

enum { SS_SELECTOR_COUNT = 7 };
extern const ss_selector SS_SELECTORS[SS_SELECTOR_COUNT];

// Fills `order` with every column, best first. Both classes must be among the samples.
void ss_rank_columns(const ss_selector *selector, const ss_samples *samples, size_t *order);
