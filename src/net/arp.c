#include "arp.h"

#include "bytes.h"
#include "clock.h"
#include "smartscan/base/address.h"

#include <netinet/if_ether.h>
#include <poll.h>
#include <unistd.h>

enum { REQUEST_COUNT = 6 };
static const int64_t REQUEST_GAP = 500 * SS_MILLISECOND;

void ss_arp_build_request(const ss_hop *hop, uint32_t address, ss_frame *frame) {
    struct ether_header header = {.ether_type = htons(ETH_P_ARP)};
    memset(header.ether_dhost, 0xff, ETH_ALEN);
    memcpy(header.ether_shost, hop->own_mac.bytes, ETH_ALEN);
    struct ether_arp request = {
        .ea_hdr = {htons(ARPHRD_ETHER), htons(ETH_P_IP), ETH_ALEN, sizeof address,
                   htons(ARPOP_REQUEST)},
    };
    memcpy(request.arp_sha, hop->own_mac.bytes, ETH_ALEN);
    ss_put32(request.arp_spa, hop->source);
    ss_put32(request.arp_tpa, address);
    memcpy(frame->bytes, &header, sizeof header);
    memcpy(frame->bytes + sizeof header, &request, sizeof request);
    frame->size = sizeof header + sizeof request;
    frame->egress = hop->egress;
}

bool ss_arp_read_reply(const uint8_t *bytes, size_t size, uint32_t *address, ss_mac *mac) {
    struct ether_arp reply;
    if (size < sizeof reply) {
        return false;
    }
    memcpy(&reply, bytes, sizeof reply);
    *address = ss_get32(reply.arp_spa);
    memcpy(mac->bytes, reply.arp_sha, ETH_ALEN);
    return reply.arp_op == htons(ARPOP_REPLY) && reply.arp_pro == htons(ETH_P_IP) &&
           reply.arp_hln == ETH_ALEN;
}

static bool await_reply(int fd, ss_hop *hop) {
    int64_t deadline = ss_clock_now() + REQUEST_GAP;
    for (int64_t left = REQUEST_GAP; left > 0; left = deadline - ss_clock_now()) {
        uint8_t frame[ETH_HLEN + sizeof(struct ether_arp)];
        uint32_t sender = 0;
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)(left / SS_MILLISECOND) + 1) > 0 &&
            recv(fd, frame, sizeof frame, 0) == sizeof frame &&
            ss_arp_read_reply(frame + ETH_HLEN, sizeof frame - ETH_HLEN, &sender, &hop->next_mac) &&
            sender == hop->gateway) {
            return true;
        }
    }
    return false;
}

bool ss_arp_resolve(const ss_interface *interface, ss_hop *hop, GError **error) {
    int fd = ss_interface_socket(interface, SOCK_RAW, ETH_P_ARP, error);
    if (fd < 0) {
        return false;
    }
    ss_frame request;
    ss_arp_build_request(hop, hop->gateway, &request);
    bool answered = false;
    for (int i = 0; i < REQUEST_COUNT && !answered; i++) {
        send(fd, request.bytes, request.size, 0); // one that fails to leave is like one lost
        answered = await_reply(fd, hop);
    }
    close(fd);
    char text[SS_ADDRESS_TEXT];
    ss_address_format(text, hop->gateway);
    return answered || ss_fail(error, "gateway %s does not answer ARP on %s; give its MAC with -G",
                               text, interface->name);
}
