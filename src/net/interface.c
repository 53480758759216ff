#include "interface.h"

#include "smartscan/base/error.h"

#include <arpa/inet.h>
#include <errno.h>
#include <net/if_arp.h>
#include <netpacket/packet.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool ask(int any_socket, unsigned long question, const char *name, struct ifreq *answer) {
    *answer = (struct ifreq){0};
    return g_strlcpy(answer->ifr_name, name, IF_NAMESIZE) < IF_NAMESIZE &&
           ioctl(any_socket, question, answer) == 0;
}

static bool describe(int any_socket, const char *name, ss_interface *interface, GError **error) {
    struct ifreq index, hardware, flags, mtu;
    if (!ask(any_socket, SIOCGIFINDEX, name, &index) ||
        !ask(any_socket, SIOCGIFFLAGS, name, &flags) || !ask(any_socket, SIOCGIFMTU, name, &mtu) ||
        !ask(any_socket, SIOCGIFHWADDR, name, &hardware)) {
        g_autofree char *shown = ss_printable(name);
        return ss_fail(error, "there is no interface '%s'; give -i one that `ip link` lists",
                       shown);
    }
    g_strlcpy(interface->name, name, sizeof interface->name);
    interface->index = index.ifr_ifindex;
    interface->ethernet = hardware.ifr_hwaddr.sa_family == ARPHRD_ETHER;
    interface->loopback = flags.ifr_flags & IFF_LOOPBACK;
    interface->point_to_point = flags.ifr_flags & IFF_POINTOPOINT;
    interface->uses_arp = !(flags.ifr_flags & IFF_NOARP);
    interface->mtu = (size_t)mtu.ifr_mtu;
    memcpy(interface->mac.bytes, hardware.ifr_hwaddr.sa_data, sizeof interface->mac.bytes);
    return true;
}

bool ss_interface_find(const char *name, ss_interface *interface, GError **error) {
    int any_socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (any_socket < 0) {
        return ss_fail_errno(error, "cannot look up interfaces");
    }
    bool found = describe(any_socket, name, interface, error) &&
                 ss_interface_check(interface, any_socket, error);
    close(any_socket);
    return found;
}

bool ss_interface_check(const ss_interface *interface, int any_socket, GError **error) {
    struct ifreq answer;
    if (!ask(any_socket, SIOCGIFFLAGS, interface->name, &answer)) {
        return ss_fail(error, "interface %s is gone; restore it, or name another with -i",
                       interface->name);
    }
    if (!(answer.ifr_flags & IFF_RUNNING)) {
        return ss_fail(error, "interface %s %s; bring it up, or name another with -i",
                       interface->name, answer.ifr_flags & IFF_UP ? "has no carrier" : "is down");
    }
    return true;
}

static uint64_t read_statistic(const ss_interface *interface, const char *name) {
    g_autofree char *path =
        g_strdup_printf("/sys/class/net/%s/statistics/%s", interface->name, name);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoull(text, NULL, 10) : 0;
}

// The counters behind libpcap's ps_ifdrop, which it reads only in promiscuous mode.
uint64_t ss_interface_overruns(const ss_interface *interface) {
    return read_statistic(interface, "rx_missed_errors") +
           read_statistic(interface, "rx_fifo_errors");
}

static int fail_socket(int fd, const ss_interface *interface, GError **error) {
    if (errno == EPERM) {
        ss_fail_unprivileged(error);
    } else {
        ss_fail_errno(error, "cannot open a raw socket on %s", interface->name);
    }
    if (fd >= 0) {
        close(fd);
    }
    return -1;
}

int ss_interface_socket(const ss_interface *interface, int type, GError **error) {
    int fd = socket(AF_PACKET, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_ll address = {.sll_family = AF_PACKET, .sll_ifindex = interface->index};
    if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0) {
        return fd;
    }
    return fail_socket(fd, interface, error);
}

int ss_interface_ip_socket(const ss_interface *interface, ss_family family, GError **error) {
    bool ipv6 = family == SS_V6;
    int fd =
        socket(ipv6 ? AF_INET6 : AF_INET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, IPPROTO_RAW);
    // Without IP_RECVERR, a datagram that a full queue drops would count as sent.
    if (fd >= 0 &&
        setsockopt(fd, ipv6 ? SOL_IPV6 : SOL_IP, ipv6 ? IPV6_RECVERR : IP_RECVERR, &(int){1},
                   sizeof(int)) == 0 &&
        (interface->loopback || setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, interface->name,
                                           sizeof interface->name) == 0)) {
        return fd;
    }
    return fail_socket(fd, interface, error);
}

bool ss_fail_unprivileged(GError **error) {
    return ss_fail(error, "sending probes needs CAP_NET_RAW; run as root, or grant it with "
                          "`setcap cap_net_raw=ep` on this program");
}
