// Draws second halves for /64s. All of a /64's draws go down the tree of words together, so a
// beginning that many of them share is computed once.
#pragma once

#include "transformer.h"

enum { SAMPLER_PREFIXES = 128 };

// An address, or its beginning followed by zeros.
typedef struct {
    ss_ipv6 address;
    double weight; // its probability, times the seeds in its /64
    uint64_t draws;
} veclm_draw;

// The /64s of sorted seeds, as veclm_draw, with one draw for each seed.
GArray *veclm_prefixes_of(const GArray *seeds);

typedef struct {
    const ss_veclm *model;
    const ss_ranges6 *scope;
    double temperature;
    veclm_pass *pass;
} veclm_sampler;

veclm_sampler veclm_sampler_new(const ss_veclm *model, const ss_ranges6 *scope, double temperature);

// Whether the scope holds an address that begins with the first `nybbles` of this one.
bool veclm_in_scope(const ss_ranges6 *scope, ss_ipv6 address, size_t nybbles);

// Appends the distinct addresses drawn for up to SAMPLER_PREFIXES /64s, as veclm_draw.
void veclm_sample(const veclm_sampler *sampler, const veclm_draw *prefixes, size_t count,
                  uint64_t key, GArray *out);
