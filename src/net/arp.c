#include "arp.h"

#include "bytes.h"
#include "clock.h"
#include "smartscan/base/address.h"
#include "smartscan/base/error.h"

#include <netinet/if_ether.h>
#include <netpacket/packet.h>
#include <poll.h>
#include <unistd.h>

enum { REQUEST_COUNT = 6 };
static const int64_t REQUEST_GAP = 500 * SS_MILLISECOND;

// A request that fails to leave is like one that is lost: the next may do better.
static void send_request(int fd, const ss_interface *interface, uint32_t source, uint32_t gateway) {
    struct ether_arp request = {
        .ea_hdr = {htons(ARPHRD_ETHER), htons(ETH_P_IP), ETH_ALEN, sizeof source,
                   htons(ARPOP_REQUEST)},
    };
    memcpy(request.arp_sha, interface->mac.bytes, ETH_ALEN);
    ss_put32(request.arp_spa, source);
    ss_put32(request.arp_tpa, gateway);
    struct sockaddr_ll everyone = {
        .sll_family = AF_PACKET,
        .sll_protocol = htons(ETH_P_ARP),
        .sll_ifindex = interface->index,
        .sll_halen = ETH_ALEN,
    };
    memset(everyone.sll_addr, 0xff, ETH_ALEN);
    sendto(fd, &request, sizeof request, 0, (struct sockaddr *)&everyone, sizeof everyone);
}

static bool await_reply(int fd, uint32_t gateway, ss_mac *mac) {
    int64_t deadline = ss_clock_now() + REQUEST_GAP;
    for (int64_t left = REQUEST_GAP; left > 0; left = deadline - ss_clock_now()) {
        struct ether_arp reply;
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)(left / SS_MILLISECOND) + 1) > 0 &&
            recv(fd, &reply, sizeof reply, 0) == sizeof reply &&
            reply.arp_op == htons(ARPOP_REPLY) && ss_get32(reply.arp_spa) == gateway) {
            memcpy(mac->bytes, reply.arp_sha, ETH_ALEN);
            return true;
        }
    }
    return false;
}

bool ss_arp_resolve(const ss_interface *interface, uint32_t source, uint32_t gateway, ss_mac *mac,
                    GError **error) {
    int fd = ss_interface_socket(interface, SOCK_DGRAM, ETH_P_ARP, error);
    if (fd < 0) {
        return false;
    }
    bool answered = false;
    for (int i = 0; i < REQUEST_COUNT && !answered; i++) {
        send_request(fd, interface, source, gateway);
        answered = await_reply(fd, gateway, mac);
    }
    close(fd);
    char text[SS_ADDRESS_TEXT];
    ss_address_format(text, gateway);
    return answered || ss_fail(error, "gateway %s does not answer ARP on %s; give its MAC with -G",
                               text, interface->name);
}
