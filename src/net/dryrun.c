// The transport that prints packets instead of sending them.
#include "bytes.h"
#include "news.h"
#include "settings.h"
#include "smartscan/base/error.h"
#include "text.h"

// A poll ends after this many batches, so that the caller can notice a signal in a large round.
enum { BATCH_SIZE = 1024, BATCHES_PER_POLL = 64 };
enum { LONGEST_DESCRIPTION = 512 };

typedef struct {
    ss_transport transport;
    const ss_space *space;
    ss_wire_settings settings;
    FILE *out;
    GQueue rounds;
    ss_order *order; // walks the first round
    bool halted;
} dryrun;

static void submit_round(ss_transport *transport, ss_round *round) {
    round->state = SS_ROUND_QUEUED;
    round->lossy = false;
    g_queue_push_tail(&((dryrun *)transport)->rounds, round);
}

static void end_first_round(dryrun *self, ss_round_state state) {
    ss_round *round = g_queue_pop_head(&self->rounds);
    round->state = state;
    g_clear_pointer(&self->order, ss_order_free);
}

// As ZMap's dry run does. `ending` has the Ethernet header's line, which never changes.
static void print_frame(const dryrun *self, const ss_frame *frame, const char *ending) {
    const uint8_t *ip = frame->bytes + ETH_HLEN;
    ss_datagram datagram = {0};
    ss_ip_read(ip, frame->size - (size_t)ETH_HLEN, &datagram);
    bool ipv6 = datagram.family == SS_V6;
    char text[LONGEST_DESCRIPTION];
    char *out =
        self->settings.format.families[datagram.family].module->describe(text, datagram.segment);
    out = stpcpy(out, ipv6 ? " }\nip6 { saddr: " : " }\nip { saddr: ");
    out = stpcpy(ss_ip_format(out, datagram.family, datagram.source), " | daddr: ");
    out = ss_ip_format(out, datagram.family, datagram.destination);
    out = ipv6 ? ss_put_decimal(out, " | flow: ", datagram.mark)
               : ss_put_checksum(out, ss_get16(ip + SS_IP4_AT_CHECKSUM));
    fwrite(text, 1, (size_t)(stpcpy(out, ending) - text), self->out);
}

static char *describe_ending(const ss_hop *hop) {
    char source[SS_MAC_TEXT], destination[SS_MAC_TEXT];
    ss_mac_format(source, hop->source_mac);
    ss_mac_format(destination, hop->next_mac);
    return g_strdup_printf(" }\neth { shost: %s | dhost: %s }\n"
                           "------------------------------------------------------\n",
                           source, destination);
}

static bool print_probes(dryrun *self, const ss_probe *probes, size_t count, GError **error) {
    // Learning our own addresses would take a socket, so they print as zeros unless given.
    ss_hop hop = {.source_mac = self->settings.source_mac, .next_mac = self->settings.gateway_mac};
    const ss_packet_format *format = &self->settings.format;
    g_autofree char *ending = describe_ending(&hop);
    for (size_t i = 0; i < count; i++) {
        hop.family = ss_space_is_ipv6(self->space, probes[i].address) ? SS_V6 : SS_V4;
        for (unsigned copy = 0; copy < format->jar.copies; copy++) {
            ss_frame frame;
            ss_packet_build(format, &hop, probes[i], copy, &frame);
            print_frame(self, &frame, ending);
        }
    }
    return (fflush(self->out) == 0 && !ferror(self->out)) ||
           ss_fail_errno(error, "cannot print the dry run's packets");
}

static void count_probes(dryrun *self, const ss_probe *probes, size_t count) {
    unsigned copies = self->settings.format.jar.copies;
    if (copies == 1) {
        ss_deliver_sent(probes, count, self->space, &self->transport);
        return;
    }
    for (size_t i = 0; i < count * copies; i++) {
        ss_deliver_sent(&probes[i / copies], 1, self->space, &self->transport);
    }
}

static bool send_batch(dryrun *self, GError **error) {
    if (!self->order) {
        self->order = ss_order_new(g_queue_peek_head(&self->rounds), self->space);
    }
    ss_probe probes[BATCH_SIZE];
    size_t count = ss_order_next(self->order, probes, BATCH_SIZE);
    if (self->out && !print_probes(self, probes, count, error)) {
        return false;
    }
    if (count) {
        self->transport.traffic.last_send_us = g_get_monotonic_time();
        count_probes(self, probes, count);
    }
    if (count < BATCH_SIZE) {
        end_first_round(self, SS_ROUND_SETTLED);
    }
    return true;
}

static bool poll_dryrun(ss_transport *transport, int timeout_ms G_GNUC_UNUSED, GError **error) {
    dryrun *self = (dryrun *)transport;
    for (int i = 0; i < BATCHES_PER_POLL && self->rounds.length && !self->halted; i++) {
        if (!send_batch(self, error)) {
            return false;
        }
    }
    while (self->halted && self->rounds.length) {
        end_first_round(self, SS_ROUND_HALTED);
    }
    return true;
}

static void halt_dryrun(ss_transport *transport) {
    ((dryrun *)transport)->halted = true;
}

static void close_dryrun(ss_transport *transport) {
    dryrun *self = (dryrun *)transport;
    g_clear_pointer(&self->order, ss_order_free);
    g_queue_clear(&self->rounds);
    ss_wire_settings_clear(&self->settings);
    g_free(transport->traffic.port_packets);
    g_free(self);
}

ss_transport *ss_dryrun_open(const ss_wire_options *options, const ss_space *space, FILE *out,
                             GError **error) {
    dryrun *self = g_new0(dryrun, 1);
    self->transport = (ss_transport){
        .submit = submit_round,
        .poll = poll_dryrun,
        .halt = halt_dryrun,
        .close = close_dryrun,
        .traffic.port_packets = g_new0(uint64_t, space->port_count),
        .link = "dryrun",
        .instant = true,
    };
    self->space = space;
    self->out = out;
    if (!ss_wire_settings_parse(options, space, &self->settings, error)) {
        close_dryrun(&self->transport);
        return NULL;
    }
    return &self->transport;
}
