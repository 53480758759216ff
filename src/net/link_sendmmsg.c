#include "link.h"
#include "pacer.h"

#include <errno.h>
#include <netinet/ip.h>
#include <netpacket/packet.h>
#include <string.h>
#include <unistd.h>

typedef union {
    struct sockaddr_ll link;
    struct sockaddr_in ip;
} destination;

typedef struct {
    ss_link link;
    int fd;
    size_t skipped; // the Ethernet header, where there is no use for it
    bool routed;    // the socket is a raw IP one
    destination destinations[SS_BATCH_LIMIT];
    struct iovec parts[SS_BATCH_LIMIT];
    struct mmsghdr messages[SS_BATCH_LIMIT];
} packet_link;

// A short count hides its errno, which the call for the remaining frames then meets.
static ss_send_result send_frames(ss_link *link, const ss_frame *frames, size_t count) {
    packet_link *self = (packet_link *)link;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = frames[i].bytes;
        self->parts[i] =
            (struct iovec){(void *)(bytes + self->skipped), frames[i].size - self->skipped};
        destination *to = &self->destinations[i];
        if (self->routed) {
            memcpy(&to->ip.sin_addr, bytes + ETH_HLEN + offsetof(struct iphdr, daddr),
                   sizeof to->ip.sin_addr);
        } else { // naming the protocol lets tc's filters match
            memcpy(&to->link.sll_protocol, bytes + offsetof(struct ether_header, ether_type),
                   sizeof to->link.sll_protocol);
        }
    }
    int sent = sendmmsg(self->fd, self->messages, (unsigned)count, 0);
    return sent < 0 ? (ss_send_result){.error = errno} : (ss_send_result){.taken = (size_t)sent};
}

static void close_link(ss_link *link) {
    close(((packet_link *)link)->fd);
    g_free(link);
}

// Off Ethernet, a tunnel takes bare datagrams. Anything else needs the kernel to find the next
// hop, and loopback discards datagrams that were not routed.
ss_link *ss_sendmmsg_open(const ss_interface *interface, size_t longest_frame G_GNUC_UNUSED,
                          GError **error) {
    bool routed = !interface->ethernet && !interface->point_to_point;
    int type = interface->ethernet ? SOCK_RAW : SOCK_DGRAM;
    int fd = routed ? ss_interface_ip_socket(interface, error)
                    : ss_interface_socket(interface, type, 0, error);
    if (fd < 0) {
        return NULL;
    }
    packet_link *self = g_new0(packet_link, 1);
    self->link = (ss_link){.send = send_frames, .close = close_link};
    self->fd = fd;
    self->skipped = interface->ethernet ? 0 : ETH_HLEN;
    self->routed = routed;
    for (size_t i = 0; i < SS_BATCH_LIMIT; i++) {
        self->destinations[i].link = (struct sockaddr_ll){
            .sll_family = routed ? AF_INET : AF_PACKET,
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
