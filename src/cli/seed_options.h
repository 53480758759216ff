// What `ipv6 generate` and `ipv6 eval` share: seeds, and where addresses may be generated.
#pragma once

#include "options.h"
#include "smartscan/ipv6/generator.h"

typedef struct {
    const char *seeds;
    char **allowlists, **blocklists, **aliased;
    cli_count seed;
    const char *model;
} seed_settings;

// Rows for a settings struct with a member `common`.
// clang-format off
#define SEED_OPTIONS(settings) \
    {"seeds", 0, OPTION_TEXT, offsetof(settings, common.seeds), "FILE", "Known IPv6 addresses"}, \
    {"allowlist-file", 'w', OPTION_LIST, offsetof(settings, common.allowlists), "FILE", "Generate only within these prefixes"}, \
    {"blocklist-file", 'b', OPTION_LIST, offsetof(settings, common.blocklists), "FILE", "Never generate these; repeatable"}, \
    {"aliased", 0, OPTION_LIST, offsetof(settings, common.aliased), "FILE", "Nor these prefixes, known to answer for every address"}, \
    {"model", 0, OPTION_TEXT, offsetof(settings, common.model), "FILE", "For 6veclm: a model from smartscan ipv6 train"}, \
    {"seed", 'e', OPTION_COUNT, offsetof(settings, common.seed), "N", "Key of any random choices (0)"}
// clang-format on

typedef struct {
    GArray *seeds;
    ss_ranges6 *scope;
    ss_generator_options options;
} seed_inputs;

bool seed_inputs_load(seed_inputs *inputs, const seed_settings *settings, GArray *sources,
                      GError **error);
void seed_inputs_clear(seed_inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(seed_inputs, seed_inputs_clear)

// Reads a count such as 50000 or 1e6.
bool parse_budget(const char *text, uint64_t *budget, GError **error);
