// Validation without state: a probe carries a keyed hash of its target, and a reply echoes it.
#pragma once

#include "smartscan/base/round.h"

#include <sodium.h>

enum { SS_SOURCE_PORT_FIRST = 32768, SS_SOURCE_PORT_LAST = 61000 };

typedef struct {
    uint8_t bytes[crypto_shorthash_KEYBYTES];
} ss_secret;

typedef struct {
    uint32_t sequence;
    uint16_t source_port;
} ss_cookie;

// From the kernel's generator, never from the seed: whoever knew it could forge replies.
ss_secret ss_secret_new(void);

ss_cookie ss_cookie_of(const ss_secret *secret, ss_probe probe);
