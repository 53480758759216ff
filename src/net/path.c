#include "path.h"

#include "netlink.h"

// 203.0.113.1 and 3fff::1, documentation addresses: only looked up, to learn the default route.
static const ss_ipv6 ELSEWHERE[] = {0xcb007101, SS_IPV6(UINT64_C(0x3fff) << 48, 1)};

typedef enum {
    TARGETS, // each must have a way out
    SEEDS,   // those with a route choose the interfaces
    GUESSES, // every address: it takes one of those interfaces, or none
} subject;

typedef struct {
    ss_ipv6 target;
    const ss_space *space;
    const ss_wire_settings *settings;
    ss_paths *paths;
    int named_index; // of -i, or 0
    ss_family family;
    subject subject;
    ss_ipv6 longest_run;
    char target_text[SS_IPV6_TEXT];
} search;

// With -G the user has chosen a cable, so a target that the kernel would keep to itself, or cannot
// place, takes the default route as it does in ZMap.
static bool find_route(const search *s, ss_kernel_route *route, GError **error) {
    bool cable_chosen = s->settings->has_gateway_mac;
    bool found = ss_netlink_route(s->family, s->target, 0, route);
    bool stays_here = found && route->local && !cable_chosen;
    if (s->named_index && !stays_here) {
        // Lacking a route, the kernel takes the target for a neighbour on that interface.
        found = ss_netlink_route(s->family, s->target, s->named_index, route) &&
                (cable_chosen || s->settings->ip_layer ||
                 ss_netlink_has_route(s->family, s->target, s->named_index));
    }
    if (cable_chosen && (!found || route->local)) {
        found = ss_netlink_route(s->family, ELSEWHERE[s->family], s->named_index, route);
    }
    if (!found && s->family == SS_V6 && s->named_index && (cable_chosen || s->settings->ip_layer)) {
        *route =
            (ss_kernel_route){.interface_index = s->named_index}; // as the kernel does for IPv4
        found = true;
    }
    return found || ss_fail(error,
                            "no route to %s%s%s; add one, leave the target out with -b, or give "
                            "-i with -G or -X",
                            s->target_text, s->named_index ? " by " : "",
                            s->named_index ? s->settings->interface : "");
}

static bool find_egress(const search *s, int index, unsigned *egress, GError **error) {
    GArray *interfaces = s->paths->interfaces;
    for (*egress = 0; *egress < interfaces->len; ++*egress) {
        if (g_array_index(interfaces, ss_interface, *egress).index == index) {
            return true;
        }
    }
    if (s->subject == GUESSES) {
        return false;
    }
    char name[IF_NAMESIZE];
    ss_interface interface;
    if (!if_indextoname((unsigned)index, name)) {
        return ss_fail_errno(error, "cannot find the interface that leads to %s", s->target_text);
    }
    if (interfaces->len && s->settings->has_gateway_mac) {
        return ss_fail(error, "-G names one gateway, but %s leaves by %s and others by %s; give -i",
                       s->target_text, name, g_array_index(interfaces, ss_interface, 0).name);
    }
    if (!ss_interface_find(name, &interface, error)) {
        return false;
    }
    interface.ethernet &= !s->settings->ip_layer;
    g_array_append_val(interfaces, interface);
    return true;
}

static bool describe_hop(const search *s, const ss_kernel_route *route, ss_hop *hop,
                         GError **error) {
    const ss_wire_settings *settings = s->settings;
    const ss_interface *interface = &g_array_index(s->paths->interfaces, ss_interface, hop->egress);
    const GArray *given = settings->format.families[s->family].given_sources;
    // No reply finds its way back to a link-local address, fe80::/10, from beyond a gateway.
    bool has_source = route->source && !(route->gateway && route->source >> 118 == 0xfe80 >> 6);
    if (!has_source && !given->len) {
        return ss_fail(error, "%s has no IPv%d address that reaches %s; give it one, or give -S",
                       interface->name, s->family == SS_V6 ? 6 : 4, s->target_text);
    }
    hop->source = has_source ? route->source : g_array_index(given, ss_ipv6, 0);
    hop->gateway = route->gateway;
    hop->local = route->local;
    hop->own_mac = interface->mac;
    hop->source_mac = settings->has_source_mac ? settings->source_mac : interface->mac;
    if (settings->has_gateway_mac) {
        hop->next_mac = settings->gateway_mac;
    } else if (route->broadcast) {
        hop->kind = SS_HOP_NOWHERE;
    } else if (!interface->ethernet || !interface->uses_arp) {
        hop->next_mac = interface->mac;
    } else if (route->foreign_gateway) {
        return ss_fail(error, "the gateway to %s has no IPv4 address; give its MAC with -G",
                       s->target_text);
    } else if (!route->gateway) {
        hop->kind = SS_HOP_ON_LINK;
    } else if (!ss_netlink_neighbour(s->family, hop->gateway, interface->index, &hop->next_mac)) {
        hop->kind = SS_HOP_UNASKED;
    }
    return true;
}

// Returns its number.
static unsigned enter_hop(GArray *hops, const ss_hop *hop) {
    for (unsigned number = 0; number < hops->len; number++) {
        const ss_hop *known = &g_array_index(hops, ss_hop, number);
        if (known->family == hop->family && known->egress == hop->egress &&
            known->source == hop->source && known->gateway == hop->gateway &&
            (hop->gateway || known->kind == hop->kind)) {
            return number;
        }
    }
    return g_array_append_vals(hops, hop, 1)->len - 1;
}

