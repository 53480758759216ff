// Text, and the look of each series: a colour, and a marker, dash pattern or hatching beside it.
#pragma once

#include <cairo.h>
#include <stdbool.h>

enum { SS_FONT_SIZE = 12, SS_LINE_HEIGHT = 18, SS_SERIES_COLOURS = 8 };
enum { SS_INK = 0x222222, SS_PAPER = 0xffffff, SS_GRID = 0xe2e2e2 };

typedef struct {
    double x, y, width, height;
} ss_box;

cairo_t *ss_pen_new(cairo_surface_t *surface);
void ss_pen_colour(cairo_t *pen, unsigned rgb);
void ss_pen_box(cairo_t *pen, ss_box box);
void ss_pen_segment(cairo_t *pen, double x, double y, double across, double down);

double ss_text_width(cairo_t *pen, const char *text);

typedef struct {
    double x, y;
    double anchor; // the part of the text that lies before x, y: 0 to 1
    double room;   // longer text ends in an ellipsis
    bool upward;
} ss_text_place;

void ss_pen_text(cairo_t *pen, const char *text, ss_text_place place);

unsigned ss_series_colour(unsigned style);
// For a position from 0 to 1; lighter with each step, so that it also reads in grey.
unsigned ss_heat_colour(double position);

void ss_pen_marker(cairo_t *pen, unsigned style, double x, double y, double radius);
// A letter on a disc, for where markers lie too thick to show their shape.
void ss_pen_tag(cairo_t *pen, unsigned style, double x, double y);
// Strokes the current path.
void ss_pen_line(cairo_t *pen, unsigned style);
void ss_pen_bar(cairo_t *pen, unsigned style, ss_box box);
void ss_pen_shade(cairo_t *pen, unsigned style, ss_box box);
