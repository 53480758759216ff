// Opens the wire's parts, and presents them as a transport.
#include "smartscan/net/wire.h"

#include "io_thread.h"
#include "path.h"
#include "settings.h"

typedef struct {
    ss_transport transport;
    ss_path path;
    ss_packet_format format;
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

static void close_wire(ss_transport *transport) {
    wire *self = (wire *)transport;
    g_clear_pointer(&self->io, ss_io_thread_stop);
    g_clear_pointer(&self->parts.mailbox, ss_mailbox_free);
    g_clear_pointer(&self->parts.capture, ss_capture_close);
    if (self->parts.link) {
        self->parts.link->close(self->parts.link);
    }
    ss_news_clear(&self->news);
    g_free(transport->traffic.port_packets);
    g_free(self);
}

static bool find_path(wire *self, const char *interface_name, const ss_wire_settings *settings,
                      GError **error) {
    // The middle target, since the ends of a range are the likeliest to be routed oddly.
    const ss_space *space = self->parts.space;
    uint32_t target = ss_space_address(space, space->address_count / 2);
    const ss_mac *gateway_mac = settings->has_gateway_mac ? &settings->gateway_mac : NULL;
    if (!ss_path_find(target, interface_name, gateway_mac, &self->path, error)) {
        return false;
    }
    self->format = ss_packet_format_make(settings->module, self->path.source_address,
                                         self->path.interface.mac, self->path.gateway_mac);
    return true;
}

static bool open_parts(wire *self, const ss_link_kind *link_kind, GError **error) {
    ss_io_parts *parts = &self->parts;
    parts->link = ss_link_open(link_kind, parts->interface, parts->rate, error);
    if (!parts->link) {
        return false;
    }
    // Room for a second in which every probe is answered.
    uint64_t backlog = MIN(parts->space->pair_count, parts->rate ? parts->rate : UINT64_MAX);
    g_autofree char *filter = ss_packet_capture_filter(parts->format);
    parts->capture = ss_capture_open(parts->interface, filter, backlog, error);
    if (!parts->capture) {
        return false;
    }
    parts->mailbox = ss_mailbox_new(error);
    if (!parts->mailbox) {
        return false;
    }
    self->io = ss_io_thread_start(parts, error);
    return self->io != NULL;
}

static void describe(const ss_path *path, ss_wire_facts *facts) {
    *facts = (ss_wire_facts){
        .source_address = path->source_address,
        .gateway_address = path->gateway_address,
        .source_port_first = SS_SOURCE_PORT_FIRST,
        .source_port_last = SS_SOURCE_PORT_LAST,
    };
    g_strlcpy(facts->interface, path->interface.name, sizeof facts->interface);
    ss_mac_format(facts->source_mac, path->interface.mac);
    ss_mac_format(facts->gateway_mac, path->gateway_mac);
}

ss_transport *ss_wire_open(const ss_wire_options *options, const ss_space *space,
                           ss_wire_facts *facts, GError **error) {
    ss_wire_settings settings;
    if (!ss_wire_settings_parse(options, &settings, error)) {
        return NULL;
    }
    wire *self = g_new0(wire, 1);
    self->transport = (ss_transport){
        .submit = submit_round,
        .poll = poll_wire,
        .halt = halt_wire,
        .close = close_wire,
        .traffic.port_packets = g_new0(uint64_t, space->port_count),
        .cooldown_us = options->cooldown_us,
    };
    self->parts = (ss_io_parts){
        .space = space,
        .interface = &self->path.interface,
        .format = &self->format,
        .rate = ss_wire_rate(options),
        // Bounded so that adding it to a time cannot overflow.
        .cooldown = MIN(options->cooldown_us, SS_NEVER / 2 / SS_MICROSECOND) * SS_MICROSECOND,
    };
    self->news = ss_news_make();
    if (!find_path(self, options->interface, &settings, error) ||
        !open_parts(self, settings.link_kind, error)) {
        close_wire(&self->transport);
        return NULL;
    }
    self->transport.link = self->parts.link->name;
    describe(&self->path, facts);
    return &self->transport;
}
