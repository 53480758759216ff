#include "tsne.h"
#include "smartscan/base/random.h"
#include "smartscan/base/vectorize.h"
#include "smartscan/learn/neural.h"

#include <math.h>

enum { PERPLEXITY = 30, BISECTIONS = 40, STEPS = 500, EARLY_STEPS = 125, EXAGGERATION = 12 };

// A Gaussian over the other points, as wide as gives the perplexity.
static void fit_neighbours(const double *distances, size_t count, size_t self, double *chances) {
    double goal = log(MIN(PERPLEXITY, (double)count / 3)), nearest = INFINITY, sum = 0;
    for (size_t j = 0; j < count; j++) {
        nearest = j == self ? nearest : MIN(nearest, distances[j]);
    }
    double low = -20, high = 20; // the logarithm of its precision
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2, precision = exp(middle), energy = 0;
        sum = 0;
        for (size_t j = 0; j < count; j++) {
            double exponent = precision * (distances[j] - nearest);
            chances[j] = j == self ? 0 : exp(-exponent);
            sum += chances[j];
            energy += chances[j] * exponent;
        }
        *(log(sum) + energy / sum > goal ? &low : &high) = middle;
    }
    for (size_t j = 0; j < count; j++) {
        chances[j] /= sum;
    }
}

// Where the pairs of a point with each earlier one begin.
static size_t row_start(size_t point) {
    return point * (point - 1) / 2;
}

static double *find_affinities(const float *vectors, size_t count, size_t width) {
    double *affinities = g_new0(double, row_start(count));
    g_autofree double *distances = g_new0(double, count), *chances = g_new0(double, count);
    g_autofree double *squares = g_new0(double, count);
    for (size_t i = 0; i < count; i++) {
        squares[i] = ss_dot(vectors + i * width, vectors + i * width, width);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            distances[j] = squares[i] + squares[j] -
                           2 * ss_dot(vectors + i * width, vectors + j * width, width);
        }
        fit_neighbours(distances, count, i, chances);
        for (size_t j = 0; j < count; j++) {
            if (j != i) {
                affinities[row_start(MAX(i, j)) + MIN(i, j)] += chances[j] / (2 * (double)count);
            }
        }
    }
    return affinities;
}

// Of each point. The next part of the same kind is that of the other axis.
enum { PLACE = 0, PULL = 2, PUSH = 4, SPEED = 6, GAIN = 8, PARTS = 10 };

// Adds the forces between point `i` and each before it. The sums keep their order, so that the
// picture is the same for any vector width; only what precedes them is vectorized.
SS_INLINE void add_row(const double *affinities, size_t i, double *const *parts, double *total) {
    enum { RUN = 64 };
    const double *x = parts[PLACE], *y = parts[PLACE + 1];
    double sums[4] = {0}, sum = *total;
    for (size_t first = 0; first < i; first += RUN) {
        size_t count = MIN(RUN, i - first);
        double similarities[RUN], forces[4][RUN]; // the pulls, then the pushes
        for (size_t j = 0; j < count; j++) {
            double across = x[i] - x[first + j], up = y[i] - y[first + j];
            double similarity = 1 / (1 + across * across + up * up);
            similarities[j] = 2 * similarity;
            forces[0][j] = affinities[first + j] * similarity * across;
            forces[1][j] = affinities[first + j] * similarity * up;
            forces[2][j] = similarity * similarity * across;
            forces[3][j] = similarity * similarity * up;
        }
        for (size_t k = 0; k < 4; k++) {
            for (size_t j = 0; j < count; j++) {
                parts[PULL + k][first + j] -= forces[k][j];
            }
        }
        for (size_t j = 0; j < count; j++) {
            sum += similarities[j];
            for (size_t k = 0; k < 4; k++) {
                sums[k] += forces[k][j];
            }
        }
    }
    for (size_t k = 0; k < 4; k++) {
        parts[PULL + k][i] = sums[k];
    }
    *total = sum;
}

// Returns the sum of all similarities, by which the pushes are still to be divided.
SS_VECTORIZED static double find_forces(const double *affinities, size_t count,
                                        double *const *parts) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        add_row(affinities + row_start(i), i, parts, &total);
    }
    return total;
}

// `parts` begins at those of one axis.
static void move_points(double *const *parts, size_t count, double total, bool early) {
    double rate = (double)count / EXAGGERATION;
    for (size_t i = 0; i < count; i++) {
        double slope = (early ? EXAGGERATION : 1) * parts[PULL][i] - parts[PUSH][i] / total;
        double *gain = &parts[GAIN][i], *speed = &parts[SPEED][i];
        *gain = slope * *speed < 0 ? *gain + 0.2 : MAX(*gain * 0.8, 0.01);
        *speed = (early ? 0.5 : 0.8) * *speed - rate * *gain * slope;
        parts[PLACE][i] += *speed;
    }
}

void tsne(const float *vectors, size_t count, size_t width, uint64_t key, double *x, double *y) {
    g_autofree double *affinities = find_affinities(vectors, count, width);
    g_autofree double *storage = g_new0(double, PARTS *count);
    double *parts[PARTS] = {x, y};
    for (size_t part = PULL; part < PARTS; part++) {
        parts[part] = storage + part * count;
    }
    for (size_t i = 0; i < 2 * count; i++) {
        parts[PLACE + i % 2][i / 2] = 1e-3 * (ss_uniform(key, i) - 0.5);
        parts[GAIN + i % 2][i / 2] = 1;
    }
    for (int step = 0; step < STEPS; step++) {
        double total = find_forces(affinities, count, parts);
        move_points(parts, count, total, step < EARLY_STEPS);
        move_points(parts + 1, count, total, step < EARLY_STEPS);
    }
}
