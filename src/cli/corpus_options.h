// The options that train and eval share, as rows for a settings struct with a member `corpus`.
#pragma once

#include "options.h"
#include "smartscan/study/corpus.h"

// clang-format off
#define CORPUS_OPTIONS(settings) \
    {"target-ports", 'p', OPTION_TEXT, offsetof(settings, corpus.ports), "PORTS", "The ports that were scanned"}, \
    {"allowlist-file", 'w', OPTION_LIST, offsetof(settings, corpus.universe.allowlists), "FILE", "The addresses that were scanned"}, \
    {"blocklist-file", 'b', OPTION_LIST, offsetof(settings, corpus.universe.blocklists), "FILE", "Those of them that were left out"}, \
    {"probed", 0, OPTION_TEXT, offsetof(settings, corpus.probed), "PROBE_LOG", "For a partial scan: the pairs that were probed"}, \
    {"mmdb", 0, OPTION_LIST, offsetof(settings, corpus.databases), "FILE", "Location or AS database; repeatable (default: those in the GeoIP folders)"}
// clang-format on
