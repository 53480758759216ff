// Validation without state: a probe carries a keyed hash of its target, and a reply echoes it.
#pragma once

#include "smartscan/base/round.h"

#include <sodium.h>

typedef struct {
    uint8_t key[crypto_shorthash_KEYBYTES];
    uint16_t first_port; // of the source ports
    uint32_t port_count;
    unsigned copies; // of each probe, from successive source ports
    // Unless NULL, a reply may come from another port than the one probed, which is one of these.
    const ss_space *lenient_space;
} ss_cookie_jar;

typedef struct {
    uint32_t sequence;
    uint16_t source_port;
} ss_cookie;

// From the kernel's generator, never from the seed: whoever knew the key could forge replies.
void ss_cookie_jar_draw_key(ss_cookie_jar *jar);

ss_cookie ss_cookie_of(const ss_cookie_jar *jar, ss_probe probe, unsigned copy);

// What a reply or a quote shows of the probe that caused it.
typedef struct {
    uint16_t source_port;
    uint32_t sequence;
    uint32_t slack; // by how much `sequence` may exceed the probe's; UINT32_MAX if there is none
} ss_echo;

// Whether a copy of the probe carried this.
bool ss_cookie_matches(const ss_cookie_jar *jar, ss_probe probe, ss_echo echo);

// The same for a direct reply, whose source is `*probe`. A lenient jar may correct the port.
bool ss_cookie_trace(const ss_cookie_jar *jar, ss_probe *probe, ss_echo echo);
