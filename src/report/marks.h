// The data of a plot, drawn inside its frame.
#pragma once

#include "pen.h"
#include "scale.h"

typedef struct {
    const ss_plot *plot;
    ss_scale x, y, colour;
    ss_box box;
} ss_frame;

// Fits the scales, and leaves the box to the caller.
ss_frame ss_frame_fit(const ss_plot *plot);
void ss_frame_clear(ss_frame *frame);

double ss_frame_x(const ss_frame *frame, double value);
// Categories and a heat map's rows run from the top.
double ss_frame_y(const ss_frame *frame, double value);

// Whether a cloud of points carries a letter, because colours repeat.
bool ss_is_tagged(const ss_plot *plot, guint series);

void ss_draw_spans(cairo_t *pen, const ss_frame *frame);
void ss_draw_data(cairo_t *pen, const ss_frame *frame);
