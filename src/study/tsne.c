#include "tsne.h"
#include "smartscan/base/random.h"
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

static double *find_affinities(const float *vectors, size_t count, size_t width) {
    double *affinities = g_new0(double, count *count);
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
            affinities[MAX(i, j) * count + MIN(i, j)] += chances[j] / (2 * (double)count);
        }
    }
    return affinities;
}

// One coordinate of one point.
typedef struct {
    double place, pull, push, speed, gain;
} coordinate;

// Returns the sum of all similarities, by which the pushes are still to be divided.
static double add_forces(const double *affinities, size_t count, coordinate *points) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            coordinate *a = points + 2 * i, *b = points + 2 * j;
            double apart[] = {a[0].place - b[0].place, a[1].place - b[1].place};
            double similarity = 1 / (1 + apart[0] * apart[0] + apart[1] * apart[1]);
            total += 2 * similarity;
            for (size_t axis = 0; axis < 2; axis++) {
                double pull = affinities[i * count + j] * similarity * apart[axis];
                double push = similarity * similarity * apart[axis];
                a[axis].pull += pull;
                b[axis].pull -= pull;
                a[axis].push += push;
                b[axis].push -= push;
            }
        }
    }
    return total;
}

void tsne(const float *vectors, size_t count, size_t width, uint64_t key, double *x, double *y) {
    g_autofree double *affinities = find_affinities(vectors, count, width);
    g_autofree coordinate *points = g_new0(coordinate, 2 * count);
    for (size_t i = 0; i < 2 * count; i++) {
        points[i] = (coordinate){.place = 1e-3 * (ss_uniform(key, i) - 0.5), .gain = 1};
    }
    double rate = (double)count / EXAGGERATION;
    for (int step = 0; step < STEPS; step++) {
        double total = add_forces(affinities, count, points);
        bool early = step < EARLY_STEPS;
        for (coordinate *at = points; at < points + 2 * count; at++) {
            double slope = (early ? EXAGGERATION : 1) * at->pull - at->push / total;
            at->gain = slope * at->speed < 0 ? at->gain + 0.2 : MAX(at->gain * 0.8, 0.01);
            at->speed = (early ? 0.5 : 0.8) * at->speed - rate * at->gain * slope;
            at->place += at->speed;
            at->pull = at->push = 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        x[i] = points[2 * i].place;
        y[i] = points[2 * i + 1].place;
    }
}
