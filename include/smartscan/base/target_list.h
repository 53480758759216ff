// Lists of addresses, prefixes, ranges and host names, as ZMap and masscan write them.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/ipv6.h"
#include "smartscan/base/ranges.h"

typedef struct {
    char *name;
    uint64_t line;
} ss_host_name;

typedef struct {
    // An address after a line's free text is blocked in a blocklist, and an error elsewhere.
    bool blocks;
    bool is_argument;  // not a file, in which a word without a dot may be a title
    bool skip_errors;  // pass over entries that are neither addresses nor names
    ss_ranges *ranges; // one for each entry, as written
    GArray *names;     // of ss_host_name; never resolved here
    ss_ranges6 *ranges6;
} ss_target_list;

ss_target_list *ss_target_list_new(void);
void ss_target_list_free(ss_target_list *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_target_list, ss_target_list_free)

// An ss_line_handler whose context is the list.
bool ss_target_list_add_line(void *list, char *line, uint64_t number, GError **error);
