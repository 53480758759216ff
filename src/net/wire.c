// Opens the wire's parts, and presents them as a transport.
#include "smartscan/net/wire.h"

#include "gateway.h"
#include "io_thread.h"
#include "privileges.h"

typedef struct {
    ss_transport transport;
    ss_wire_settings settings;
    ss_paths paths;
    ss_io_parts parts;
    ss_io_thread *io;
    ss_news news;
} wire;

static void submit_round(ss_transport *transport, ss_round *round) {
    round->state = SS_ROUND_QUEUED;
    round->lossy = false;
    ss_mailbox_submit(((wire *)transport)->parts.mailbox, round);
}

static bool poll_wire(ss_transport *transport, int timeout_ms, GError **error) {
    wire *self = (wire *)transport;
    bool alive = ss_mailbox_collect(self->parts.mailbox, timeout_ms, &self->news, error);
    ss_news_deliver(&self->news, self->parts.space, transport);
    return alive;
}

static void halt_wire(ss_transport *transport) {
    ss_mailbox_halt(((wire *)transport)->parts.mailbox);
}

static void scale_rate(ss_transport *transport, double factor) {
    ss_mailbox_scale_rate(((wire *)transport)->parts.mailbox, factor);
}

static void close_wire(ss_transport *transport) {
    wire *self = (wire *)transport;
    g_clear_pointer(&self->io, ss_io_thread_stop);
    g_clear_pointer(&self->parts.mailbox, ss_mailbox_free);
    for (guint i = 0; self->parts.egresses && i < self->paths.interfaces->len; i++) {
        ss_egress *egress = &self->parts.egresses[i];
        g_clear_pointer(&egress->capture, ss_capture_close);
        if (egress->link) {
            egress->link->close(egress->link);
        }
    }
    g_free(self->parts.egresses);
    ss_paths_clear(&self->paths);
    ss_wire_settings_clear(&self->settings);
    ss_news_clear(&self->news);
    g_free(transport->traffic.port_packets);
    g_free(self);
}

static const ss_hop *main_hop(const wire *self) {
    return &g_array_index(self->paths.hops, ss_hop, self->paths.main_hop);
}

static bool open_link(const wire *self, ss_egress *egress, GError **error) {
    const ss_interface *interface = egress->interface;
    size_t longest = ss_packet_longest_frame(&self->settings.format);
    if (longest - ETH_HLEN > interface->mtu) {
        return ss_fail(error,
                       "a probe of %zu bytes is over the MTU of %s, %zu; shorten --probe-args",
                       longest - ETH_HLEN, interface->name, interface->mtu);
    }
    bool is_main = egress == &self->parts.egresses[main_hop(self)->egress];
    const ss_link_kind *kind = is_main || interface->ethernet ? self->settings.link_kind : NULL;
    egress->link = ss_link_open(kind, interface, longest, self->parts.rate, error);
    return egress->link != NULL;
}

static bool open_capture(const wire *self, ss_egress *egress, GError **error) {
    const ss_io_parts *parts = &self->parts;
    g_autofree char *replies = ss_packet_capture_filter(parts->format);
    g_autofree char *with_arp = g_strdup_printf("(%s) or arp[6:2] == 2", replies);
    uint64_t packets = parts->space->pair_count * parts->format->jar.copies;
    ss_capture_options options = {
        .filter = egress->interface->ethernet ? with_arp : replies,
        .snap_length = parts->format->families[SS_V4].module->snap_length,
        // Room for a second in which every probe is answered.
        .backlog = MIN(packets, parts->rate ? parts->rate : UINT64_MAX),
        .promiscuous = self->settings.has_source_mac,
    };
    egress->capture = ss_capture_open(egress->interface, &options, error);
    egress->overruns_at_start = ss_interface_overruns(egress->interface);
    return egress->capture != NULL;
}

typedef struct {
    const wire *wire;
    ss_egress *egress;
    GThread *thread;
} opening;

// Returns the failure, if any.
static void *open_egress(void *data) {
    const opening *task = data;
    GError *failure = NULL;
    if (open_link(task->wire, task->egress, &failure)) {
        open_capture(task->wire, task->egress, &failure);
    }
    return failure;
}

