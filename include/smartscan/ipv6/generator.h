// Guesses IPv6 addresses from known ones.
#pragma once

#include "smartscan/base/error.h"
#include "smartscan/base/ipv6.h"

// Everything pointed to must outlive the generator.
typedef struct {
    const GArray *seeds;     // of ss_ipv6: sorted and distinct
    const ss_ranges6 *scope; // where it may generate
    uint64_t budget;         // about how many addresses will be asked for in all
    uint64_t seed;
    bool spread;        // trade hits for more networks
    const char *model;  // a trained 6VecLM; NULL for none
    double temperature; // 6VecLM's: 0 is greedy, and INFINITY is uniformly random
    bool one_shot;      // no answer will be reported, so nothing need be kept to learn from
} ss_generator_options;

#define SS_DEFAULT_TEMPERATURE 0.01

typedef struct ss_generator ss_generator;

// A generator never gives a seed, an address outside the scope or an excluded prefix, or one that
// it has given before. The same options and calls give the same addresses.
struct ss_generator {
    // Appends up to `count` addresses to `out`, best first. Fewer means that it has run dry, at
    // least until it learns more. Addresses not yet reported to `learn` are not yet answered.
    bool (*next)(ss_generator *generator, size_t count, GArray *out, GError **error);
    // Of addresses that it gave, `hits` answered and `misses` did not. May be NULL.
    void (*learn)(ss_generator *generator, const GArray *hits, const GArray *misses);
    // An aliased prefix: generate no more there, and forget any hits in it. May be NULL; the caller
    // filters too.
    void (*exclude)(ss_generator *generator, ss_range6 prefix);
    // How many to ask for next, between calls of `learn`. May be NULL.
    size_t (*round_size)(const ss_generator *generator);
    void (*free)(ss_generator *generator);
};

typedef struct {
    const char *name;
    ss_generator *(*create)(const ss_generator_options *options, GError **error);
} ss_generator_kind;

// The default first; ends with a NULL name.
extern const ss_generator_kind SS_GENERATORS[];
const ss_generator_kind *ss_generator_named(const char *name, GError **error);

ss_generator *ss_ranked_new(const ss_generator_options *options, GError **error);
ss_generator *ss_6gen_new(const ss_generator_options *options, GError **error);
ss_generator *ss_6veclm_new(const ss_generator_options *options, GError **error);

// The budget's worth of addresses with no feedback, or fewer if the generator runs dry.
GArray *ss_generate(const ss_generator_kind *kind, const ss_generator_options *options,
                    GError **error);
