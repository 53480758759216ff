#include "link.h"
#include "pacer.h"

#include <arpa/inet.h>
#include <errno.h>
#include <net/ethernet.h>
#include <netpacket/packet.h>
#include <unistd.h>

typedef struct {
    ss_link link;
    int fd;
    struct sockaddr_ll destination;
    struct iovec parts[SS_BATCH_LIMIT];
    struct mmsghdr messages[SS_BATCH_LIMIT];
} packet_link;

// A short count hides its errno, which the call for the remaining frames then meets.
static ss_send_result send_frames(ss_link *link, const ss_frame *frames, size_t count,
                                  size_t frame_size) {
    packet_link *self = (packet_link *)link;
    for (size_t i = 0; i < count; i++) {
        self->parts[i] = (struct iovec){(void *)frames[i].bytes, frame_size};
    }
    int sent = sendmmsg(self->fd, self->messages, (unsigned)count, 0);
    return sent < 0 ? (ss_send_result){.error = errno} : (ss_send_result){.taken = (size_t)sent};
}

static void close_link(ss_link *link) {
    close(((packet_link *)link)->fd);
    g_free(link);
}

ss_link *ss_sendmmsg_open(const ss_interface *interface, GError **error) {
    int fd = ss_interface_socket(interface, SOCK_RAW, 0, error);
    if (fd < 0) {
        return NULL;
    }
    packet_link *self = g_new0(packet_link, 1);
    self->link = (ss_link){.send = send_frames, .close = close_link};
    self->fd = fd;
    // Naming the protocol lets tc's IP filters match.
    self->destination = (struct sockaddr_ll){
        .sll_family = AF_PACKET,
        .sll_protocol = htons(ETH_P_IP),
        .sll_ifindex = interface->index,
    };
    for (size_t i = 0; i < SS_BATCH_LIMIT; i++) {
        self->messages[i].msg_hdr = (struct msghdr){
            .msg_name = &self->destination,
            .msg_namelen = sizeof self->destination,
            .msg_iov = &self->parts[i],
            .msg_iovlen = 1,
        };
    }
    return &self->link;
}
