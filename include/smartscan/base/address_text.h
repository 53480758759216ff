// Tells what a word in a file was meant to be, when it is not an IPv4 address.
#pragma once

#include <stdbool.h>

// An IPv6 address, alone or as the start of a prefix or range.
bool ss_is_ipv6(const char *word);

// Digits and at least two dots before anything else: meant as an address, right or wrong.
bool ss_resembles_address(const char *word);
