#include "scale.h"

#include <math.h>

enum { MOST_STEPS = 8 };
static const double PADDING = 0.04;
static const double ROUNDING = 1e-9;
// Keeps differences and padded ranges finite.
static const double LARGEST = 1e200;

static bool is_logarithmic(const ss_scale *scale) {
    return scale->axis->logarithmic && !scale->axis->names;
}

static double straighten(const ss_scale *scale, double value) {
    return is_logarithmic(scale) ? log10(fmax(value, 1 / LARGEST)) : value;
}

bool ss_scale_accepts(const ss_scale *scale, double value) {
    return fabs(value) < LARGEST && (!is_logarithmic(scale) || value > 1 / LARGEST);
}

void ss_scale_include(ss_scale *scale, double value) {
    if (ss_scale_accepts(scale, value)) {
        scale->least = scale->has_data ? fmin(scale->least, value) : value;
        scale->most = scale->has_data ? fmax(scale->most, value) : value;
        scale->fractional |= value != floor(value);
        scale->has_data = true;
    }
}

double ss_scale_position(const ss_scale *scale, double value) {
    double least = straighten(scale, scale->least);
    return (straighten(scale, value) - least) / (straighten(scale, scale->most) - least);
}

bool ss_scale_shows(const ss_scale *scale, double value) {
    return ss_scale_accepts(scale, value) &&
           fabs(ss_scale_position(scale, value) - 0.5) <= 0.5 + ROUNDING;
}

static void fit_range(ss_scale *scale, ss_fit fit) {
    const ss_axis *axis = scale->axis;
    bool logarithmic = is_logarithmic(scale);
    bool from_zero = fit == SS_FIT_FROM_ZERO && !logarithmic;
    double low = scale->has_data ? straighten(scale, scale->least) : 0;
    double high = scale->has_data ? straighten(scale, scale->most) : 1;
    if (from_zero) {
        low = fmin(low, 0);
        high = fmax(high, 0);
    } else if (fit == SS_FIT_FROM_ZERO) {
        low = floor(low - 0.1);
    }
    double padding = fit == SS_FIT_TIGHT ? 0 : PADDING * (high - low);
    low -= fit == SS_FIT_FROM_ZERO && (logarithmic || low == 0) ? 0 : padding;
    high += from_zero && high == 0 ? 0 : padding;
    if (axis->least != 0 || axis->most != 0) {
        low = ss_scale_accepts(scale, axis->least) ? straighten(scale, axis->least) : low;
        high = ss_scale_accepts(scale, axis->most) ? straighten(scale, axis->most) : high;
    }
    if (high - low <= fmax(ROUNDING * fabs(high), logarithmic ? ROUNDING : 1 / LARGEST)) {
        bool zero = !logarithmic && fabs(high) <= 1 / LARGEST;
        bool whole = !scale->fractional && !axis->percent;
        double room = logarithmic || zero ? 1 : fmax(fabs(high) / 10, whole);
        low = fmin(low, high) - (zero ? PADDING * !from_zero : room);
        // A share of 100% gets no ticks above it.
        high += axis->percent && high == straighten(scale, 1) ? PADDING * room : room;
    }
    scale->least = logarithmic ? pow(10, low) : low;
    scale->most = logarithmic ? pow(10, high) : high;
}

static void add_tick(ss_scale *scale, ss_tick tick) {
    g_array_append_val(scale->ticks, tick);
}

static void append_superscript(GString *label, int number) {
    static const gunichar digits[] = U"⁰¹²³⁴⁵⁶⁷⁸⁹";
    g_autofree char *text = g_strdup_printf("%d", number);
    for (const char *at = text; *at; at++) {
        g_string_append_unichar(label, *at == '-' ? U'⁻' : digits[*at - '0']);
    }
}

static char *number_label(double value, bool as_power, bool grouped, bool percent) {
    GString *label = g_string_new(value < 0 ? "−" : "");
    size_t start = label->len;
    value = fabs(value);
    if (as_power && value > 0) {
        int exponent = (int)floor(log10(value) + ROUNDING);
        double factor = value / pow(10, exponent);
        if (fabs(factor - 1) > ROUNDING) {
            g_string_append_printf(label, "%.11g×", factor);
        }
        append_superscript(g_string_append(label, "10"), exponent);
    } else {
        g_string_append_printf(label, "%.12g", value);
        size_t digits = strcspn(label->str + start, ".");
        for (; grouped && digits > 3; digits -= 3) {
            g_string_insert_c(label, (gssize)(start + digits - 3), ',');
        }
    }
    return g_string_free(g_string_append(label, percent ? "%" : ""), false);
}

static void add_number_tick(ss_scale *scale, double value) {
    double unit = scale->axis->percent ? 100 : 1;
    double largest = unit * fmax(fabs(scale->least), fabs(scale->most));
    bool as_power = is_logarithmic(scale) ? largest >= 1e7 || unit * scale->least <= 1e-5
                                          : largest >= 1e10 || largest < 1e-3;
    if (ss_scale_shows(scale, value)) {
        add_tick(scale, (ss_tick){value, number_label(unit * value, as_power, largest >= 10000,
                                                      scale->axis->percent)});
    }
}

// The smallest of 1, 2 and 5 times a power of ten that is at least `least`.
static double round_step(double least) {
    double power = pow(10, floor(log10(least)));
    double factor = least / power;
    return power * (factor <= 1 ? 1 : factor <= 2 ? 2 : factor <= 5 ? 5 : 10);
}

static void add_even_ticks(ss_scale *scale) {
    double range = scale->most - scale->least;
    double step = round_step(range / MOST_STEPS);
    if (scale->has_data && !scale->fractional && !scale->axis->percent && range >= 2) {
        step = fmax(step, 1);
    }
    double first = floor(scale->least / step);
    for (int i = 0; i <= MOST_STEPS + 1; i++) {
        add_number_tick(scale, (first + i) * step);
    }
}

static void add_logarithmic_ticks(ss_scale *scale) {
    double decades = log10(scale->most) - log10(scale->least);
    int stride = (int)fmax(1, round_step(decades / (MOST_STEPS + 2)));
    int first = stride * (int)floor(log10(scale->least) / stride);
    for (int exponent = first; exponent <= log10(scale->most) + ROUNDING; exponent += stride) {
        add_number_tick(scale, pow(10, exponent));
        if (decades < 3) {
            add_number_tick(scale, 2 * pow(10, exponent));
            add_number_tick(scale, 5 * pow(10, exponent));
        }
    }
}

static void clear_tick(void *tick) {
    g_free(((ss_tick *)tick)->label);
}

void ss_scale_fit(ss_scale *scale, ss_fit fit) {
    scale->ticks = g_array_new(false, false, sizeof(ss_tick));
    g_array_set_clear_func(scale->ticks, clear_tick);
    scale->categories = ss_axis_categories(scale->axis);
    if (scale->categories) {
        scale->least = -0.5;
        scale->most = (double)scale->categories - 0.5;
        for (size_t i = 0; i < scale->categories; i++) {
            add_tick(scale, (ss_tick){(double)i, g_strdup(scale->axis->names[i])});
        }
        return;
    }
    fit_range(scale, fit);
    if (is_logarithmic(scale)) {
        add_logarithmic_ticks(scale);
    }
    if (scale->ticks->len < 3) {
        g_array_set_size(scale->ticks, 0);
        add_even_ticks(scale);
    }
}

void ss_scale_clear(ss_scale *scale) {
    g_clear_pointer(&scale->ticks, g_array_unref);
}
