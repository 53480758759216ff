// The line at the foot of a terminal that says what a command is doing, and for how long it has
// run. A thread draws it, so it moves while the command is busy. There is one, as there is one
// stderr.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Does nothing unless stderr is a terminal. The line appears after a second.
void progress_line_start(const char *text);

// Changes the text, and shows a hidden line again.
void progress_line_set(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Hide the line while anything else may be written to the terminal. Returns whether it was hidden.
bool progress_line_hide(bool hidden);

// Erases it for good. It need not have been started.
void progress_line_stop(void);
