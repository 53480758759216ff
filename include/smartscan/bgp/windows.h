// Cuts MRT files into windows of record time, and gives the features of ASes in each.
#pragma once

#include "smartscan/bgp/routes.h"

enum { SS_WINDOW_SECONDS = 300 };

// `end` is a multiple of SS_WINDOW_SECONDS. No event of that second or later has been delivered.
typedef bool ss_window_visitor(void *context, int64_t end, GError **error);

// As ss_mrt_read, and ends each window: the last one, and those without records unless they span
// over a day. No window ends inside a table dump. A record that is over an hour late is an error.
// So is a damaged file, but only after all the others have been read.
bool ss_windows_read(char **paths, ss_mrt_visitor *on_event, ss_window_visitor *on_window,
                     void *context, GError **error);

typedef struct {
    uint32_t as_number;
    bool present;              // in the graph
    ss_node_features features; // otherwise all NAN
} ss_as_row;

// A GArray of ss_as_row: one for each of `ases` (of uint32_t) or, if that is NULL, for each node.
GArray *ss_as_rows_new(const ss_graph *graph, const GArray *ases, GError **error);

// Replaces `*rows` if it is NULL, or if the links have changed since it was made.
bool ss_as_rows_refresh(GArray **rows, ss_routes *routes, const GArray *ases, GError **error);
