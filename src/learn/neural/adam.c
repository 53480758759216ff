#include "kernels.h"

#include <math.h>

// The moments of a unit that has fallen silent would decay into subnormal numbers, which are slow.
static const float NEGLIGIBLE = 1e-30F;

SS_VECTORIZED void ss_adam_step(const ss_adam *adam, uint64_t step, double rate, size_t count,
                                float *restrict weights, float *restrict gradient) {
    float beta1 = adam->beta1, beta2 = adam->beta2, epsilon = adam->epsilon;
    float stride = (float)(rate / (1 - pow(beta1, (double)step)));
    float unbias = (float)(1 / (1 - pow(beta2, (double)step)));
    float *restrict means = adam->mean, *restrict squares = adam->square;
    for (size_t i = 0; i < count; i++) {
        float mean = beta1 * means[i] + (1 - beta1) * gradient[i];
        float square = beta2 * squares[i] + (1 - beta2) * gradient[i] * gradient[i];
        weights[i] -= stride * mean / (sqrtf(square * unbias) + epsilon);
        means[i] = fabsf(mean) > NEGLIGIBLE ? mean : 0;
        squares[i] = square > NEGLIGIBLE ? square : 0;
        gradient[i] = 0;
    }
}
