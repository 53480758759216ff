#include "netlink.h"

#include <arpa/inet.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <string.h>

typedef union {
    struct nlmsghdr aligned;
    char bytes[32768];
} message_buffer;

static uint8_t socket_family(ss_family family) {
    return family == SS_V6 ? AF_INET6 : AF_INET;
}

static ss_ipv6 get_address(const struct nlattr *attribute) {
    return mnl_attr_get_payload_len(attribute) == sizeof(ss_ipv6)
               ? ss_ipv6_load(mnl_attr_get_payload(attribute))
               : ntohl(mnl_attr_get_u32(attribute));
}

static void put_address(struct nlmsghdr *request, uint16_t type, ss_family family,
                        ss_ipv6 address) {
    uint8_t bytes[sizeof address];
    ss_ipv6_store(bytes, address);
    size_t size = family == SS_V6 ? sizeof bytes : sizeof(uint32_t);
    mnl_attr_put(request, type, size, bytes + sizeof bytes - size);
}

static struct nlmsghdr *start_request(message_buffer *buffer, uint16_t type) {
    *buffer = (message_buffer){.bytes = {0}}; // libmnl leaves padding as it finds it
    struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
    request->nlmsg_type = type;
    request->nlmsg_flags = NLM_F_REQUEST;
    return request;
}

// A dump goes on until its end marker, which may lie anywhere in a buffer.
static bool exchange(message_buffer *buffer, mnl_cb_t read_answer, void *result) {
    struct mnl_socket *kernel = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
    if (!kernel) {
        return false;
    }
    bool dump = buffer->aligned.nlmsg_flags & NLM_F_DUMP;
    int status =
        mnl_socket_sendto(kernel, buffer, buffer->aligned.nlmsg_len) > 0 ? MNL_CB_OK : MNL_CB_ERROR;
    for (bool more = true; more && status == MNL_CB_OK; more = dump) {
        ssize_t size = mnl_socket_recvfrom(kernel, buffer, sizeof *buffer);
        status =
            size > 0 ? mnl_cb_run(buffer, (size_t)size, 0, 0, read_answer, result) : MNL_CB_ERROR;
    }
    int cause = errno;
    mnl_socket_close(kernel);
    errno = cause;
    return status != MNL_CB_ERROR;
}

static int read_route_attribute(const struct nlattr *attribute, void *result) {
    ss_kernel_route *route = result;
    uint16_t type = mnl_attr_get_type(attribute);
    if (type == RTA_OIF) {
        route->interface_index = (int)mnl_attr_get_u32(attribute);
    } else if (type == RTA_PREFSRC) {
        route->source = get_address(attribute);
    } else if (type == RTA_GATEWAY) {
        route->gateway = get_address(attribute);
    } else if (type == RTA_VIA) {
        route->foreign_gateway = true;
    }
    return MNL_CB_OK;
}

static int read_route(const struct nlmsghdr *answer, void *result) {
    const struct rtmsg *header = mnl_nlmsg_get_payload(answer);
    *(ss_kernel_route *)result = (ss_kernel_route){
        .local = header->rtm_type == RTN_LOCAL || header->rtm_type == RTN_ANYCAST,
        .broadcast = header->rtm_type == RTN_BROADCAST || header->rtm_type == RTN_MULTICAST};
    return mnl_attr_parse(answer, sizeof *header, read_route_attribute, result);
}

static bool ask_route(ss_family family, ss_ipv6 destination, int interface_index, unsigned flags,
                      ss_kernel_route *route) {
    message_buffer buffer;
    struct nlmsghdr *request = start_request(&buffer, RTM_GETROUTE);
    struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof *header);
    header->rtm_family = socket_family(family);
    header->rtm_dst_len = family == SS_V6 ? 128 : 32;
    header->rtm_flags = flags;
    put_address(request, RTA_DST, family, destination);
    mnl_attr_put_u32(request, RTA_OIF, (uint32_t)interface_index);
    return exchange(&buffer, read_route, route);
}

