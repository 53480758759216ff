// Gaussian naive Bayes. The model: the prior's log odds; then for each column, the negative
// class's mean and variance, and the positive one's.
#include "moments.h"

#include <math.h>

static const double SMOOTHING = 1e-9; // of the largest variance, as in scikit-learn
static const ss_parameters GRID[] = {{{0}}};

static void train(const ss_samples *samples, ss_parameters parameters G_GNUC_UNUSED,
                  uint64_t key G_GNUC_UNUSED, GArray *model) {
    double largest = SMOOTHING;
    for (size_t column = 0; column < samples->columns; column++) {
        largest = fmax(largest, moments_of(samples, column, BOTH_CLASSES).variance);
    }
    double odds = log(moments_of(samples, 0, true).count / moments_of(samples, 0, false).count);
    g_array_append_val(model, odds);
    for (size_t i = 0; i < 2 * samples->columns; i++) {
        moments class = moments_of(samples, i / 2, i % 2 == 1);
        g_array_append_vals(model, (double[]){class.mean, class.variance + SMOOTHING * largest}, 2);
    }
}

static bool is_sound(ss_fit fit) {
    bool sound = fit.count == 1 + 4 * fit.columns;
    for (size_t i = 2; sound && i < fit.count; i += 2) {
        sound = fit.numbers[i] > 0;
    }
    return sound;
}

static double log_density(const double *gaussian, double value) {
    double distance = value - gaussian[0];
    return -(log(gaussian[1]) + distance * distance / gaussian[1]) / 2;
}

static double score(ss_fit fit, const double *row) {
    double odds = fit.numbers[0];
    for (size_t column = 0; column < fit.columns; column++) {
        const double *gaussians = fit.numbers + 1 + 4 * column;
        odds += log_density(gaussians + 2, row[column]) - log_density(gaussians, row[column]);
    }
    return odds;
}

const ss_classifier SS_NAIVE_BAYES = {"nb", {0}, GRID, 1, NULL, train, is_sound, score};
