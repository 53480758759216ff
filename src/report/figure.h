// A plot as a picture, with its axes, legend and colour scale.
#pragma once

#include "plot.h"

// Appends the picture to `svg` and to `png`, and gives its width in the SVG's units.
bool ss_figure_render(const ss_plot *plot, GString *svg, GString *png, int *width, GError **error);
