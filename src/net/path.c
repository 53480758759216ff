#include "path.h"

#include "arp.h"
#include "netlink.h"
#include "smartscan/base/address.h"
#include "smartscan/base/error.h"

// 203.0.113.1, a documentation address: only looked up, to learn the default route.
static const uint32_t ELSEWHERE = 0xcb007101;

// With -i or -G the user has chosen a cable, so a target that the kernel would keep to itself,
// or cannot place, takes the default route as it does in ZMap.
static bool find_route(uint32_t target, int interface_index, bool overridden, ss_route *route) {
    bool found = ss_netlink_route(target, interface_index, route);
    if (overridden && (!found || route->local)) {
        return ss_netlink_route(ELSEWHERE, interface_index, route);
    }
    return found;
}

static bool find_interface(int index, ss_interface *interface, GError **error) {
    char name[IF_NAMESIZE];
    if (!if_indextoname((unsigned)index, name)) {
        return ss_fail_errno(error, "cannot find the route's interface");
    }
    return ss_interface_find(name, interface, error);
}

static bool find_gateway_mac(ss_path *path, const char *target, GError **error) {
    if (!path->gateway_address) {
        return ss_fail(error,
                       "the route to %s on %s has no gateway; give the next hop's MAC with -G",
                       target, path->interface.name);
    }
    return ss_netlink_neighbour(path->gateway_address, path->interface.index, &path->gateway_mac) ||
           ss_arp_resolve(&path->interface, path->source_address, path->gateway_address,
                          &path->gateway_mac, error);
}

bool ss_path_find(uint32_t target, const char *interface_name, const ss_mac *gateway_mac,
                  ss_path *path, GError **error) {
    *path = (ss_path){0};
    char target_text[SS_ADDRESS_TEXT];
    ss_address_format(target_text, target);
    ss_interface *interface = &path->interface;
    if (interface_name && !ss_interface_find(interface_name, interface, error)) {
        return false;
    }
    ss_route route;
    if (!find_route(target, interface->index, interface_name || gateway_mac, &route)) {
        return ss_fail_errno(error, "no route to %s (add one, or give -i and -G)", target_text);
    }
    if (!interface_name && !find_interface(route.interface_index, interface, error)) {
        return false;
    }
    if (!interface->ethernet) {
        return ss_fail(error, "%s, the way to %s, is not Ethernet; name another interface with -i",
                       interface->name, target_text);
    }
    if (!route.source) {
        return ss_fail(error, "%s has no IPv4 address; give it one, or name another with -i",
                       interface->name);
    }
    path->source_address = route.source;
    path->gateway_address = route.gateway;
    if (gateway_mac) {
        path->gateway_mac = *gateway_mac;
        return true;
    }
    return find_gateway_mac(path, target_text, error);
}
