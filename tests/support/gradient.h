// Checks a gradient against central differences.
#pragma once

#include "support.h"

#include <math.h>

typedef double loss_function(void *context);

// A difference that straddles a ReLU's bend is wrong, so a finer step may overrule a coarser one.
static inline void assert_gradient(loss_function *loss, void *context, float *values,
                                   const float *gradient, size_t count, size_t stride) {
    static const float STEPS[] = {1e-2F, 2e-3F, 4e-4F};
    double largest = 0;
    for (size_t i = 0; i < count; i += stride) {
        float value = values[i];
        double slope = NAN, tolerance = 2e-3 + 1e-2 * fabsf(gradient[i]);
        for (size_t k = 0; k < G_N_ELEMENTS(STEPS) && !(fabs(slope - gradient[i]) < tolerance);
             k++) {
            values[i] = value + STEPS[k];
            double above = loss(context);
            values[i] = value - STEPS[k];
            slope = (above - loss(context)) / (2 * STEPS[k]);
        }
        values[i] = value;
        if (!(fabs(slope - gradient[i]) < tolerance)) {
            fail_msg("value %zu: gradient %g, but the loss changes by %g", i, gradient[i], slope);
        }
        largest = MAX(largest, fabs(slope));
    }
    assert_true(largest > 0.02);
}
