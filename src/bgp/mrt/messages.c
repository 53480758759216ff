// BGP4MP records and their forerunners: a session's changes of state, and its UPDATE messages.
#include "records.h"

enum { MARKER_SIZE = 16, UPDATE = 2, CLIPPED_RECORD_SIZE = 4096 };

typedef struct {
    uint8_t as_size; // 0 for a subtype that is skipped
    bool is_state, is_sent, has_path_id;
} subtype_layout;

static const subtype_layout LAYOUTS[] = {
    [0] = {2, .is_state = true},
    [1] = {.as_size = 2},
    [4] = {.as_size = 4},
    [5] = {4, .is_state = true},
    [6] = {2, .is_sent = true},
    [7] = {4, .is_sent = true},
    [8] = {2, .has_path_id = true},
    [9] = {4, .has_path_id = true},
    [10] = {2, .is_sent = true, .has_path_id = true},
    [11] = {4, .is_sent = true, .has_path_id = true},
};

typedef struct {
    cursor bytes;
    route_family family;
    bool has_path_ids;
} prefix_list;

// Whether the list is whole when read in the given way.
static bool walk_list(const prefix_list *list, bool with_ids, unsigned *default_routes) {
    cursor bytes = list->bytes;
    while (bytes_left(&bytes)) {
        take_bytes(&bytes, with_ids ? 4 : 0);
        uint32_t length = take_number(&bytes, 1);
        if (length > address_bits(list->family.is_ipv6)) {
            return false;
        }
        *default_routes += !length;
        take_bytes(&bytes, (length + 7) / 8);
    }
    return !bytes.overrun;
}

// Some routers wrote path identifiers under a plain subtype. Read without them, such a list is
// broken, or repeats the default route once for each zero byte of an identifier.
static bool settle_list(prefix_list *list, bool declared_ids) {
    unsigned default_routes = 0;
    bool is_plain = !declared_ids && walk_list(list, false, &default_routes);
    list->has_path_ids =
        (!is_plain || default_routes > 1) && walk_list(list, true, &default_routes);
    return is_plain || list->has_path_ids;
}

static prefix_list multiprotocol_list(cursor attribute, ss_bgp_prefix *next_hop) {
    prefix_list list = {.bytes = attribute};
    if (!bytes_left(&attribute)) {
        return list;
    }
    list.family = take_family(&list.bytes);
    if (!list.family.is_known) {
        list.bytes.at = list.bytes.end;
    } else if (next_hop) {
        // After a next hop of another length, RFC 7606 does not trust the place of the prefixes.
        uint32_t size = take_number(&(cursor){list.bytes.at, list.bytes.end, false}, 1);
        list.bytes.overrun |= size != 16 && size != 32 && (size != 4 || list.family.is_ipv6);
        *next_hop = take_next_hop(&list.bytes);
        take_bytes(&list.bytes, 1); // reserved
    }
    return list;
}

static void deliver_list(record_decoder *decoder, prefix_list *list) {
    ss_mrt_event *event = &decoder->event;
    decoder->details.has_path_id = list->has_path_ids;
    event->is_unicast = list->family.is_unicast;
    for (event->same_path = false; bytes_left(&list->bytes); event->same_path = true) {
        event->path_id = list->has_path_ids ? take_number(&list->bytes, 4) : 0;
        event->prefix = take_prefix(&list->bytes, list->family.is_ipv6);
        deliver(decoder);
    }
}

// The whole prefixes at the start of a plain IPv4 list whose end is lost.
static cursor whole_prefixes(cursor bytes) {
    cursor whole = {bytes.at, bytes.at, false};
    for (take_prefix(&bytes, false); !bytes.overrun; take_prefix(&bytes, false)) {
        whole.end = bytes.at;
    }
    return whole;
}

