#include "smartscan/bgp/detector_rule.h"

#include <math.h>
#include <string.h>

const ss_rule_settings SS_DEFAULT_RULE = {.threshold = 6, .quorum = 3, .floor = 1e-4};

static const double DECILE_SPAN = 2.563; // of a normal distribution, in standard deviations
static const double LEAST_SCALE = 1e-12;
static const double LEAST_COUNT_SCALE = 0.5; // a count that changes by one is no news
static const double MOST_DEVIATION = 1e6;

// One feature's latest values outside alarms.
typedef struct {
    size_t count, next;
    bool fractional;
    double ring[SS_BASELINE_WINDOWS], sorted[SS_BASELINE_WINDOWS];
} baseline;

struct ss_rule {
    ss_rule_settings settings;
    size_t columns;
    unsigned alarm_windows;
    baseline *baselines;
    double *deviations;
    bool *moved;
};

ss_rule *ss_rule_new(size_t columns, ss_rule_settings settings) {
    settings.quorum = (unsigned)MIN(settings.quorum, columns);
    ss_rule *rule = g_new(ss_rule, 1);
    *rule = (ss_rule){.settings = settings,
                      .columns = columns,
                      .baselines = g_new0(baseline, columns),
                      .deviations = g_new0(double, columns),
                      .moved = g_new0(bool, columns)};
    return rule;
}

void ss_rule_free(ss_rule *rule) {
    if (rule) {
        g_free(rule->baselines);
        g_free(rule->deviations);
        g_free(rule->moved);
        g_free(rule);
    }
}

// The new value takes the oldest one's place in `sorted`, and slides to where it belongs.
static void remember(baseline *past, double value) {
    size_t at = 0;
    if (past->count < SS_BASELINE_WINDOWS) {
        at = past->count++;
    } else {
        while (past->sorted[at] != past->ring[past->next]) {
            at++;
        }
    }
    for (; at > 0 && past->sorted[at - 1] > value; at--) {
        past->sorted[at] = past->sorted[at - 1];
    }
    for (; at + 1 < past->count && past->sorted[at + 1] < value; at++) {
        past->sorted[at] = past->sorted[at + 1];
    }
    past->sorted[at] = value;
    past->ring[past->next] = value;
    past->next = (past->next + 1) % SS_BASELINE_WINDOWS;
    past->fractional |= value != floor(value);
}

static double quantile(const baseline *past, double share) {
    return past->sorted[lround(share * (double)(past->count - 1))];
}

// The scale spans the deciles, not the quartiles: routing features rest on a few levels, and half
// of the windows are often equal.
static double deviation(const baseline *past, double value, double floor_share) {
    if (past->count < SS_WARM_UP_WINDOWS) {
        return 0;
    }
    if (!isfinite(value)) {
        return -MOST_DEVIATION;
    }
    double median = quantile(past, 0.5);
    double spread = (quantile(past, 0.9) - quantile(past, 0.1)) / DECILE_SPAN;
    double least = past->fractional || value != floor(value) ? LEAST_SCALE : LEAST_COUNT_SCALE;
    double scale = fmax(spread, fmax(least, floor_share * fabs(median)));
    return fmax(-MOST_DEVIATION, fmin((value - median) / scale, MOST_DEVIATION));
}

static double quorum_deviation(const ss_rule *rule) {
    double best = 0;
    for (size_t i = 0; i < rule->columns; i++) {
        double size = fabs(rule->deviations[i]);
        unsigned as_large = 0;
        for (size_t j = 0; size > best && j < rule->columns; j++) {
            as_large += fabs(rule->deviations[j]) >= size;
        }
        best = as_large >= rule->settings.quorum ? size : best;
    }
    return best;
}

bool ss_rule_is_warm(const ss_rule *rule) {
    for (size_t i = 0; i < rule->columns; i++) {
        if (rule->baselines[i].count >= SS_WARM_UP_WINDOWS) {
            return true;
        }
    }
    return false;
}

ss_detection ss_rule_step(ss_rule *rule, const double *values) {
    for (size_t i = 0; i < rule->columns; i++) {
        rule->deviations[i] = deviation(&rule->baselines[i], values[i], rule->settings.floor);
    }
    double threshold = rule->settings.threshold / (rule->alarm_windows ? 2 : 1);
    double score = quorum_deviation(rule);
    bool alarm = score > threshold;
    for (size_t i = 0; i < rule->columns; i++) {
        rule->moved[i] = alarm && fabs(rule->deviations[i]) > threshold;
        if (!alarm && isfinite(values[i])) {
            remember(&rule->baselines[i], values[i]);
        }
    }
    rule->alarm_windows = alarm ? rule->alarm_windows + 1 : 0;
    if (rule->alarm_windows == SS_LONGEST_ALARM) {
        memset(rule->baselines, 0, rule->columns * sizeof *rule->baselines);
    }
    return (ss_detection){alarm, score, rule->deviations, rule->moved};
}
