#include "marks.h"

#include <math.h>

enum { MOST_LINE_MARKERS = 25, SMALLEST_CLOUD = 20 };

static const ss_series *series_at(const ss_plot *plot, guint index) {
    return &g_array_index(plot->series, ss_series, index);
}

static bool is_point(const ss_frame *frame, const ss_series *series, size_t i) {
    return i < series->count && ss_scale_accepts(&frame->x, series->x[i]) &&
           ss_scale_accepts(&frame->y, series->y[i]);
}

static bool is_shown(const ss_frame *frame, const ss_series *series, size_t i) {
    return ss_scale_shows(&frame->x, series->x[i]) && ss_scale_shows(&frame->y, series->y[i]);
}

// The distance along x between the two closest groups of bars.
static double bar_pitch(const ss_plot *plot) {
    double pitch = INFINITY;
    for (guint s = 0; s < plot->series->len && !plot->x.names; s++) {
        const ss_series *series = series_at(plot, s);
        for (size_t i = 1; i < series->count; i++) {
            double distance = fabs(series->x[i] - series->x[i - 1]);
            pitch = distance > 0 ? fmin(pitch, distance) : pitch;
        }
    }
    return isfinite(pitch) ? pitch : 1;
}

// Widens a scale without making whole numbers look fractional.
static void widen(ss_scale *scale, double room) {
    bool fractional = scale->fractional;
    if (scale->has_data) {
        ss_scale_include(scale, scale->least - room);
        ss_scale_include(scale, scale->most + room);
    }
    scale->fractional = fractional;
}

static void include_indices(ss_scale *scale, size_t count) {
    ss_scale_include(scale, 0);
    ss_scale_include(scale, (double)MAX(count, 1) - 1);
    widen(scale, 0.5);
}

static void include_series(ss_frame *frame, const ss_series *series) {
    for (size_t i = 0; i < series->count; i++) {
        ss_scale_include(&frame->x, series->x[i]);
        if (is_point(frame, series, i)) {
            ss_scale_include(&frame->y, series->y[i]);
            if (series->low && series->high) {
                ss_scale_include(&frame->y, series->low[i]);
                ss_scale_include(&frame->y, series->high[i]);
            }
        }
    }
}

ss_frame ss_frame_fit(const ss_plot *plot) {
    ss_frame frame = {
        .plot = plot, .x.axis = &plot->x, .y.axis = &plot->y, .colour.axis = &plot->colour};
    bool heat = plot->kind == SS_HEAT_MAP;
    bool bars = plot->kind == SS_BARS;
    for (guint s = 0; s < plot->series->len; s++) {
        include_series(&frame, series_at(plot, s));
    }
    for (guint i = 0; i < plot->spans->len; i++) {
        ss_scale_include(&frame.x, g_array_index(plot->spans, ss_span, i).first);
        ss_scale_include(&frame.x, g_array_index(plot->spans, ss_span, i).last);
    }
    for (size_t i = 0; i < plot->rows * plot->columns; i++) {
        ss_scale_include(&frame.colour, plot->cells[i]);
    }
    if (heat) {
        include_indices(&frame.x, plot->columns);
        include_indices(&frame.y, plot->rows);
    } else if (bars) {
        widen(&frame.x, bar_pitch(plot) / 2);
    }
    ss_scale_fit(&frame.x, heat ? SS_FIT_TIGHT : SS_FIT_PADDED);
    ss_scale_fit(&frame.y, heat ? SS_FIT_TIGHT : bars ? SS_FIT_FROM_ZERO : SS_FIT_PADDED);
    ss_scale_fit(&frame.colour, SS_FIT_TIGHT);
    return frame;
}

void ss_frame_clear(ss_frame *frame) {
    ss_scale_clear(&frame->x);
    ss_scale_clear(&frame->y);
    ss_scale_clear(&frame->colour);
}

// Cairo's coordinates are fixed-point, and wrap around when far outside the picture.
static double bounded_position(const ss_scale *scale, double value) {
    return fmax(-100, fmin(ss_scale_position(scale, value), 100));
}

double ss_frame_x(const ss_frame *frame, double value) {
    return frame->box.x + frame->box.width * bounded_position(&frame->x, value);
}

double ss_frame_y(const ss_frame *frame, double value) {
    double position = bounded_position(&frame->y, value);
    bool from_top = frame->y.categories || frame->plot->kind == SS_HEAT_MAP;
    return frame->box.y + frame->box.height * (from_top ? position : 1 - position);
}

// The part of a rectangle, given by two corners, that is inside the frame.
static ss_box inside(const ss_frame *frame, double x1, double y1, double x2, double y2) {
    const ss_box *box = &frame->box;
    double left = fmax(fmin(x1, x2), box->x);
    double top = fmax(fmin(y1, y2), box->y);
    return (ss_box){left, top, fmax(0, fmin(fmax(x1, x2), box->x + box->width) - left),
                    fmax(0, fmin(fmax(y1, y2), box->y + box->height) - top)};
}