static const char *decode_update(record_decoder *decoder, subtype_layout layout,
                                 const mrt_peer ends[2], cursor message, bool is_clipped) {
    size_t withdrawn_size = take_number(&message, 2);
    cursor withdrawn = take_bytes(&message, is_clipped ? MIN(withdrawn_size, bytes_left(&message))
                                                       : withdrawn_size);
    cursor attribute_bytes = take_counted(&message, 2);
    if (is_clipped) {
        withdrawn = whole_prefixes(withdrawn);
        message = whole_prefixes(message);
    }
    if (message.overrun) {
        return "the parts of an UPDATE do not fit in it";
    }
    route_attributes *attributes = &decoder->details.attributes;
    ss_attributes_parse(attribute_bytes, layout.as_size,
                        ends[0].as == ends[1].as ? FROM_INTERNAL_PEER : FROM_EXTERNAL_PEER,
                        &decoder->storage, attributes);
    if (attributes->repeats_prefixes) {
        return "an UPDATE repeats MP_REACH_NLRI or MP_UNREACH_NLRI";
    }
    const route_family plain = {.is_known = true, .is_unicast = true};
    ss_bgp_prefix next_hop = {0};
    prefix_list lists[] = {{withdrawn, plain, false},
                           multiprotocol_list(attributes->unreach, NULL),
                           {message, plain, false},
                           multiprotocol_list(attributes->reach, &next_hop)};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (!settle_list(&lists[i], layout.has_path_id)) {
            return "an UPDATE has a broken list of prefixes";
        }
    }
    decoder->event.kind = SS_MRT_WITHDRAW;
    deliver_list(decoder, &lists[0]);
    deliver_list(decoder, &lists[1]);
    decoder->event.kind = SS_MRT_ANNOUNCE;
    bool is_sound = attributes->has_origin && attributes->has_path && !attributes->malformed &&
                    (attributes->has_next_hop || !bytes_left(&message));
    decoder->event.path = is_sound ? &attributes->path : NULL;
    decoder->details.next_hop = (ss_bgp_prefix){attributes->next_hop, 32, false};
    deliver_list(decoder, &lists[2]);
    decoder->details.next_hop = next_hop;
    deliver_list(decoder, &lists[3]);
    return NULL;
}

static const char *decode_state(record_decoder *decoder, cursor body) {
    decoder->event.kind = SS_MRT_STATE;
    decoder->event.old_state = (uint16_t)take_number(&body, 2);
    decoder->event.new_state = (uint16_t)take_number(&body, 2);
    if (body.overrun) {
        return "a change of state does not fit its record";
    }
    deliver(decoder);
    return NULL;
}

const char *ss_decode_bgp4mp(record_decoder *decoder, uint32_t subtype, cursor body) {
    subtype_layout layout =
        subtype < G_N_ELEMENTS(LAYOUTS) ? LAYOUTS[subtype] : (subtype_layout){0};
    if (!layout.as_size || (layout.is_sent && !decoder->with_sent)) {
        return NULL;
    }
    size_t record_size = bytes_left(&body);
    mrt_peer ends[2];
    if (!ss_take_session(&body, layout.as_size, ends)) {
        return "a record has no valid addresses for its session";
    }
    decoder->event.peer = ends[0].address;
    decoder->event.peer_as = ends[0].as;
    decoder->details.is_sent = layout.is_sent;
    if (layout.is_state) {
        return decode_state(decoder, body);
    }
    size_t size = bytes_left(&body);
    take_bytes(&body, MARKER_SIZE);
    uint32_t stated_size = take_number(&body, 2);
    uint32_t type = take_number(&body, 1);
    // RouteViews' files of 2008 keep only this much of a record, so the longest UPDATEs lack their
    // last bytes.
    bool is_clipped =
        record_size == CLIPPED_RECORD_SIZE && stated_size > size && !layout.has_path_id;
    if (body.overrun || (type == UPDATE && stated_size != size && !is_clipped)) {
        return "a BGP message and its record differ in length";
    }
    return type == UPDATE ? decode_update(decoder, layout, ends, body, is_clipped) : NULL;
}

// RFC 6396, B.2.1: a message has no header, and a change of state names only the peer.
const char *ss_decode_old_bgp(record_decoder *decoder, uint32_t subtype, bool is_ipv6,
                              cursor body) {
    enum { OLD_UPDATE = 1, OLD_STATE_CHANGE = 3 };
    if (subtype != OLD_UPDATE && subtype != OLD_STATE_CHANGE) {
        return NULL;
    }
    mrt_peer ends[2];
    for (int i = 0; i < (subtype == OLD_UPDATE ? 2 : 1); i++) {
        ends[i].as = take_number(&body, 2);
        ends[i].address = take_address(&body, is_ipv6);
    }
    decoder->event.peer = ends[0].address;
    decoder->event.peer_as = ends[0].as;
    return subtype == OLD_UPDATE
               ? decode_update(decoder, (subtype_layout){.as_size = 2}, ends, body, false)
               : decode_state(decoder, body);
}
