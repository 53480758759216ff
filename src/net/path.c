#include "path.h"

#include "arp.h"
#include "netlink.h"
#include "smartscan/base/address.h"

// 203.0.113.1, a documentation address: only looked up, to learn the default route.
static const uint32_t ELSEWHERE = 0xcb007101;

typedef struct {
    const ss_wire_settings *settings;
    ss_paths *paths;
    int named_index; // of -i, or 0
    uint32_t target;
    char target_text[SS_ADDRESS_TEXT];
} search;

// With -G the user has chosen a cable, so a target that the kernel would keep to itself, or cannot
// place, takes the default route as it does in ZMap.
static bool find_route(const search *s, ss_route *route, GError **error) {
    bool cable_chosen = s->settings->has_gateway_mac;
    bool found = ss_netlink_route(s->target, 0, route);
    bool stays_here = found && route->local && !cable_chosen;
    if (s->named_index && !stays_here) {
        // Lacking a route, the kernel takes the target for a neighbour on that interface.
        found = ss_netlink_route(s->target, s->named_index, route) &&
                (cable_chosen || s->settings->ip_layer ||
                 ss_netlink_has_route(s->target, s->named_index));
    }
    if (cable_chosen && (!found || route->local)) {
        found = ss_netlink_route(ELSEWHERE, s->named_index, route);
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

static bool describe_hop(const search *s, const ss_route *route, ss_hop *hop, GError **error) {
    const ss_wire_settings *settings = s->settings;
    const ss_interface *interface = &g_array_index(s->paths->interfaces, ss_interface, hop->egress);
    const GArray *given = settings->format.given_sources;
    if (!route->source && !given->len) {
        return ss_fail(error, "%s has no IPv4 address; give it one, or give -S", interface->name);
    }
    hop->source = route->source ? route->source : g_array_index(given, uint32_t, 0);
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
    }
    return true;
}

static bool find_gateway_mac(const search *s, ss_hop *hop, GError **error) {
    const ss_interface *interface = &g_array_index(s->paths->interfaces, ss_interface, hop->egress);
    return s->settings->has_gateway_mac || !hop->gateway || !interface->ethernet ||
           !interface->uses_arp ||
           ss_netlink_neighbour(hop->gateway, interface->index, &hop->next_mac) ||
           ss_arp_resolve(interface, hop, error);
}

static bool find_hop(const search *s, unsigned *number, GError **error) {
    ss_route route;
    ss_hop hop = {0};
    if (!find_route(s, &route, error) ||
        !find_egress(s, route.interface_index, &hop.egress, error) ||
        !describe_hop(s, &route, &hop, error)) {
        return false;
    }
    GArray *hops = s->paths->hops;
    for (*number = 0; *number < hops->len; ++*number) {
        const ss_hop *known = &g_array_index(hops, ss_hop, *number);
        if (known->kind == hop.kind && known->egress == hop.egress && known->source == hop.source &&
            known->gateway == hop.gateway) {
            return true;
        }
    }
    g_array_append_val(hops, hop);
    return find_gateway_mac(s, &g_array_index(hops, ss_hop, *number), error);
}

// Between two borders the kernel treats all targets alike, so it is asked about the first alone.
static bool walk(search *s, const ss_ranges *targets, const GArray *borders, GError **error) {
    guint border = 0;
    uint64_t asked_until = 0, run = 0, longest_run = 0;
    ss_stretch stretch = {0};
    for (guint i = 0; i < targets->len; i++) {
        ss_range range = ss_ranges_at(targets, i);
        for (uint64_t at = range.first; at <= range.last; at = asked_until) {
            if (at >= asked_until) {
                while (g_array_index(borders, uint64_t, border) <= at) {
                    border++;
                }
                asked_until = g_array_index(borders, uint64_t, border);
                stretch.first = s->target = (uint32_t)at;
                ss_address_format(s->target_text, s->target);
                unsigned hop_before = stretch.hop;
                if (!find_hop(s, &stretch.hop, error)) {
                    return false;
                }
                if (!run || stretch.hop != hop_before) {
                    g_array_append_val(s->paths->stretches, stretch);
                    run = 0;
                }
            }
            run += MIN(asked_until, range.last + UINT64_C(1)) - at;
            if (run > longest_run) {
                longest_run = run;
                s->paths->main_hop = stretch.hop;
            }
        }
    }
    return true;
}

bool ss_paths_find(const ss_space *space, const ss_wire_settings *settings, ss_paths *paths,
                   GError **error) {
    *paths = (ss_paths){
        .interfaces = g_array_new(FALSE, FALSE, sizeof(ss_interface)),
        .hops = g_array_new(FALSE, FALSE, sizeof(ss_hop)),
        .stretches = g_array_new(FALSE, FALSE, sizeof(ss_stretch)),
    };
    ss_interface named = {0};
    if (settings->interface && !ss_interface_find(settings->interface, &named, error)) {
        return false;
    }
    g_autoptr(GArray) borders = ss_netlink_borders();
    if (!borders) {
        return ss_fail_errno(error, "cannot read the routing tables");
    }
    search s = {.settings = settings, .paths = paths, .named_index = named.index};
    return walk(&s, space->ranges, borders, error);
}

void ss_paths_clear(ss_paths *paths) {
    g_clear_pointer(&paths->interfaces, g_array_unref);
    g_clear_pointer(&paths->hops, g_array_unref);
    g_clear_pointer(&paths->stretches, g_array_unref);
}