void ss_draw_spans(cairo_t *pen, const ss_frame *frame) {
    for (guint i = 0; i < frame->plot->spans->len; i++) {
        const ss_span *span = &g_array_index(frame->plot->spans, ss_span, i);
        if (!isnan(span->first) && !isnan(span->last) &&
            fmax(span->first, span->last) >= frame->x.least &&
            fmin(span->first, span->last) <= frame->x.most) {
            double left = ss_frame_x(frame, fmin(span->first, span->last));
            double right = ss_frame_x(frame, fmax(span->first, span->last));
            ss_pen_shade(pen, span->style, inside(frame, left, -INFINITY, right, INFINITY));
        }
    }
}

static void clip_to_frame(cairo_t *pen, const ss_frame *frame) {
    ss_box box = frame->box;
    cairo_save(pen);
    cairo_rectangle(pen, box.x - 1, box.y - 1, box.width + 2, box.height + 2);
    cairo_clip(pen);
}

static void draw_spread(cairo_t *pen, const ss_frame *frame, const ss_series *series, double shift,
                        unsigned colour) {
    clip_to_frame(pen, frame);
    for (size_t i = 0; series->low && series->high && i < series->count; i++) {
        if (is_point(frame, series, i) && !isnan(series->low[i]) && !isnan(series->high[i])) {
            double x = ss_frame_x(frame, series->x[i]) + shift;
            double low = ss_frame_y(frame, series->low[i]);
            double high = ss_frame_y(frame, series->high[i]);
            ss_pen_segment(pen, x, low, 0, high - low);
            ss_pen_segment(pen, x - 3, low, 6, 0);
            ss_pen_segment(pen, x - 3, high, 6, 0);
        }
    }
    ss_pen_colour(pen, colour);
    cairo_stroke(pen);
    cairo_restore(pen);
}

static void draw_marker(cairo_t *pen, const ss_frame *frame, guint style, size_t i, double radius) {
    const ss_series *series = series_at(frame->plot, style);
    if (is_shown(frame, series, i)) {
        ss_pen_marker(pen, style, ss_frame_x(frame, series->x[i]), ss_frame_y(frame, series->y[i]),
                      radius);
    }
}

static void draw_line(cairo_t *pen, const ss_frame *frame, guint style) {
    const ss_series *series = series_at(frame->plot, style);
    draw_spread(pen, frame, series, 0, ss_series_colour(style));
    clip_to_frame(pen, frame);
    for (size_t i = 0; i < series->count; i++) {
        if (is_point(frame, series, i)) {
            cairo_line_to(pen, ss_frame_x(frame, series->x[i]), ss_frame_y(frame, series->y[i]));
        } else {
            cairo_new_sub_path(pen);
        }
    }
    ss_pen_line(pen, style);
    cairo_restore(pen);

    double spacing = series->count > MOST_LINE_MARKERS ? frame->box.width / 12 : 0;
    double marked = -INFINITY;
    for (size_t i = 0; i < series->count; i++) {
        double x = ss_frame_x(frame, series->x[i]);
        bool alone = !is_point(frame, series, i + 1) && (i == 0 || !is_point(frame, series, i - 1));
        if (is_point(frame, series, i) && (alone || fabs(x - marked) >= spacing)) {
            draw_marker(pen, frame, style, i, 3.2);
            marked = x;
        }
    }
}

bool ss_is_tagged(const ss_plot *plot, guint series) {
    return plot->kind == SS_POINTS && plot->series->len > SS_SERIES_COLOURS &&
           *series_at(plot, series)->name && series_at(plot, series)->count >= SMALLEST_CLOUD;
}

// On the most central of a sample of the points: their mean could lie in another cloud.
static void draw_tag(cairo_t *pen, const ss_frame *frame, guint style) {
    const ss_series *series = series_at(frame->plot, style);
    size_t stride = 1 + series->count / 200;
    size_t central = 0;
    double least = INFINITY;
    for (size_t i = 0; i < series->count; i += stride) {
        double distances = 0;
        for (size_t j = 0; j < series->count; j += stride) {
            if (is_point(frame, series, j)) {
                distances += hypot(series->x[i] - series->x[j], series->y[i] - series->y[j]);
            }
        }
        if (distances < least && is_shown(frame, series, i)) {
            least = distances;
            central = i;
        }
    }
    if (isfinite(least)) {
        ss_pen_tag(pen, style, ss_frame_x(frame, series->x[central]),
                   ss_frame_y(frame, series->y[central]));
    }
}