// Side by side, since the kernel sleeps some 10 ms over each capture's ring, and a scan of one's
// own subnet has two: the cable and loopback. A pool's threads would linger.
static bool open_egresses(wire *self, GError **error) {
    guint count = self->paths.interfaces->len;
    self->parts.egresses = g_new0(ss_egress, count);
    g_autofree opening *tasks = g_new(opening, count);
    for (guint i = 0; i < count; i++) {
        self->parts.egresses[i].interface = &g_array_index(self->paths.interfaces, ss_interface, i);
        tasks[i] = (opening){self, .egress = &self->parts.egresses[i]};
        tasks[i].thread = i ? g_thread_new("open", open_egress, &tasks[i]) : NULL;
    }
    bool opened = true;
    for (guint i = 0; i < count; i++) {
        GError *failure = i ? g_thread_join(tasks[i].thread) : open_egress(&tasks[i]);
        if (failure) {
            g_propagate_error(opened ? error : NULL, failure);
            opened = false;
        }
    }
    return opened;
}

static void note_sources(wire *self) {
    for (guint i = 0; i < self->paths.hops->len; i++) {
        const ss_hop *hop = &g_array_index(self->paths.hops, ss_hop, i);
        if (hop->source) {
            g_array_append_val(self->settings.format.families[hop->family].hop_sources,
                               hop->source);
        }
    }
}

static bool ask_gateways(wire *self, GError **error) {
    for (guint i = 0; i < self->paths.hops->len; i++) {
        ss_hop *hop = &g_array_index(self->paths.hops, ss_hop, i);
        if (hop->kind == SS_HOP_UNASKED &&
            !ss_gateway_ask(&self->parts.egresses[hop->egress], hop, error)) {
            return false;
        }
    }
    return true;
}

static bool start_io(wire *self, GError **error) {
    self->parts.mailbox = ss_mailbox_new(error);
    self->io = self->parts.mailbox ? ss_io_thread_start(&self->parts, error) : NULL;
    return self->io != NULL;
}

// No stranger's bytes are read until the privileges are gone.
static bool start(wire *self, const ss_wire_options *options, GError **error) {
    if (!ss_wire_settings_parse(options, self->parts.space, &self->settings, error) ||
        !ss_paths_find(self->parts.space, &self->settings, &self->paths, error)) {
        return false;
    }
    note_sources(self);
    return open_egresses(self, error) && (options->keep_privileges || ss_privileges_drop(error)) &&
           ask_gateways(self, error) && start_io(self, error);
}

static void describe(const wire *self, ss_wire_facts *facts) {
    const ss_hop *hop = main_hop(self);
    const ss_packet_format *format = &self->settings.format;
    const GArray *given = format->families[hop->family].given_sources;
    *facts = (ss_wire_facts){
        .is_ipv6 = hop->family == SS_V6,
        .source_port_first = format->jar.first_port,
        .source_port_last = (uint16_t)(format->jar.first_port + format->jar.port_count - 1),
    };
    const ss_ipv6 *sources = given->len ? (const ss_ipv6 *)given->data : &hop->source;
    if (facts->is_ipv6) {
        facts->source6 = sources[0];
        facts->gateway6 = hop->gateway;
    } else {
        facts->source_count = MAX(given->len, 1);
        for (unsigned i = 0; i < facts->source_count; i++) {
            facts->sources[i] = (uint32_t)sources[i];
        }
        facts->source_address = facts->sources[0];
        facts->gateway_address = (uint32_t)hop->gateway;
    }
    g_strlcpy(facts->interface, self->parts.egresses[hop->egress].interface->name,
              sizeof facts->interface);
    ss_mac_format(facts->source_mac, hop->source_mac);
    ss_mac_format(facts->gateway_mac, hop->next_mac);
}

ss_transport *ss_wire_open(const ss_wire_options *options, const ss_space *space,
                           ss_wire_facts *facts, GError **error) {
    wire *self = g_new0(wire, 1);
    self->transport = (ss_transport){
        .submit = submit_round,
        .poll = poll_wire,
        .halt = halt_wire,
        .close = close_wire,
        .scale_rate = scale_rate,
        .traffic.port_packets = g_new0(uint64_t, space->port_count),
        .cooldown_us = options->cooldown_us,
    };
    self->parts = (ss_io_parts){
        .space = space,
        .paths = &self->paths,
        .format = &self->settings.format,
        .rate = ss_wire_rate(options, space),
        // Bounded so that adding it to a time cannot overflow.
        .cooldown = MIN(options->cooldown_us, SS_NEVER / 2 / SS_MICROSECOND) * SS_MICROSECOND,
        .batch = options->batch,
        .send_tries = options->send_tries,
        .failures_to_end = options->failures_to_end,
    };
    self->news = ss_news_make();
    if (!start(self, options, error)) {
        close_wire(&self->transport);
        return NULL;
    }
    self->transport.link = self->parts.egresses[main_hop(self)->egress].link->name;
    describe(self, facts);
    return &self->transport;
}
