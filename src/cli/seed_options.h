// What the commands that generate IPv6 addresses share: the seeds, the generator and its scope.
#pragma once

#include "options.h"
#include "smartscan/ipv6/generator.h"

typedef struct {
    const char *seeds;
    char **allowlists, **blocklists, **aliased;
    cli_count seed;
    const char *model;
} seed_settings;

// Rows for settings with a member `common`. AT(member) must give an offset in them.
// clang-format off
#define SEEDS_OPTION {"seeds", 0, OPTION_TEXT, AT(common.seeds), "FILE", "Known IPv6 addresses, one a line"}

#define SCOPE_OPTIONS \
    {"allowlist-file", 'w', OPTION_LIST, AT(common.allowlists), "FILE", "Generate only within these prefixes"}, \
    {"blocklist-file", 'b', OPTION_LIST, AT(common.blocklists), "FILE", "Never generate these; repeatable"}, \
    {"aliased", 0, OPTION_LIST, AT(common.aliased), "FILE", "Leave out these prefixes, known to answer for every address"}

#define MODEL_OPTIONS \
    {"model", 0, OPTION_TEXT, AT(common.model), "FILE", "For 6veclm: a model from smartscan ipv6 train"}, \
    {"seed", 'e', OPTION_COUNT, AT(common.seed), "N", "Key of any random choices (0)"}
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

// With no name, that is 6veclm if there is a model, and else the default. Refuses a model or
// --spread that the generator would ignore.
const ss_generator_kind *choose_generator(const char *name, const char *model, bool spread,
                                          GError **error);

// Reads a count such as 50000 or 1e6.
bool parse_budget(const char *text, uint64_t *budget, GError **error);
