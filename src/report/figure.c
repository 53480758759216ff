// The frame's size comes from the data, and the picture grows around it to fit all the text.
#include "figure.h"

#include "marks.h"

#include <cairo-svg.h>
#include <math.h>

enum {
    MARGIN = 12,
    GAP = 8,
    TICK = 4,
    NAME_ROOM = 220,
    KEY_WIDTH = 36,
    COLOUR_BAR = 16,
    LARGEST_FRAME = 1200,
    PIXELS_PER_UNIT = 2,
};

typedef struct {
    const char *name;
    unsigned style;
    bool is_span;
} legend_entry;

typedef struct {
    ss_frame frame;
    double width, height;
    double x_labels, y_labels, colour_labels; // the widest of each
    bool x_upward;
    GArray *legend;
    double legend_top, entry_width;
    guint legend_rows;
} layout;

static const ss_tick *tick_at(const ss_scale *scale, guint index) {
    return &g_array_index(scale->ticks, ss_tick, index);
}

static double widest_label(cairo_t *pen, const ss_scale *scale) {
    double widest = 0;
    for (guint i = 0; i < scale->ticks->len; i++) {
        widest = fmax(widest, ss_text_width(pen, tick_at(scale, i)->label));
    }
    return ceil(fmin(widest, NAME_ROOM));
}

static GArray *list_legend(const ss_plot *plot) {
    GArray *legend = g_array_new(false, false, sizeof(legend_entry));
    for (guint i = 0; i < plot->series->len; i++) {
        legend_entry entry = {g_array_index(plot->series, ss_series, i).name, i, false};
        if (*entry.name) {
            g_array_append_val(legend, entry);
        }
    }
    for (guint i = 0, next_style = 0; i < plot->spans->len; i++) {
        const ss_span *span = &g_array_index(plot->spans, ss_span, i);
        legend_entry entry = {span->name, span->style, true};
        if (span->style == next_style && *entry.name) {
            g_array_append_val(legend, entry);
        }
        next_style = MAX(next_style, span->style + 1);
    }
    return legend;
}

static double frame_side(double usual, size_t items, double per_item) {
    return fmax(usual, fmin((double)items * per_item, LARGEST_FRAME));
}

static void size_frame(ss_frame *frame) {
    const ss_plot *plot = frame->plot;
    double line = SS_FONT_SIZE + 1;
    double group = plot->kind == SS_BARS ? fmax(line, 9.0 * plot->series->len) : line;
    double height = plot->kind == SS_POINTS ? 480 : 340;
    double width = 600;
    if (plot->kind == SS_HEAT_MAP) {
        width = CLAMP(64.0 * (double)plot->columns, 240, 640);
        height = CLAMP(36.0 * (double)plot->rows, 180, 560);
    }
    frame->box.width = frame_side(width, frame->x.categories, group);
    frame->box.height = frame_side(height, frame->y.categories, line);
}

static void place_legend(cairo_t *pen, layout *page) {
    double room = page->width - page->frame.box.x - MARGIN;
    for (guint i = 0; i < page->legend->len; i++) {
        double name = ss_text_width(pen, g_array_index(page->legend, legend_entry, i).name);
        page->entry_width = fmin(room, fmax(page->entry_width, KEY_WIDTH + name + 2 * GAP));
    }
    if (page->legend->len > 0) {
        guint columns = (guint)(room / page->entry_width);
        page->legend_rows = (page->legend->len + columns - 1) / columns;
        page->legend_top = page->height;
        page->height += page->legend_rows * SS_LINE_HEIGHT + MARGIN;
    }
}

static layout lay_out(const ss_plot *plot) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    cairo_t *pen = ss_pen_new(surface);
    layout page = {.frame = ss_frame_fit(plot), .legend = list_legend(plot)};
    ss_box *box = &page.frame.box;
    size_frame(&page.frame);
    page.x_labels = widest_label(pen, &page.frame.x);
    page.y_labels = widest_label(pen, &page.frame.y);
    page.colour_labels = widest_label(pen, &page.frame.colour);
    page.x_upward = (page.x_labels + GAP) * (double)page.frame.x.categories > box->width;

    double overhang = page.frame.x.categories ? 0 : ceil(page.x_labels / 2);
    double colour_scale = 4 * GAP + COLOUR_BAR + page.colour_labels + SS_LINE_HEIGHT;
    box->x = MARGIN + fmax(SS_LINE_HEIGHT + page.y_labels + 2 * GAP, overhang);
    box->y = MARGIN;
    page.width =
        box->x + box->width + MARGIN + (plot->kind == SS_HEAT_MAP ? colour_scale : overhang);
    page.height = box->y + box->height + 2 * GAP + (page.x_upward ? page.x_labels : SS_FONT_SIZE) +
                  SS_LINE_HEIGHT + MARGIN;
    place_legend(pen, &page);
    cairo_destroy(pen);
    cairo_surface_destroy(surface);
    return page;
}

