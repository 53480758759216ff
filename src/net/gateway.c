#include "gateway.h"

#include "clock.h"
#include "discovery.h"

#include <errno.h>
#include <poll.h>

enum { REQUEST_COUNT = 6, BUSY_PAUSE_US = 1000 };
static const int64_t REQUEST_GAP = 500 * SS_MILLISECOND;

// A request that the link refuses is like one lost on the way.
static bool send_request(const ss_egress *egress, const ss_frame *request, GError **error) {
    int64_t deadline = ss_clock_now() + REQUEST_GAP;
    while (egress->link->send(egress->link, request, 1).error == EAGAIN) {
        if (ss_clock_now() >= deadline) {
            return ss_fail(error, "nothing leaves by %s; check the interface and its tc rules",
                           egress->interface->name);
        }
        g_usleep(BUSY_PAUSE_US);
    }
    return true;
}

static void read_answer(void *context, const ss_captured *packet) {
    ss_hop *hop = context;
    ss_discovered neighbour;
    if (ss_discovery_read(packet, &neighbour) && neighbour.family == hop->family &&
        neighbour.address == hop->gateway) {
        hop->next_mac = neighbour.mac;
        hop->kind = SS_HOP_FIXED;
    }
}

static bool await_answer(ss_capture *capture, ss_hop *hop, GError **error) {
    int64_t deadline = ss_clock_now() + REQUEST_GAP;
    for (int64_t left = REQUEST_GAP; left > 0 && hop->kind == SS_HOP_UNASKED;
         left = deadline - ss_clock_now()) {
        struct pollfd watched = {ss_capture_fd(capture), POLLIN, 0};
        poll(&watched, 1, (int)(left / SS_MILLISECOND) + 1);
        if (!ss_capture_drain(capture, read_answer, hop, error)) {
            return false;
        }
    }
    return true;
}

bool ss_gateway_ask(const ss_egress *egress, ss_hop *hop, GError **error) {
    ss_frame request;
    ss_discovery_build_request(hop, hop->gateway, &request);
    for (int i = 0; i < REQUEST_COUNT; i++) {
        if (!send_request(egress, &request, error) || !await_answer(egress->capture, hop, error)) {
            return false;
        }
        if (hop->kind == SS_HOP_FIXED) {
            return true;
        }
    }
    hop->kind = SS_HOP_NOWHERE;
    char text[SS_IPV6_TEXT];
    ss_ip_format(text, hop->family, hop->gateway);
    return hop->optional ||
           ss_fail(error, "gateway %s does not answer %s on %s; give its MAC with -G", text,
                   hop->family == SS_V6 ? "neighbour discovery" : "ARP", egress->interface->name);
}
