// Labelled series of feature windows: what `bgp train` and `bgp eval` read.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/learn/classifier.h"

typedef struct {
    char **tables;
    const char *events;     // labels the output of `bgp features`
    const char *features;   // with commas between; NULL: those that all tables have
    const char *categories; // of events, with commas between; NULL: all
} ss_windows_options;

typedef enum { SS_WHOLE_EVENT, SS_CAUSAL, SS_SCALING_COUNT } ss_scaling;

enum { SS_QUIET = -1 };

// One AS over one stretch of time.
typedef struct {
    int event;                            // or SS_QUIET
    ss_samples *raw;                      // NAN where the AS is absent
    ss_samples *scaled[SS_SCALING_COUNT]; // z-scores, without the warm-up
} ss_series;

typedef struct {
    char **features;
    GPtrArray *events; // their names
    GPtrArray *series; // of ss_series; each outlasts the warm-up
} ss_windows;

// There is at least one event.
ss_windows *ss_windows_load(const ss_windows_options *options, GArray *sources, GError **error);
void ss_windows_free(ss_windows *windows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_windows, ss_windows_free)

// The scaled windows of one event, or of the quiet periods.
ss_samples *ss_windows_of(const ss_windows *windows, ss_scaling scaling, int event);
// Those of every other event. Quiet periods are never trained on: they test for false alarms.
ss_samples *ss_windows_without(const ss_windows *windows, ss_scaling scaling, int event);
