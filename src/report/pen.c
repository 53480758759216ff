#include "pen.h"

#include <glib.h>
#include <math.h>

enum { MOST_CHARACTERS = 300 };

#ifdef __SANITIZE_ADDRESS__
// Fontconfig keeps its configuration behind offsets, which the leak checker takes for lost memory.
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
#endif

cairo_t *ss_pen_new(cairo_surface_t *surface) {
    cairo_t *pen = cairo_create(surface);
    // Without hinting, text is as wide on every kind of surface.
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(pen, options);
    cairo_font_options_destroy(options);
    cairo_select_font_face(pen, "DejaVu Sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen, SS_FONT_SIZE);
    cairo_set_line_width(pen, 1);
    cairo_set_line_join(pen, CAIRO_LINE_JOIN_ROUND);
    return pen;
}

void ss_pen_colour(cairo_t *pen, unsigned rgb) {
    cairo_set_source_rgb(pen, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
}

void ss_pen_box(cairo_t *pen, ss_box box) {
    cairo_rectangle(pen, box.x, box.y, box.width, box.height);
}

void ss_pen_segment(cairo_t *pen, double x, double y, double across, double down) {
    cairo_move_to(pen, x, y);
    cairo_rel_line_to(pen, across, down);
}

double ss_text_width(cairo_t *pen, const char *text) {
    cairo_text_extents_t extents;
    cairo_text_extents(pen, text, &extents);
    return extents.x_advance;
}

void ss_pen_text(cairo_t *pen, const char *text, ss_text_place place) {
    g_autoptr(GString) shown = g_string_new(text);
    const char *end = g_utf8_offset_to_pointer(text, MIN(g_utf8_strlen(text, -1), MOST_CHARACTERS));
    size_t kept = (size_t)(end - text);
    while (kept > 0 && ss_text_width(pen, shown->str) > place.room + 0.5) {
        kept = (size_t)(g_utf8_prev_char(shown->str + kept) - shown->str);
        g_string_append(g_string_truncate(shown, kept), "…");
    }
    cairo_matrix_t font;
    cairo_get_font_matrix(pen, &font);
    double width = ss_text_width(pen, shown->str);
    cairo_save(pen);
    cairo_translate(pen, place.x, place.y);
    cairo_rotate(pen, place.upward ? -G_PI_2 : 0);
    cairo_move_to(pen, -place.anchor * width, 0.36 * font.yy); // half a capital's height
    cairo_show_text(pen, shown->str);
    cairo_new_path(pen);
    cairo_restore(pen);
}

unsigned ss_series_colour(unsigned style) {
    // Okabe and Ito's colours, with grey for their yellow, which is faint on white.
    static const unsigned colours[SS_SERIES_COLOURS] = {0x0072b2, 0xd55e00, 0x009e73, 0x000000,
                                                        0xe69f00, 0xcc79a7, 0x56b4e9, 0x888888};
    return colours[style % G_N_ELEMENTS(colours)];
}

unsigned ss_heat_colour(double position) {
    static const unsigned viridis[] = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                       0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    const size_t steps = G_N_ELEMENTS(viridis) - 1;
    double scaled = CLAMP(position, 0, 1) * (double)steps;
    size_t step = MIN((size_t)scaled, steps - 1);
    double part = scaled - (double)step;
    unsigned rgb = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = viridis[step] >> shift & 255;
        double to = viridis[step + 1] >> shift & 255;
        rgb |= (unsigned)lround(from + part * (to - from)) << shift;
    }
    return rgb;
}

void ss_pen_marker(cairo_t *pen, unsigned style, double x, double y, double radius) {
    enum { FILLED, OUTLINE, SPOKES };
    // Eleven shapes and eight colours give 88 different pairs.
    static const struct {
        int corners, manner;
        double turn, size;
    } shapes[] = {{0, FILLED, 0, 1},     {4, FILLED, 0.5, 1.25}, {3, FILLED, 0, 1.4},
                  {4, FILLED, 0, 1.3},   {3, FILLED, 0.5, 1.4},  {4, SPOKES, 0.5, 1.35},
                  {4, SPOKES, 0, 1.35},  {0, OUTLINE, 0, 1},     {4, OUTLINE, 0.5, 1.25},
                  {3, OUTLINE, 0, 1.35}, {4, OUTLINE, 0, 1.3}};
    size_t shape = style % G_N_ELEMENTS(shapes);
    double reach = radius * shapes[shape].size;
    if (shapes[shape].corners == 0) {
        cairo_arc(pen, x, y, reach, 0, 2 * G_PI);
    }
    for (int i = 0; i < shapes[shape].corners; i++) {
        double angle = 2 * G_PI * (i + shapes[shape].turn) / shapes[shape].corners;
        if (shapes[shape].manner == SPOKES) {
            cairo_move_to(pen, x, y);
        }
        cairo_line_to(pen, x + reach * sin(angle), y - reach * cos(angle));
    }
    cairo_close_path(pen);
    cairo_save(pen);
    ss_pen_colour(pen, ss_series_colour(style));
    cairo_set_line_width(pen, 0.4 * radius);
    (shapes[shape].manner == FILLED ? cairo_fill : cairo_stroke)(pen);
    cairo_restore(pen);
}

void ss_pen_tag(cairo_t *pen, unsigned style, double x, double y) {
    static const char letters[] = G_CSET_A_2_Z G_CSET_a_2_z;
    char letter[] = {letters[style % (sizeof letters - 1)], 0};
    cairo_save(pen);
    cairo_arc(pen, x, y, 6.5, 0, 2 * G_PI);
    ss_pen_colour(pen, SS_PAPER);
    cairo_fill_preserve(pen);
    ss_pen_colour(pen, ss_series_colour(style));
    cairo_stroke(pen);
    ss_pen_colour(pen, SS_INK);
    cairo_set_font_size(pen, SS_FONT_SIZE - 2);
    ss_pen_text(pen, letter, (ss_text_place){x, y, 0.5, INFINITY, false});
    cairo_restore(pen);
}

void ss_pen_line(cairo_t *pen, unsigned style) {
    static const struct {
        int count;
        double lengths[4];
    } dashes[] = {{0, {0}}, {2, {7, 3}}, {2, {2, 2}}, {4, {8, 2, 2, 2}}, {2, {4, 5}}};
    size_t dash = style % G_N_ELEMENTS(dashes);
    cairo_save(pen);
    ss_pen_colour(pen, ss_series_colour(style));
    cairo_set_line_width(pen, 1.8);
    cairo_set_dash(pen, dashes[dash].lengths, dashes[dash].count, 0);
    cairo_stroke(pen);
    cairo_restore(pen);
}

static void fill_hatched(cairo_t *pen, unsigned style, ss_box box, unsigned fill, unsigned lines) {
    enum { RISING = 1, FALLING = 2, LEVEL = 4, SPACING = 7 };
    static const unsigned hatchings[] = {0, RISING, FALLING, LEVEL, RISING | FALLING};
    unsigned hatching = hatchings[style % G_N_ELEMENTS(hatchings)];
    cairo_save(pen);
    ss_pen_colour(pen, fill);
    ss_pen_box(pen, box);
    cairo_fill_preserve(pen);
    cairo_clip(pen);
    for (int offset = SPACING / 2; offset < box.width + box.height; offset += SPACING) {
        if (hatching & RISING) {
            ss_pen_segment(pen, box.x, box.y + offset, box.width, -box.width);
        }
        if (hatching & FALLING) {
            ss_pen_segment(pen, box.x, box.y + offset - box.width, box.width, box.width);
        }
        if (hatching & LEVEL) {
            ss_pen_segment(pen, box.x, box.y + offset, box.width, 0);
        }
    }
    ss_pen_colour(pen, lines);
    cairo_stroke(pen);
    cairo_restore(pen);
}

void ss_pen_bar(cairo_t *pen, unsigned style, ss_box box) {
    // Error bars would vanish on black.
    unsigned colour = ss_series_colour(style);
    fill_hatched(pen, style, box, colour ? colour : 0x666666, SS_PAPER);
}

void ss_pen_shade(cairo_t *pen, unsigned style, ss_box box) {
    static const unsigned tints[] = {0xe9e9e9, 0xfbeccb, 0xdceefa, 0xf5e4ed};
    fill_hatched(pen, style, box, tints[style % G_N_ELEMENTS(tints)], 0xcccccc);
    ss_pen_segment(pen, box.x, box.y, 0, box.height);
    ss_pen_segment(pen, box.x + box.width, box.y, 0, box.height);
    ss_pen_colour(pen, 0xaaaaaa);
    cairo_stroke(pen);
}
