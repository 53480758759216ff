#include "smartscan/learn/selection.h"
#include "moments.h"

#include <math.h>

enum { BINS = 10 };

static const double TINY = 1e-12; // keeps a quotient finite
static const double TIE = 1e-9;   // closer than this, the earlier column wins

typedef struct {
    double least, width;
} range;

static range range_of(const ss_samples *samples, size_t column) {
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < samples->rows; row++) {
        least = fmin(least, ss_samples_row(samples, row)[column]);
        most = fmax(most, ss_samples_row(samples, row)[column]);
    }
    return (range){least, most - least + TINY};
}

// mRMR's three states: within half a standard deviation of the mean, below that, and above.
static uint8_t *states_of(const ss_samples *samples, size_t column) {
    moments all = moments_of(samples, column, BOTH_CLASSES);
    double reach = sqrt(all.variance) / 2;
    uint8_t *states = g_new(uint8_t, samples->rows);
    for (size_t row = 0; row < samples->rows; row++) {
        double distance = ss_samples_row(samples, row)[column] - all.mean;
        states[row] = (uint8_t)((distance >= -reach) + (distance > reach));
    }
    return states;
}

static double information(const uint8_t *first, const uint8_t *second, size_t count) {
    double joint[BINS][BINS] = {0}, firsts[BINS] = {0}, seconds[BINS] = {0}, sum = 0;
    for (size_t i = 0; i < count; i++) {
        joint[first[i]][second[i]]++;
        firsts[first[i]]++;
        seconds[second[i]]++;
    }
    for (int a = 0; a < BINS; a++) {
        for (int b = 0; b < BINS; b++) {
            if (joint[a][b] > 0) {
                sum += joint[a][b] * log(joint[a][b] * (double)count / (firsts[a] * seconds[b]));
            }
        }
    }
    return sum / (double)count;
}

static double state_information(const ss_samples *samples, size_t column) {
    g_autofree uint8_t *states = states_of(samples, column);
    return information(states, (const uint8_t *)samples->labels, samples->rows);
}

static double binned_information(const ss_samples *samples, size_t column) {
    range span = range_of(samples, column);
    g_autofree uint8_t *bins = g_new(uint8_t, samples->rows);
    for (size_t row = 0; row < samples->rows; row++) {
        double place = (ss_samples_row(samples, row)[column] - span.least) / span.width;
        bins[row] = (uint8_t)fmin(place * BINS, BINS - 1);
    }
    return information(bins, (const uint8_t *)samples->labels, samples->rows);
}

static double fisher_score(const ss_samples *samples, size_t column) {
    moments no = moments_of(samples, column, false), yes = moments_of(samples, column, true);
    return pow(yes.mean - no.mean, 2) / (yes.variance + no.variance + TINY);
}

static double anova_f(const ss_samples *samples, size_t column) {
    moments no = moments_of(samples, column, false), yes = moments_of(samples, column, true);
    double count = no.count + yes.count;
    double between = pow(yes.mean - no.mean, 2) * no.count * yes.count / count;
    return between * (count - 2) / (no.count * no.variance + yes.count * yes.variance + TINY);
}

// The test takes amounts, so the column is first scaled to run from 0 to 1.
static double chi_squared(const ss_samples *samples, size_t column) {
    range span = range_of(samples, column);
    double mean = moments_of(samples, column, BOTH_CLASSES).mean, sum = 0;
    for (int label = 0; label < 2; label++) {
        moments class = moments_of(samples, column, label);
        sum += class.count * pow(class.mean - mean, 2) / (span.width * (mean - span.least + TINY));
    }
    return sum;
}

static double difference(double relevance, double redundancy) {
    return relevance - redundancy;
}

static double quotient(double relevance, double redundancy) {
    return relevance / (redundancy + TINY);
}

const ss_selector SS_SELECTORS[SS_SELECTOR_COUNT] = {
    {"MR", state_information, NULL},
    {"MID", state_information, difference},
    {"MIQ", state_information, quotient},
    {"Fisher", fisher_score, NULL},
    {"ANOVA", anova_f, NULL},
    {"MI", binned_information, NULL},
    {"chi2", chi_squared, NULL},
};

static void add_redundancy(const ss_samples *samples, size_t ranked, double *redundancy) {
    g_autofree uint8_t *states = states_of(samples, ranked);
    for (size_t column = 0; column < samples->columns; column++) {
        g_autofree uint8_t *other = states_of(samples, column);
        redundancy[column] += information(states, other, samples->rows);
    }
}

void ss_rank_columns(const ss_selector *selector, const ss_samples *samples, size_t *order) {
    double relevance[SS_MOST_COLUMNS], redundancy[SS_MOST_COLUMNS] = {0};
    bool ranked[SS_MOST_COLUMNS] = {0};
    for (size_t column = 0; column < samples->columns; column++) {
        relevance[column] = selector->relevance(samples, column);
    }
    for (size_t place = 0; place < samples->columns; place++) {
        double best = -INFINITY;
        for (size_t column = 0; column < samples->columns; column++) {
            double merit =
                selector->merit && place > 0
                    ? selector->merit(relevance[column], redundancy[column] / (double)place)
                    : relevance[column];
            if (!ranked[column] && merit > best + TIE) {
                best = merit;
                order[place] = column;
            }
        }
        ranked[order[place]] = true;
        if (selector->merit) {
            add_redundancy(samples, order[place], redundancy);
        }
    }
}
