// Tells what a word in a file was meant to be, when it is not an IPv4 address.
#pragma once

#include <stdbool.h>

// Copies the A of "A", "A/N" or "A-B", cut to more than any address takes. Returns what follows.
enum { SS_ENTRY_START_TEXT = 64 };
const char *ss_entry_start(const char *word, char *start);

// An IPv6 address, alone or as the start of a prefix or range.
bool ss_is_ipv6(const char *word);

// Digits and at least two dots before anything else: meant as an address, right or wrong.
bool ss_resembles_address(const char *word);