static void draw_grid(cairo_t *pen, const ss_frame *frame) {
    const ss_box *box = &frame->box;
    for (guint i = 0; i < frame->x.ticks->len && frame->plot->kind != SS_BARS; i++) {
        ss_pen_segment(pen, ss_frame_x(frame, tick_at(&frame->x, i)->value), box->y, 0,
                       box->height);
    }
    for (guint i = 0; i < frame->y.ticks->len; i++) {
        ss_pen_segment(pen, box->x, ss_frame_y(frame, tick_at(&frame->y, i)->value), box->width, 0);
    }
    ss_pen_colour(pen, SS_GRID);
    cairo_stroke(pen);
}

// Whether a label at `position` keeps clear of the one drawn last, which it then becomes.
static bool claim(double *last, double position, double needed) {
    bool clear = fabs(position - *last) >= needed;
    *last = clear ? position : *last;
    return clear;
}

static void draw_x_axis(cairo_t *pen, const layout *page) {
    const ss_frame *frame = &page->frame;
    double bottom = frame->box.y + frame->box.height;
    double last = -INFINITY;
    for (guint i = 0; i < frame->x.ticks->len; i++) {
        const ss_tick *tick = tick_at(&frame->x, i);
        ss_text_place place = {ss_frame_x(frame, tick->value),
                               bottom + GAP + (page->x_upward ? 0 : SS_FONT_SIZE / 2.0),
                               page->x_upward ? 1 : 0.5, NAME_ROOM, page->x_upward};
        if (claim(&last, place.x, page->x_upward ? SS_FONT_SIZE : page->x_labels + TICK)) {
            ss_pen_segment(pen, place.x, bottom, 0, TICK);
            cairo_stroke(pen);
            ss_pen_text(pen, tick->label, place);
        }
    }
    double below = page->legend_rows ? page->legend_top : page->height;
    ss_pen_text(pen, frame->plot->x.label,
                (ss_text_place){frame->box.x + frame->box.width / 2,
                                below - MARGIN - SS_LINE_HEIGHT / 2.0, 0.5,
                                frame->box.width + 2 * MARGIN, false});
}

// A long one is set smaller before it is cut, since its end holds the unit.
static void draw_upward_title(cairo_t *pen, const layout *page, const char *title, double x) {
    double room = page->height - 2 * MARGIN;
    double width = ss_text_width(pen, title);
    double length = fmax(page->frame.box.height, fmin(width, room));
    cairo_save(pen);
    cairo_set_font_size(pen, SS_FONT_SIZE * fmax(0.75, length / fmax(width, length)));
    ss_pen_text(pen, title, (ss_text_place){x, MARGIN + length / 2, 0.5, length + MARGIN, true});
    cairo_restore(pen);
}

static void draw_y_axis(cairo_t *pen, const layout *page) {
    const ss_frame *frame = &page->frame;
    double last = -INFINITY;
    for (guint i = 0; i < frame->y.ticks->len; i++) {
        const ss_tick *tick = tick_at(&frame->y, i);
        double y = ss_frame_y(frame, tick->value);
        if (claim(&last, y, SS_FONT_SIZE)) {
            ss_pen_segment(pen, frame->box.x, y, -TICK, 0);
            cairo_stroke(pen);
            ss_pen_text(pen, tick->label,
                        (ss_text_place){frame->box.x - GAP, y, 1, NAME_ROOM, false});
        }
    }
    draw_upward_title(pen, page, frame->plot->y.label, MARGIN + SS_LINE_HEIGHT / 2.0);
}

