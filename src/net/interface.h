// A network interface, and raw sockets on it.
#pragma once

#include "ip.h"
#include "mac.h"

#include <glib.h>
#include <net/if.h>

typedef struct {
    char name[IF_NAMESIZE];
    int index;
    bool ethernet, loopback, point_to_point, uses_arp;
    size_t mtu;
    ss_mac mac;
} ss_interface;

// Fails unless the interface exists and is running.
bool ss_interface_find(const char *name, ss_interface *interface, GError **error);

// Fails when the interface has gone, is down or has no carrier. `any_socket` is only asked.
bool ss_interface_check(const ss_interface *interface, int any_socket, GError **error);

// How many frames, anybody's, the hardware has had no room for; 0 when it does not say.
uint64_t ss_interface_overruns(const ss_interface *interface);

// An AF_PACKET socket that only sends, by the interface, or -1.
int ss_interface_socket(const ss_interface *interface, int type, GError **error);

// A socket that sends whole IP datagrams by the interface, or -1.
int ss_interface_ip_socket(const ss_interface *interface, ss_family family, GError **error);

// Says that CAP_NET_RAW is missing, and returns false.
bool ss_fail_unprivileged(GError **error);