static bool find_hop(const search *s, unsigned *number, GError **error) {
    GArray *hops = s->paths->hops;
    bool guessing = s->subject == GUESSES;
    ss_kernel_route route;
    ss_hop hop = {.family = s->family, .optional = guessing};
    bool routed = find_route(s, &route, s->subject == TARGETS ? error : NULL);
    error = guessing ? NULL : error;
    if (!routed || !find_egress(s, route.interface_index, &hop.egress, error) ||
        !describe_hop(s, &route, &hop, error)) {
        *number = enter_hop(hops, &(ss_hop){.family = s->family, .kind = SS_HOP_NOWHERE});
        return guessing || (s->subject == SEEDS && !routed);
    }
    *number = enter_hop(hops, &hop);
    return true;
}

// The subject's addresses in rising ranges, which hold no stand-in. Returns false after the last.
static bool range_at(const search *s, guint index, ss_range6 *range) {
    const ss_space *space = s->space;
    if (s->subject == GUESSES) {
        *range = ss_range6_of_prefix(0, 0);
        return index == 0;
    }
    if (s->family == SS_V6) {
        const GArray *samples = ss_stand_ins_samples(space->stand_ins);
        range->first = range->last =
            index < samples->len ? g_array_index(samples, ss_ipv6, index) : 0;
        return index < samples->len;
    }
    if (index == space->ranges->len) {
        return false;
    }
    ss_range targets = ss_ranges_at(space->ranges, index);
    *range =
        (ss_range6){targets.first,
                    ss_space_is_ipv6(space, targets.last) ? SS_FIRST_STAND_IN - 1 : targets.last};
    return range->first <= range->last;
}

static void aim(search *s, ss_ipv6 target) {
    s->target = target;
    ss_ip_format(s->target_text, s->family, target);
}

static void note_run(search *s, unsigned hop, ss_ipv6 run) {
    if (run > s->longest_run && s->subject != GUESSES &&
        g_array_index(s->paths->hops, ss_hop, hop).source) {
        s->longest_run = run;
        s->paths->main_hop = hop;
    }
}

// Between two borders the kernel treats all targets alike, so it is asked about the first alone.
static bool walk(search *s, ss_family family, subject what, GError **error) {
    s->family = family;
    s->subject = what;
    g_autoptr(GArray) borders = ss_netlink_borders(family);
    if (!borders) {
        return ss_fail_errno(error, "cannot read the routing tables");
    }
    GArray *stretches = g_array_set_size(s->paths->stretches[family], 0);
    const ss_ipv6 *asked_to = (const ss_ipv6 *)borders->data;
    ss_ipv6 run = 0;
    ss_stretch stretch = {0};
    ss_range6 range;
    for (guint i = 0; range_at(s, i, &range); i++) {
        for (ss_ipv6 at = range.first;; at = *asked_to + 1) {
            if (!stretches->len || at > *asked_to) {
                while (*asked_to < at) {
                    asked_to++;
                }
                aim(s, at);
                unsigned hop_before = stretch.hop;
                if (!find_hop(s, &stretch.hop, error)) {
                    return false;
                }
                if (!stretches->len || stretch.hop != hop_before) {
                    stretch.first = at;
                    g_array_append_val(stretches, stretch);
                    run = 0;
                }
            }
            run += MIN(*asked_to, range.last) - at + 1;
            note_run(s, stretch.hop, run);
            if (*asked_to >= range.last) {
                break;
            }
        }
    }
    return true;
}

static bool walk_ipv6(search *s, GError **error) {
    const ss_stand_ins *stand_ins = s->space->stand_ins;
    ss_ipv6 sample = g_array_index(ss_stand_ins_samples(stand_ins), ss_ipv6, 0);
    if (ss_stand_in_of(stand_ins, sample)) { // a seed has none
        return walk(s, SS_V6, TARGETS, error);
    }
    if (!walk(s, SS_V6, SEEDS, error)) {
        return false;
    }
    // When no seed has a route, the first of them makes the error.
    return walk(s, SS_V6, s->paths->interfaces->len ? GUESSES : TARGETS, error);
}

bool ss_paths_find(const ss_space *space, const ss_wire_settings *settings, ss_paths *paths,
                   GError **error) {
    *paths = (ss_paths){
        .interfaces = g_array_new(FALSE, FALSE, sizeof(ss_interface)),
        .hops = g_array_new(FALSE, FALSE, sizeof(ss_hop)),
        .stretches = {g_array_new(FALSE, FALSE, sizeof(ss_stretch)),
                      g_array_new(FALSE, FALSE, sizeof(ss_stretch))},
        .stand_ins = space->stand_ins,
    };
    ss_interface named = {0};
    if (settings->interface && !ss_interface_find(settings->interface, &named, error)) {
        return false;
    }
    search s = {.space = space, .settings = settings, .paths = paths, .named_index = named.index};
    return walk(&s, SS_V4, TARGETS, error) && (!space->stand_ins || walk_ipv6(&s, error));
}

void ss_paths_clear(ss_paths *paths) {
    g_clear_pointer(&paths->interfaces, g_array_unref);
    g_clear_pointer(&paths->hops, g_array_unref);
    g_clear_pointer(&paths->stretches[SS_V4], g_array_unref);
    g_clear_pointer(&paths->stretches[SS_V6], g_array_unref);
}
