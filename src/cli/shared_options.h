// Option rows that several commands share. AT(member) must give an offset in their settings.
#pragma once

#include "options.h"
#include "smartscan/study/corpus.h"

// clang-format off
#define PLACE_OPTIONS(databases, ribs) \
    {"mmdb", 0, OPTION_LIST, AT(databases), "FILE", \
     "Location or AS database; repeatable (default: those in the GeoIP folders)"}, \
    {"rib", 0, OPTION_LIST, AT(ribs), "FILE", \
     "MRT table dump that gives each target's origin AS and prefix length; repeatable"}

// These two are for settings with an ss_corpus_options named `corpus`.
#define CORPUS_OPTIONS \
    {"target-ports", 'p', OPTION_TEXT, AT(corpus.ports), "PORTS", "The ports that were scanned"}, \
    {"allowlist-file", 'w', OPTION_LIST, AT(corpus.universe.allowlists), "FILE", \
     "The addresses that were scanned"}, \
    PLACE_OPTIONS(corpus.places.databases, corpus.places.ribs)

#define PARTIAL_CORPUS_OPTIONS \
    {"blocklist-file", 'b', OPTION_LIST, AT(corpus.universe.blocklists), "FILE", \
     "Addresses that the scan left out"}, \
    {"probed", 0, OPTION_TEXT, AT(corpus.probed), "PROBE_LOG", \
     "For a partial scan: the pairs that were probed"}
// clang-format on

#define CORPUS_NOTE                                                                                \
    "A pair without a row counts as closed, so RESULTS must come from a scan of every pair, or "   \
    "--probed must say which were probed. Files whose paths hold different dates are separate "    \
    "snapshots."
