#include "kernels.h"

#include <math.h>

SS_VECTORIZED double ss_softmax_loss(float *logits, const float *targets, size_t count) {
    float most = -INFINITY, mass = 0, sum = 0, agreement = dot(logits, targets, count);
    for (size_t i = 0; i < count; i++) {
        most = MAX(most, logits[i]);
        mass += targets[i];
    }
    for (size_t i = 0; i < count; i++) {
        logits[i] = exponential(logits[i] - most);
    }
    for (size_t i = 0; i < count; i++) {
        sum += logits[i];
    }
    for (size_t i = 0; i < count; i++) {
        logits[i] = logits[i] * (mass / sum) - targets[i];
    }
    return mass * (most + logf(sum)) - agreement;
}

SS_VECTORIZED double ss_cosine_loss(const float *values, const float *target, size_t count,
                                    float weight, float *d_values) {
    float length = MAX(sqrtf(dot(values, values, count)), 1e-8F);
    float cosine = dot(values, target, count) / length;
    add_scaled(d_values, -weight / length, target, count);
    add_scaled(d_values, weight * cosine / (length * length), values, count);
    return weight * (1 - cosine);
}
