// Watches the /48, /64 and /112 around each probe. Where nearly everything answers, one random
// address is tried and, if that answers too, more of them show how far the aliasing reaches.
#pragma once

#include "smartscan/base/ipv6.h"

typedef struct alias_watch alias_watch;

typedef enum {
    ALIAS_UNKNOWN,   // no sign of aliasing yet
    ALIAS_SUSPECTED, // being tested
    ALIAS_CLEARED,   // its /64 has shown that it is not aliased
    ALIAS_FOUND,
} alias_status;

// Tests stay within `scope`. Aliased prefixes are appended to `found`, a GArray of ss_range6.
alias_watch *alias_watch_new(const ss_ranges6 *scope, uint64_t key, GArray *found);
void alias_watch_free(alias_watch *watch);

alias_status alias_status_of(const alias_watch *watch, ss_ipv6 address);

// Whether the status is ALIAS_FOUND; quicker.
bool alias_covers(const alias_watch *watch, ss_ipv6 address);

// Counts a probe that is about to be sent. False when its prefix has had enough until it is
// cleared.
bool alias_admit(alias_watch *watch, ss_ipv6 address);

// Returns whether the address was one of the watch's own tests.
bool alias_note_answer(alias_watch *watch, ss_ipv6 address, bool answered);

// The most tests that the answers to those already given out can call for.
uint64_t alias_tests_to_come(const alias_watch *watch);

// The next address to test, if there is one.
bool alias_next_test(alias_watch *watch, ss_ipv6 *address);
