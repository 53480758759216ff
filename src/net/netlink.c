#include "netlink.h"

#include <arpa/inet.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <string.h>

typedef union {
    struct nlmsghdr aligned;
    char bytes[8192];
} message_buffer;

static struct nlmsghdr *start_request(message_buffer *buffer, uint16_t type) {
    *buffer = (message_buffer){.bytes = {0}}; // libmnl leaves padding as it finds it
    struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
    request->nlmsg_type = type;
    request->nlmsg_flags = NLM_F_REQUEST;
    return request;
}

// Each request names one entry, so the answer is one message however large the tables are.
static bool exchange(message_buffer *buffer, mnl_cb_t read_answer, void *result) {
    struct mnl_socket *kernel = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
    if (!kernel) {
        return false;
    }
    ssize_t size = mnl_socket_sendto(kernel, buffer, buffer->aligned.nlmsg_len);
    if (size > 0) {
        size = mnl_socket_recvfrom(kernel, buffer, sizeof *buffer);
    }
    bool answered =
        size > 0 && mnl_cb_run(buffer, (size_t)size, 0, 0, read_answer, result) != MNL_CB_ERROR;
    int cause = errno;
    mnl_socket_close(kernel);
    errno = cause;
    return answered;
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
    }
    return MNL_CB_OK;
}

static int read_route(const struct nlmsghdr *answer, void *result) {
    const struct rtmsg *header = mnl_nlmsg_get_payload(answer);
    *(ss_route *)result = (ss_route){.local = header->rtm_type == RTN_LOCAL};
    return mnl_attr_parse(answer, sizeof *header, read_route_attribute, result);
}

bool ss_netlink_route(uint32_t destination, int interface_index, ss_route *route) {
    message_buffer buffer;
    struct nlmsghdr *request = start_request(&buffer, RTM_GETROUTE);
    struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof *header);
    header->rtm_family = AF_INET;
    header->rtm_dst_len = 32;
    mnl_attr_put_u32(request, RTA_DST, htonl(destination));
    mnl_attr_put_u32(request, RTA_OIF, (uint32_t)interface_index);
    return exchange(&buffer, read_route, route);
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
