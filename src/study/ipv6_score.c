#include "ipv6_score.h"

#include "sheet.h"
#include "smartscan/base/address.h"
#include "smartscan/base/address_text.h"
#include "smartscan/base/target_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_LIMIT = 1 << 24 };

typedef struct {
    ss_range6 range;
    uint32_t as;
} as_prefix;

static bool read_as_row(void *context, char *line, uint64_t number, GError **error) {
    const char *delimiter = strpbrk(line, ",;\t");
    g_autoptr(GPtrArray) cells = sheet_split(line, *(delimiter ? delimiter : ","));
    char *prefix = cells->len ? cells->pdata[0] : "";
    // Titles come before the first row; later, a header may come again in files joined with cat.
    bool is_text = !((GArray *)context)->len ? !strchr(prefix, ':') || !strchr(prefix, '/')
                                             : !strpbrk(prefix, ":/") && !g_ascii_isdigit(*prefix);
    if (is_text || *prefix == '#' || ss_resembles_address(prefix)) {
        return true;
    }
    g_autoptr(ss_target_list) list = ss_target_list_new();
    if (!ss_target_list_add_line(list, prefix, number, error)) {
        return false;
    }
    uint32_t as = 0;
    if (list->ranges6->len != 1 || !strchr(prefix, '/') || cells->len < 2 ||
        !ss_as_number_parse(cells->pdata[1], &as)) {
        return ss_fail(error, "expected prefix,asn");
    }
    as_prefix row = {ss_ranges6_at(list->ranges6, 0), as};
    return g_array_append_val(context, row)->len <= ROW_LIMIT ||
           ss_fail(error, "more than %d prefixes", ROW_LIMIT);
}

static int by_range(const void *a, const void *b) {
    const ss_range6 *x = a;
    const ss_range6 *y = b;
    return x->first != y->first ? ss_ipv6_compare(&x->first, &y->first)
                                : ss_ipv6_compare(&x->last, &y->last);
}

GArray *as_table_load(const char *path, GArray *sources, GError **error) {
    g_autoptr(GArray) prefixes = g_array_new(FALSE, FALSE, sizeof(as_prefix));
    if (!ss_read_lines(path, read_as_row, prefixes, ss_sources_add(sources, "as_table", path),
                       error) ||
        !(prefixes->len || ss_fail(error, "%s has no rows of IPv6 prefix,asn", path))) {
        return NULL;
    }
    qsort(prefixes->data, prefixes->len, sizeof(as_prefix), by_range);
    return g_steal_pointer(&prefixes);
}

static const as_prefix *as_of(const GArray *prefixes, ss_ipv6 address) {
    const as_prefix *found = NULL;
    for (int length = 128; !found && length >= 0; length--) {
        ss_range6 range = ss_range6_of_prefix(address, (unsigned)length);
        found = bsearch(&range, prefixes->data, prefixes->len, sizeof(as_prefix), by_range);
    }
    return found;
}

GArray *candidates_load(const char *path, GArray *sources, GError **error) {
    g_autoptr(ss_target_list) list = ss_target_list_new();
    if (!ss_read_lines(path, ss_target_list_add_line, list,
                       ss_sources_add(sources, "candidates", path), error) ||
        !(list->ranges6->len || ss_fail(error, "%s names no IPv6 address", path))) {
        return NULL;
    }
    if (ss_ranges6_count(list->ranges6) != list->ranges6->len) {
        ss_fail(error, "%s has prefixes or ranges; candidates are single addresses, best first",
                path);
        return NULL;
    }
    return ss_ranges6_members(list->ranges6);
}

static bool is_among(const GArray *sorted, const ss_ipv6 *address) {
    return bsearch(address, sorted->data, sorted->len, sizeof *address, ss_ipv6_compare);
}

candidate_score score_candidates(const answer_key *key, const GArray *candidates, uint64_t budget) {
    g_autoptr(GHashTable) seen = g_hash_table_new(ss_ipv6_hash, ss_ipv6_equal);
    g_autoptr(GHashTable) subnets =
        g_hash_table_new_full(ss_ipv6_hash, ss_ipv6_equal, g_free, NULL);
    g_autoptr(GHashTable) ases = g_hash_table_new(NULL, NULL);
    candidate_score score = {0};
    for (guint i = 0; i < candidates->len && score.candidates < (double)budget; i++) {
        ss_ipv6 *address = &g_array_index(candidates, ss_ipv6, i);
        if (!g_hash_table_add(seen, address)) {
            continue;
        }
        bool is_seed = is_among(key->seeds, address);
        *(is_seed ? &score.seeds : &score.candidates) += 1;
        if (!is_seed && is_among(key->hidden, address)) {
            score.hits++;
            // One /64 has one AS, short of odd tables, and looking up is slow.
            if (g_hash_table_add(subnets, g_memdup2(&(ss_ipv6){*address >> 64}, sizeof *address)) &&
                key->as_prefixes) {
                const as_prefix *owner = as_of(key->as_prefixes, *address);
                if (owner) {
                    g_hash_table_add(ases, GUINT_TO_POINTER(owner->as));
                }
            }
        }
    }
    score.subnets = g_hash_table_size(subnets);
    score.ases = key->as_prefixes ? (double)g_hash_table_size(ases) : NAN;
    return score;
}
