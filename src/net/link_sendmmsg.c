#include "bytes.h"
#include "link.h"
#include "pacer.h"

#include <errno.h>
#include <netpacket/packet.h>
#include <string.h>
#include <unistd.h>

typedef union {
    struct sockaddr_ll link;
    struct sockaddr_in ip;
    struct sockaddr_in6 ip6;
} destination;

typedef struct {
    ss_link link;
    int fd;
    int fd6;        // where the socket is a raw IP one and the kernel has IPv6; otherwise -1
    size_t skipped; // the Ethernet header, where there is no use for it
    bool routed;    // the socket is a raw IP one
    destination destinations[SS_BATCH_LIMIT];
    struct iovec parts[SS_BATCH_LIMIT];
    struct mmsghdr messages[SS_BATCH_LIMIT];
} packet_link;

static bool is_ipv6(const ss_frame *frame) {
    return ss_get16(frame->bytes + offsetof(struct ether_header, ether_type)) == ETH_P_IPV6;
}

static void address_datagram(const ss_frame *frame, destination *to) {
    const uint8_t *ip = frame->bytes + ETH_HLEN;
    if (is_ipv6(frame)) {
        to->ip6 = (struct sockaddr_in6){.sin6_family = AF_INET6};
        memcpy(&to->ip6.sin6_addr, ip + SS_IP6_AT_DESTINATION, sizeof to->ip6.sin6_addr);
    } else {
        to->ip = (struct sockaddr_in){.sin_family = AF_INET};
        memcpy(&to->ip.sin_addr, ip + SS_IP4_AT_DESTINATION, sizeof to->ip.sin_addr);
    }
}

// A short count hides its errno, which the call for the remaining frames then meets.
static ss_send_result send_frames(ss_link *link, const ss_frame *frames, size_t count) {
    packet_link *self = (packet_link *)link;
    for (size_t i = 0; i < count; i++) {
        if (self->routed && is_ipv6(&frames[i]) != is_ipv6(frames)) {
            count = i; // each family has its own socket
            break;
        }
        const uint8_t *bytes = frames[i].bytes;
        self->parts[i] =
            (struct iovec){(void *)(bytes + self->skipped), frames[i].size - self->skipped};
        destination *to = &self->destinations[i];
        if (self->routed) {
            address_datagram(&frames[i], to);
        } else { // naming the protocol lets tc's filters match
            memcpy(&to->link.sll_protocol, bytes + offsetof(struct ether_header, ether_type),
                   sizeof to->link.sll_protocol);
        }
    }
    int fd = self->routed && is_ipv6(frames) ? self->fd6 : self->fd;
    int sent = sendmmsg(fd, self->messages, (unsigned)count, 0);
    return sent < 0 ? (ss_send_result){.error = errno} : (ss_send_result){.taken = (size_t)sent};
}

static void close_link(ss_link *link) {
    const packet_link *self = (packet_link *)link;
    close(self->fd);
    if (self->fd6 >= 0) {
        close(self->fd6);
    }
    g_free(link);
}

// Off Ethernet, a tunnel takes bare datagrams. Anything else needs the kernel to find the next
// hop, and loopback discards datagrams that were not routed.
ss_link *ss_sendmmsg_open(const ss_interface *interface, size_t longest_frame G_GNUC_UNUSED,
                          GError **error) {
    bool routed = !interface->ethernet && !interface->point_to_point;
    int type = interface->ethernet ? SOCK_RAW : SOCK_DGRAM;
    int fd = routed ? ss_interface_ip_socket(interface, SS_V4, error)
                    : ss_interface_socket(interface, type, error);
    if (fd < 0) {
        return NULL;
    }
    packet_link *self = g_new0(packet_link, 1);
    self->link = (ss_link){.send = send_frames, .close = close_link};
    self->fd = fd;
    self->fd6 = routed ? ss_interface_ip_socket(interface, SS_V6, NULL) : -1;
    self->skipped = interface->ethernet ? 0 : ETH_HLEN;
    self->routed = routed;
    for (size_t i = 0; i < SS_BATCH_LIMIT; i++) {
        self->destinations[i].link = (struct sockaddr_ll){
            .sll_family = AF_PACKET,
            .sll_ifindex = interface->index,
        };
        self->messages[i].msg_hdr = (struct msghdr){
            .msg_name = &self->destinations[i],
            .msg_namelen = sizeof(destination),
            .msg_iov = &self->parts[i],
            .msg_iovlen = 1,
        };
    }
    return &self->link;
}