bool ss_netlink_route(ss_family family, ss_ipv6 destination, int interface_index,
                      ss_kernel_route *route) {
    return ask_route(family, destination, interface_index, 0, route);
}

bool ss_netlink_has_route(ss_family family, ss_ipv6 destination, int interface_index) {
    return ask_route(family, destination, interface_index, RTM_F_FIB_MATCH, &(ss_kernel_route){0});
}

static int read_destination(const struct nlattr *attribute, void *address) {
    if (mnl_attr_get_type(attribute) == RTA_DST) {
        *(ss_ipv6 *)address = get_address(attribute);
    }
    return MNL_CB_OK;
}

static void add_borders(GArray *borders, ss_ipv6 address, unsigned length) {
    ss_range6 range = ss_range6_of_prefix(address, length);
    g_array_append_vals(borders, (ss_ipv6[]){range.first - 1, range.last}, 2);
}

// A rule has its destination in the same places as a route.
static int read_borders(const struct nlmsghdr *answer, void *borders) {
    const struct rtmsg *header = mnl_nlmsg_get_payload(answer);
    ss_ipv6 address = 0;
    int status = mnl_attr_parse(answer, sizeof *header, read_destination, &address);
    add_borders(borders, address, header->rtm_dst_len + (header->rtm_family == AF_INET ? 96U : 0));
    return status;
}

static bool dump_borders(ss_family family, uint16_t type, GArray *borders) {
    for (;;) {
        message_buffer buffer;
        struct nlmsghdr *request = start_request(&buffer, type);
        request->nlmsg_flags |= NLM_F_DUMP;
        struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof *header);
        header->rtm_family = socket_family(family);
        bool dumped = exchange(&buffer, read_borders, borders);
        // A kernel may be built without rules. EINTR says that the table changed meanwhile.
        if (dumped || errno != EINTR) {
            return dumped || errno == EOPNOTSUPP || errno == EAFNOSUPPORT;
        }
    }
}

GArray *ss_netlink_borders(ss_family family) {
    g_autoptr(GArray) borders = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    add_borders(borders, 0, 0);
    // Within one IPv6 route, the source address still depends on these (RFC 6724, section 2.1).
    static const unsigned KINDS[][2] = {{0x2000, 3}, {0x2001, 32}, {0x2002, 16}, {0xfc00, 7}};
    for (size_t i = 0; family == SS_V6 && i < G_N_ELEMENTS(KINDS); i++) {
        add_borders(borders, (ss_ipv6)KINDS[i][0] << 112, KINDS[i][1]);
    }
    if (!dump_borders(family, RTM_GETROUTE, borders) ||
        !dump_borders(family, RTM_GETRULE, borders)) {
        return NULL;
    }
    g_array_sort(borders, ss_ipv6_compare);
    return g_steal_pointer(&borders);
}

// Stops at the MAC, which the kernel includes only while the entry is usable.
static int read_neighbour_attribute(const struct nlattr *attribute, void *mac) {
    if (mnl_attr_get_type(attribute) != NDA_LLADDR ||
        mnl_attr_get_payload_len(attribute) != sizeof(ss_mac)) {
        return MNL_CB_OK;
    }
    memcpy(mac, mnl_attr_get_payload(attribute), sizeof(ss_mac));
    return MNL_CB_STOP;
}

static int read_neighbour(const struct nlmsghdr *answer, void *mac) {
    int status = mnl_attr_parse(answer, sizeof(struct ndmsg), read_neighbour_attribute, mac);
    return status == MNL_CB_STOP ? MNL_CB_OK : MNL_CB_ERROR;
}

bool ss_netlink_neighbour(ss_family family, ss_ipv6 address, int interface_index, ss_mac *mac) {
    message_buffer buffer;
    struct nlmsghdr *request = start_request(&buffer, RTM_GETNEIGH);
    struct ndmsg *header = mnl_nlmsg_put_extra_header(request, sizeof *header);
    header->ndm_family = socket_family(family);
    header->ndm_ifindex = interface_index;
    put_address(request, NDA_DST, family, address);
    return exchange(&buffer, read_neighbour, mac);
}
