#include "bgp_scaling.h"

#include "smartscan/bgp/classify.h"
#include "smartscan/bgp/detector_rule.h"

#include <math.h>

static const double LEAST_SHARE = 1e-6, LEAST_DEVIATION = 1e-12;

z_scale z_scale_of(const ss_samples *raw, size_t column, size_t rows) {
    double count = 0, mean = 0, squares = 0;
    for (size_t row = 0; row < rows; row++) {
        double value = ss_samples_row(raw, row)[column], step = value - mean;
        if (!isnan(value)) {
            mean += step / ++count;
            squares += step * (value - mean);
        }
    }
    double least = fmax(LEAST_SHARE * fabs(mean), LEAST_DEVIATION);
    return (z_scale){mean, fmax(sqrt(squares / fmax(count, 1)), least)};
}

double z_score(z_scale scale, double value) {
    double z = (value - scale.mean) / scale.deviation;
    return isnan(z) ? -SS_Z_LIMIT : z;
}

ss_samples *scale_by_whole_event(const ss_samples *raw) {
    z_scale scales[SS_MOST_COLUMNS];
    for (size_t column = 0; column < raw->columns; column++) {
        scales[column] = z_scale_of(raw, column, raw->rows);
    }
    ss_samples *scaled = ss_samples_new(raw->rows, raw->columns);
    for (size_t row = SS_WARM_UP_WINDOWS; row < raw->rows; row++) {
        double z[SS_MOST_COLUMNS];
        for (size_t column = 0; column < raw->columns; column++) {
            z[column] = ss_limit_z(z_score(scales[column], ss_samples_row(raw, row)[column]));
        }
        ss_samples_add(scaled, z, raw->labels[row]);
    }
    return scaled;
}

ss_samples *scale_causally(const ss_samples *raw) {
    g_autoptr(ss_rule) rule = ss_rule_new(raw->columns, SS_DEFAULT_RULE);
    ss_samples *scaled = ss_samples_new(raw->rows, raw->columns);
    for (size_t row = 0; row < raw->rows; row++) {
        const double *deviations = ss_rule_step(rule, ss_samples_row(raw, row)).deviations;
        double z[SS_MOST_COLUMNS];
        for (size_t column = 0; column < raw->columns; column++) {
            z[column] = ss_limit_z(deviations[column]);
        }
        if (row >= SS_WARM_UP_WINDOWS) {
            ss_samples_add(scaled, z, raw->labels[row]);
        }
    }
    return scaled;
}
