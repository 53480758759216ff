#include "smartscan/base/targets.h"

#include "gather.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/base/reserved.h"

#include <string.h>

// Replaces `*ranges` with `smaller` and returns how many addresses that lost.
static uint64_t narrow(ss_ranges **ranges, ss_ranges *smaller) {
    uint64_t lost = ss_ranges_count(*ranges) - ss_ranges_count(smaller);
    g_array_unref(*ranges);
    *ranges = smaller;
    return lost;
}

ss_digest ss_ranges_digest(const ss_ranges *ranges) {
    return ss_digest_of(ranges->data, ranges->len * sizeof(ss_range));
}

static void combine(ss_targets *targets, ss_ranges *listed, bool has_allowed, bool has_listed) {
    ss_ranges *allowed = targets->allowlisted;
    g_autoptr(ss_ranges) skipped_by_allowed = ss_ipv4_reserved_unless_meant(allowed);
    g_autoptr(ss_ranges) skipped_by_listed = ss_ipv4_reserved_unless_meant(listed);
    g_autoptr(ss_ranges) skipped = ss_ranges_intersect(skipped_by_allowed, skipped_by_listed);
    ss_ranges_normalize(allowed);
    ss_ranges_normalize(listed);

    targets->address_list_count = ss_ranges_count(listed);
    targets->whole_internet = !has_allowed && !has_listed;
    targets->ranges = g_array_copy(has_listed ? listed : allowed);
    if (targets->whole_internet) {
        ss_ranges_add(targets->ranges, ss_range_of_prefix(0, 0));
    } else if (has_listed && has_allowed) {
        targets->not_allowed = narrow(&targets->ranges, ss_ranges_intersect(listed, allowed));
    }
    targets->named = ss_ranges_digest(targets->ranges);
    targets->reserved = narrow(&targets->ranges, ss_ranges_subtract(targets->ranges, skipped));
    targets->blocked =
        narrow(&targets->ranges, ss_ranges_subtract(targets->ranges, targets->blocklisted));
}

static void add_to_digest(ss_digest *digest, const GArray *items) {
    g_autofree char *both = g_strconcat(
        digest->hex,
        ss_digest_of(items->data, (size_t)items->len * g_array_get_element_size((GArray *)items))
            .hex,
        NULL);
    *digest = ss_digest_of(both, strlen(both));
}

// Blocked addresses get stand-ins too, so that a longer blocklist leaves the others' as they were.
static void add_stand_ins(ss_targets *targets, const ss_ranges6 *named, const ss_ranges6 *blocked) {
    targets->stand_ins = ss_stand_ins_lay_out(named);
    g_autoptr(ss_ranges6) left_out = ss_ranges6_intersect(named, blocked);
    g_autoptr(GArray) addresses = ss_ranges6_members(left_out);
    g_autoptr(ss_ranges) holes = ss_ranges_new();
    for (guint i = 0; i < addresses->len; i++) {
        uint32_t stand_in =
            ss_stand_in_of(targets->stand_ins, g_array_index(addresses, ss_ipv6, i));
        ss_ranges_add(holes, (ss_range){stand_in, stand_in});
    }
    ss_ranges_normalize(holes);
    g_autoptr(ss_ranges) all = ss_stand_ins_ranges(targets->stand_ins);
    g_autoptr(ss_ranges) kept = ss_ranges_subtract(all, holes);
    g_array_append_vals(targets->ranges, kept->data, kept->len);
    targets->blocked += addresses->len;
    add_to_digest(&targets->named, named);
}

static bool combine_ipv6(ss_targets *targets, other_entries *others, bool has_allowed,
                         bool has_listed, GError **error) {
    g_autoptr(ss_ranges6) entries = g_array_append_vals(
        g_array_copy(others->allowed6), others->listed6->data, others->listed6->len);
    g_autoptr(ss_ranges6) reserved = ss_ipv6_reserved(entries, false);
    ss_ranges6_normalize(others->allowed6);
    ss_ranges6_normalize(others->listed6);
    const ss_ranges6 *typed = has_listed ? others->listed6 : others->allowed6;
    if (ss_ranges6_count(typed) > SS_STAND_IN_LIMIT) {
        return ss_fail(error,
                       "the IPv6 targets are over %d addresses, too many to sweep; give a hitlist "
                       "with -I, or known addresses with --seeds",
                       SS_STAND_IN_LIMIT);
    }
    g_autoptr(ss_ranges6) wanted =
        ss_ranges6_intersect(typed, has_allowed ? others->allowed6 : typed);
    g_autoptr(ss_ranges6) named = ss_ranges6_subtract(wanted, reserved);
    targets->address_list_count += ss_ranges6_count(others->listed6);
    targets->not_allowed += ss_ranges6_count(typed) - ss_ranges6_count(wanted);
    targets->reserved += ss_ranges6_count(wanted) - ss_ranges6_count(named);
    if (named->len) {
        add_stand_ins(targets, named, others->blocked6);
    }
    return true;
}

ss_targets *ss_targets_reserve(const ss_target_options *options, GArray *seeds, uint32_t count,
                               ss_ranges6 **scope, GArray *sources, GError **error) {
    g_auto(other_entries) others;
    g_autoptr(ss_targets) targets = gather_all(options, sources, &others, error);
    if (!targets) {
        return NULL;
    }
    if (options->address_list || (targets->allowlisted->len && !others.allowed6->len)) {
        ss_fail(error, "--seeds makes its own targets; only IPv6 prefixes, as arguments or with "
                       "-w, can confine them");
        return NULL;
    }
    ss_ranges6_normalize(others.allowed6);
    ss_ranges_normalize(targets->allowlisted);
    *scope = ss_ipv6_scope(seeds, others.allowed6, others.blocked6);
    targets->whole_internet = !others.allowed6->len;
    targets->stand_ins = ss_stand_ins_reserve(count, seeds);
    targets->ranges = ss_stand_ins_ranges(targets->stand_ins);
    add_to_digest(&targets->named, seeds);
    return g_steal_pointer(&targets);
}

ss_targets *ss_targets_resolve(const ss_target_options *options, GArray *sources, GError **error) {
    g_auto(other_entries) others;
    g_autoptr(ss_targets) targets = gather_all(options, sources, &others, error);
    if (!targets) {
        return NULL;
    }
    bool has_allowed = targets->allowlisted->len || others.allowed6->len;
    bool has_listed = options->address_list;
    combine(targets, others.listed, has_allowed, has_listed);
    if (!combine_ipv6(targets, &others, has_allowed, has_listed, error)) {
        return NULL;
    }
    if (!targets->ranges->len) {
        ss_fail(error,
                "nothing is left to probe: %" G_GUINT64_FORMAT
                " addresses are reserved, %" G_GUINT64_FORMAT " blocked and %" G_GUINT64_FORMAT
                " outside the allowed ranges",
                targets->reserved, targets->blocked, targets->not_allowed);
        return NULL;
    }
    return g_steal_pointer(&targets);
}

void ss_targets_free(ss_targets *targets) {
    g_clear_pointer(&targets->ranges, g_array_unref);
    g_clear_pointer(&targets->stand_ins, ss_stand_ins_free);
    g_array_unref(targets->allowlisted);
    g_array_unref(targets->blocklisted);
    g_free(targets);
}
