// The option rows that bgp train and bgp eval share. The settings hold an ss_windows_options named
// `windows`, and AT(member) must give an offset in them.
#pragma once

#include "options.h"
#include "smartscan/study/bgp_windows.h"

// clang-format off
#define WINDOWS_OPTIONS \
    {"events", 0, OPTION_TEXT, AT(windows.events), "FILE", \
     "Label the output of bgp features with these rows: name,as,start,duration (minutes)"}, \
    {"features", 0, OPTION_TEXT, AT(windows.features), "NAME,...", \
     "Use these columns (default: all that the tables share)"}, \
    {"category", 0, OPTION_TEXT, AT(windows.categories), "NAME,...", \
     "Keep only the events of these categories, and the quiet periods"}
// clang-format on

#define WINDOWS_HELP                                                                               \
    "\vA table is the output of bgp features, or has the columns event, category, window, label "  \
    "and then features. The category quiet marks periods without an event."