// The series take turns, so that the last does not bury the others.
static void draw_points(cairo_t *pen, const ss_frame *frame) {
    const ss_plot *plot = frame->plot;
    size_t total = 0;
    size_t longest = 0;
    for (guint s = 0; s < plot->series->len; s++) {
        total += series_at(plot, s)->count;
        longest = MAX(longest, series_at(plot, s)->count);
        draw_spread(pen, frame, series_at(plot, s), 0, ss_series_colour(s));
    }
    double radius = total > 5000 ? 1.8 : total > 500 ? 2.5 : 3.5;
    for (size_t left = longest; left > 0; left--) {
        for (guint s = 0; s < plot->series->len; s++) {
            if (left <= series_at(plot, s)->count) {
                draw_marker(pen, frame, s, left - 1, radius);
            }
        }
    }
    for (guint s = 0; s < plot->series->len; s++) {
        if (ss_is_tagged(plot, s)) {
            draw_tag(pen, frame, s);
        }
    }
}

static void draw_bars(cairo_t *pen, const ss_frame *frame) {
    const ss_plot *plot = frame->plot;
    double pitch =
        ss_frame_x(frame, frame->x.most) - ss_frame_x(frame, frame->x.most - bar_pitch(plot));
    double width = fmin(0.8 * pitch / MAX(plot->series->len, 1), 60);
    double base = ss_frame_y(frame, 0);
    for (guint s = 0; s < plot->series->len; s++) {
        const ss_series *series = series_at(plot, s);
        double shift = width * (s - (plot->series->len - 1) / 2.0);
        for (size_t i = 0; i < series->count; i++) {
            if (is_point(frame, series, i)) {
                double x = ss_frame_x(frame, series->x[i]) + shift;
                double top = ss_frame_y(frame, series->y[i]);
                ss_pen_bar(pen, s, inside(frame, x - 0.46 * width, base, x + 0.46 * width, top));
            }
        }
        draw_spread(pen, frame, series, shift, SS_INK);
    }
}

static char *cell_label(const ss_scale *colour, double value) {
    if (fabs(value) >= 1e6 || fmax(fabs(colour->least), fabs(colour->most)) < 0.1) {
        return g_strdup_printf("%.3g", value);
    }
    return g_strdup_printf("%.*f", colour->fractional && fabs(value) < 100 ? 2 : 0, value);
}

static bool cell_labels_fit(cairo_t *pen, const ss_frame *frame, ss_box cell) {
    bool fit = cell.height >= SS_FONT_SIZE;
    for (size_t i = 0; fit && i < frame->plot->rows * frame->plot->columns; i++) {
        g_autofree char *label = cell_label(&frame->colour, frame->plot->cells[i]);
        fit = !isfinite(frame->plot->cells[i]) || ss_text_width(pen, label) + 2 <= cell.width;
    }
    return fit;
}

static void draw_cells(cairo_t *pen, const ss_frame *frame) {
    const ss_plot *plot = frame->plot;
    ss_box cell = {.width = frame->box.width / (double)plot->columns,
                   .height = frame->box.height / (double)plot->rows};
    cairo_save(pen);
    cairo_set_font_size(pen, SS_FONT_SIZE - 2);
    bool labelled = cell_labels_fit(pen, frame, cell);
    for (size_t row = 0; row < plot->rows; row++) {
        for (size_t column = 0; column < plot->columns; column++) {
            double value = plot->cells[row * plot->columns + column];
            bool known = ss_scale_accepts(&frame->colour, value);
            double position = known ? ss_scale_position(&frame->colour, value) : 1;
            cell.x = frame->box.x + (double)column * cell.width;
            cell.y = frame->box.y + (double)row * cell.height;
            // Cells overlap, or a viewer's smoothing would show seams.
            ss_pen_box(pen, inside(frame, cell.x, cell.y, cell.x + cell.width + 1,
                                   cell.y + cell.height + 1));
            ss_pen_colour(pen, known ? ss_heat_colour(position) : SS_PAPER);
            cairo_fill(pen);
            if (labelled && isfinite(value)) {
                g_autofree char *label = cell_label(&frame->colour, value);
                ss_pen_colour(pen, position < 0.5 ? SS_PAPER : 0);
                ss_pen_text(pen, label,
                            (ss_text_place){cell.x + cell.width / 2, cell.y + cell.height / 2, 0.5,
                                            cell.width, false});
            }
        }
    }
    cairo_restore(pen);
}

void ss_draw_data(cairo_t *pen, const ss_frame *frame) {
    const ss_box *box = &frame->box;
    ss_plot_kind kind = frame->plot->kind;
    if (!(kind == SS_HEAT_MAP ? frame->colour.has_data : frame->y.has_data)) {
        ss_pen_colour(pen, SS_INK);
        ss_pen_text(pen, "No data",
                    (ss_text_place){box->x + box->width / 2, box->y + box->height / 2, 0.5,
                                    box->width, false});
    } else if (kind == SS_HEAT_MAP) {
        draw_cells(pen, frame);
    } else if (kind == SS_BARS) {
        draw_bars(pen, frame);
    } else if (kind == SS_POINTS) {
        draw_points(pen, frame);
    } else {
        for (guint s = 0; s < frame->plot->series->len; s++) {
            draw_line(pen, frame, s);
        }
    }
}
