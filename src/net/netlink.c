#include "netlink.h"

#include "smartscan/base/ranges.h"

#include <arpa/inet.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <string.h>

typedef union {
    struct nlmsghdr aligned;
    char bytes[32768];
} message_buffer;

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
    ss_route *route = result;
    uint16_t type = mnl_attr_get_type(attribute);
    if (type == RTA_OIF) {
        route->interface_index = (int)mnl_attr_get_u32(attribute);
    } else if (type == RTA_PREFSRC) {
        route->source = ntohl(mnl_attr_get_u32(attribute));
    } else if (type == RTA_GATEWAY) {
        route->gateway = ntohl(mnl_attr_get_u32(attribute));
    } else if (type == RTA_VIA) {
        route->foreign_gateway = true;
    }
    return MNL_CB_OK;
}

static int read_route(const struct nlmsghdr *answer, void *result) {
    const struct rtmsg *header = mnl_nlmsg_get_payload(answer);
    *(ss_route *)result = (ss_route){.local = header->rtm_type == RTN_LOCAL,
                                     .broadcast = header->rtm_type == RTN_BROADCAST};
    return mnl_attr_parse(answer, sizeof *header, read_route_attribute, result);
}

static bool ask_route(uint32_t destination, int interface_index, unsigned flags, ss_route *route) {
    message_buffer buffer;
    struct nlmsghdr *request = start_request(&buffer, RTM_GETROUTE);
    struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof *header);
    header->rtm_family = AF_INET;
    header->rtm_dst_len = 32;
    header->rtm_flags = flags;
    mnl_attr_put_u32(request, RTA_DST, htonl(destination));
    mnl_attr_put_u32(request, RTA_OIF, (uint32_t)interface_index);
    return exchange(&buffer, read_route, route);
}

bool ss_netlink_route(uint32_t destination, int interface_index, ss_route *route) {
    return ask_route(destination, interface_index, 0, route);
}

bool ss_netlink_has_route(uint32_t destination, int interface_index) {
    return ask_route(destination, interface_index, RTM_F_FIB_MATCH, &(ss_route){0});
}

static int read_destination(const struct nlattr *attribute, void *address) {
    if (mnl_attr_get_type(attribute) == RTA_DST) {
        *(uint32_t *)address = ntohl(mnl_attr_get_u32(attribute));
    }
    return MNL_CB_OK;
}

// A rule has its destination in the same places as a route.
static int read_borders(const struct nlmsghdr *answer, void *borders) {
    const struct rtmsg *header = mnl_nlmsg_get_payload(answer);
    uint32_t address = 0;
    int status = mnl_attr_parse(answer, sizeof *header, read_destination, &address);
    ss_range range = ss_range_of_prefix(address, header->rtm_dst_len);
    g_array_append_vals(borders, (uint64_t[]){range.first, range.last + UINT64_C(1)}, 2);
    return status;
}

static bool dump_borders(uint16_t type, GArray *borders) {
    for (;;) {
        message_buffer buffer;
        struct nlmsghdr *request = start_request(&buffer, type);
        request->nlmsg_flags |= NLM_F_DUMP;
        struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof *header);
        header->rtm_family = AF_INET;
        bool dumped = exchange(&buffer, read_borders, borders);
        // A kernel may be built without rules. EINTR says that the table changed meanwhile.
        if (dumped || errno != EINTR) {
            return dumped || errno == EOPNOTSUPP || errno == EAFNOSUPPORT;
        }
    }
}

static int compare_borders(const void *a, const void *b) {
    const uint64_t *left = a, *right = b;
    return (*left > *right) - (*left < *right);
}

GArray *ss_netlink_borders(void) {
    g_autoptr(GArray) borders = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_array_append_vals(borders, &(uint64_t){UINT64_C(1) << 32}, 1);
    if (!dump_borders(RTM_GETROUTE, borders) || !dump_borders(RTM_GETRULE, borders)) {
        return NULL;
    }
    g_array_sort(borders, compare_borders);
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

bool ss_netlink_neighbour(uint32_t address, int interface_index, ss_mac *mac) {
    message_buffer buffer;
    struct nlmsghdr *request = start_request(&buffer, RTM_GETNEIGH);
    struct ndmsg *header = mnl_nlmsg_put_extra_header(request, sizeof *header);
    header->ndm_family = AF_INET;
    header->ndm_ifindex = interface_index;
    mnl_attr_put_u32(request, NDA_DST, htonl(address));
    return exchange(&buffer, read_neighbour, mac);
}