static void draw_colour_scale(cairo_t *pen, const layout *page) {
    const ss_scale *scale = &page->frame.colour;
    ss_box bar = page->frame.box;
    bar.x += bar.width + 2 * GAP;
    bar.width = COLOUR_BAR;
    for (int y = 0; y < bar.height; y += 2) {
        ss_pen_colour(pen, ss_heat_colour(1 - y / bar.height));
        cairo_rectangle(pen, bar.x, bar.y + y, bar.width, fmin(4, bar.height - y));
        cairo_fill(pen);
    }
    ss_pen_colour(pen, SS_INK);
    for (guint i = 0; i < scale->ticks->len; i++) {
        const ss_tick *tick = tick_at(scale, i);
        double y = bar.y + bar.height * (1 - ss_scale_position(scale, tick->value));
        ss_pen_segment(pen, bar.x + bar.width, y, TICK, 0);
        cairo_stroke(pen);
        ss_pen_text(pen, tick->label,
                    (ss_text_place){bar.x + bar.width + GAP, y, 0, NAME_ROOM, false});
    }
    draw_upward_title(pen, page, scale->axis->label, page->width - MARGIN - SS_LINE_HEIGHT / 2.0);
}

static void draw_legend(cairo_t *pen, const layout *page) {
    ss_plot_kind kind = page->frame.plot->kind;
    for (guint i = 0; i < page->legend->len; i++) {
        const legend_entry *entry = &g_array_index(page->legend, legend_entry, i);
        guint column = i / page->legend_rows;
        double x = page->frame.box.x + column * page->entry_width;
        double y = page->legend_top + (i % page->legend_rows + 0.5) * SS_LINE_HEIGHT;
        ss_box key = {x, y - 6, KEY_WIDTH - 6, 12};
        if (entry->is_span) {
            ss_pen_shade(pen, entry->style, key);
        } else if (kind == SS_BARS) {
            ss_pen_bar(pen, entry->style, key);
        } else if (kind == SS_LINES) {
            ss_pen_segment(pen, x, y, key.width, 0);
            ss_pen_line(pen, entry->style);
            ss_pen_marker(pen, entry->style, x + key.width / 2, y, 3.2);
        } else {
            ss_pen_marker(pen, entry->style, x + key.width - 5, y, 4);
            if (ss_is_tagged(page->frame.plot, entry->style)) {
                ss_pen_tag(pen, entry->style, x + 7, y);
            }
        }
        ss_pen_colour(pen, SS_INK);
        ss_pen_text(pen, entry->name,
                    (ss_text_place){x + KEY_WIDTH, y, 0, page->entry_width - KEY_WIDTH, false});
    }
}

static cairo_status_t draw(cairo_surface_t *surface, const layout *page) {
    cairo_t *pen = ss_pen_new(surface);
    ss_pen_colour(pen, SS_PAPER);
    cairo_paint(pen);
    if (page->frame.plot->kind != SS_HEAT_MAP && page->frame.y.has_data) {
        draw_grid(pen, &page->frame);
    }
    ss_draw_spans(pen, &page->frame);
    ss_pen_colour(pen, SS_INK);
    ss_pen_box(pen, page->frame.box);
    cairo_stroke(pen);
    draw_x_axis(pen, page);
    draw_y_axis(pen, page);
    ss_draw_data(pen, &page->frame);
    if (page->frame.plot->kind == SS_HEAT_MAP && page->frame.colour.has_data) {
        draw_colour_scale(pen, page);
    }
    if (page->legend_rows > 0) {
        draw_legend(pen, page);
    }
    cairo_status_t status = cairo_status(pen);
    cairo_destroy(pen);
    return status;
}

static cairo_status_t append_bytes(void *out, const unsigned char *bytes, unsigned size) {
    g_string_append_len(out, (const char *)bytes, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t render_svg(const layout *page, GString *out) {
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(append_bytes, out, page->width, page->height);
    cairo_status_t status = draw(surface, page);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return status;
}

static cairo_status_t render_png(const layout *page, GString *out) {
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)page->width * PIXELS_PER_UNIT,
                                   (int)page->height * PIXELS_PER_UNIT);
    cairo_surface_set_device_scale(surface, PIXELS_PER_UNIT, PIXELS_PER_UNIT);
    cairo_status_t status = draw(surface, page);
    status = status ? status : cairo_surface_write_to_png_stream(surface, append_bytes, out);
    cairo_surface_destroy(surface);
    return status;
}

bool ss_figure_render(const ss_plot *plot, GString *svg, GString *png, int *width, GError **error) {
    layout page = lay_out(plot);
    *width = (int)page.width;
    cairo_status_t status = render_svg(&page, svg);
    status = status ? status : render_png(&page, png);
    ss_frame_clear(&page.frame);
    g_array_unref(page.legend);
    return status == CAIRO_STATUS_SUCCESS ||
           ss_fail(error, "cannot draw %s: %s", plot->name, cairo_status_to_string(status));
}
