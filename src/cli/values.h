// Checks and spellings of values that several commands share.
#pragma once

#include "options.h"
#include "smartscan/base/json.h"
#include "smartscan/base/output_file.h"

// Passes a count that was not given.
bool check_count(cli_count count, const char *option, unsigned least, unsigned most,
                 GError **error);
bool check_tpr(double tpr, GError **error);

static inline uint64_t count_or(cli_count count, uint64_t otherwise) {
    return count.given ? count.value : otherwise;
}

// Such as "45 s", "12 min" or "3.5 days".
char *format_duration(double seconds);

// Writes the record as one line, and flushes.
bool write_json_line(ss_output_file *file, json_object *record, GError **error);
