// Checks of option values that several commands share.
#pragma once

#include "options.h"

// Passes a count that was not given.
bool check_count(cli_count count, const char *option, unsigned least, unsigned most,
                 GError **error);
bool check_tpr(double tpr, GError **error);

static inline uint64_t count_or(cli_count count, uint64_t otherwise) {
    return count.given ? count.value : otherwise;
}
