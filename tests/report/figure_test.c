#include "figure.h"
#include "pen.h"
#include "support.h"

#include <math.h>

static cairo_status_t take_bytes(void *cursor, unsigned char *bytes, unsigned size) {
    const char **at = cursor;
    memcpy(bytes, *at, size);
    *at += size;
    return CAIRO_STATUS_SUCCESS;
}

// Draws and frees a plot, checks that nothing touches the picture's edge, and counts the pixels
// of one colour.
static int pixels_of(ss_plot *plot, unsigned colour) {
    g_autoptr(GString) svg = g_string_new(NULL);
    g_autoptr(GString) png = g_string_new(NULL);
    int units;
    assert_true(ss_figure_render(plot, svg, png, &units, NULL));
    ss_plot_free(plot);
    assert_true(g_str_has_suffix(svg->str, "</svg>\n"));
    assert_null(strstr(svg->str, "script"));

    const char *cursor = png->str;
    cairo_surface_t *image = cairo_image_surface_create_from_png_stream(take_bytes, &cursor);
    assert_int_equal(cairo_surface_status(image), CAIRO_STATUS_SUCCESS);
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(image);
    int width = cairo_image_surface_get_width(image);
    int height = cairo_image_surface_get_height(image);
    int count = 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            unsigned rgb = pixels[y * width + x] & 0xffffff;
            count += rgb == colour;
            if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
                assert_int_equal(rgb, SS_PAPER);
            }
        }
    }
    cairo_surface_destroy(image);
    return count;
}

static ss_plot *plot_of(ss_plot_kind kind, ss_axis y_axis, const double *y, size_t count) {
    ss_plot *plot = ss_plot_new("p", "", kind, (ss_axis){0}, y_axis);
    ss_plot_series(plot, NULL, NULL, y, count);
    return plot;
}

TEST(one_point_shows_and_gaps_do_not) {
    unsigned colour = ss_series_colour(0);
    for (ss_plot_kind kind = SS_LINES; kind <= SS_BARS; kind++) {
        ss_axis axis = {.logarithmic = kind == SS_POINTS};
        assert_true(pixels_of(plot_of(kind, axis, (double[]){NAN, 5}, 2), colour) > 50);
        assert_int_equal(pixels_of(plot_of(kind, axis, (double[]){NAN}, 1), colour), 0);
    }
    assert_int_equal(pixels_of(plot_of(SS_HEAT_MAP, (ss_axis){0}, NULL, 0), colour), 0);
}

TEST(a_bar_is_as_long_as_its_value) {
    ss_axis axis = {.most = 4};
    int one = pixels_of(plot_of(SS_BARS, axis, (double[]){1}, 1), ss_series_colour(0));
    int three = pixels_of(plot_of(SS_BARS, axis, (double[]){3}, 1), ss_series_colour(0));
    assert_in_range(three, 29 * one / 10, 31 * one / 10);
}

TEST(a_cell_has_the_colour_of_its_value) {
    int areas[2];
    for (int end = 0; end < 2; end++) {
        ss_plot *plot = ss_plot_new("p", "", SS_HEAT_MAP, (ss_axis){0}, (ss_axis){0});
        ss_plot_cells(plot, "Hosts", (double[]){2, 2, 7, NAN}, 2, 2);
        areas[end] = pixels_of(plot, ss_heat_colour(end));
    }
    assert_in_range(areas[0], 19 * areas[1] / 10, 21 * areas[1] / 10);
}

TEST(long_texts_and_many_series_stay_in_the_picture) {
    g_autofree char *wide = g_strnfill(500, 'W');
    ss_axis axis = {.label = wide, .names = (const char *[]){wide, "<script>\xff\uFFFE", "", NULL}};
    ss_plot *plot = ss_plot_new("p", "", SS_POINTS, axis, axis);
    for (int s = 0; s < 30; s++) {
        ss_plot_series(plot, axis.names[s % 2], NULL, (double[]){0, 1e30}, 2);
        ss_plot_spread(plot, (double[]){-1e30, NAN}, (double[]){INFINITY, NAN});
    }
    ss_plot_span(plot, "Outage", 1, INFINITY);
    assert_true(pixels_of(plot, ss_series_colour(0)) > 0);
}

RUN_TESTS(T(one_point_shows_and_gaps_do_not), T(a_bar_is_as_long_as_its_value),
          T(a_cell_has_the_colour_of_its_value), T(long_texts_and_many_series_stay_in_the_picture))
