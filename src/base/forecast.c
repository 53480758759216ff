#include "smartscan/base/forecast.h"

#include <math.h>

void ss_forecast_set_curve(ss_forecast *forecast, const ss_band *bands, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += bands[i].responders;
    }
    double missing = total;
    double probed = 0;
    size_t band = 0;
    for (int step = 0; step < SS_FORECAST_STEPS; step++) {
        double goal = total * exp2(-step / 2.0);
        for (; band < count && missing - bands[band].responders >= goal; band++) {
            missing -= bands[band].responders;
            probed += bands[band].pairs;
        }
        forecast->probes[step] = probed;
        if (band < count && bands[band].responders > 0) {
            forecast->probes[step] += bands[band].pairs * (missing - goal) / bands[band].responders;
        }
    }
}

double ss_forecast_probes(const ss_forecast *forecast, double missing_share) {
    double step = fmin(fmax(-2 * log2(missing_share), 0), SS_FORECAST_STEPS - 1.001);
    const double *near = forecast->probes + (int)step;
    return near[0] + (near[1] - near[0]) * (step - floor(step));
}
