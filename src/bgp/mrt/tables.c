// Table dumps: TABLE_DUMP, TABLE_DUMP_V2 and the older BGP4MP_ENTRY.
#include "records.h"

enum {
    PEER_INDEX_TABLE = 1,
    RIB_IPV4_UNICAST = 2,
    RIB_IPV4_MULTICAST = 3,
    RIB_IPV6_UNICAST = 4,
    RIB_IPV6_MULTICAST = 5,
    RIB_GENERIC = 6,
    ADD_PATH_SHIFT = 6, // RFC 8050 repeats those five from 8 on
};
enum { PEER_IS_IPV6 = 1, PEER_HAS_AS4 = 2 };

static const char SHORT_ENTRY[] = "a table entry does not fit its record";

// RFC 6396 keeps only the next hop of MP_REACH, but some writers store all of it, and some none.
static ss_bgp_prefix entry_next_hop(const route_attributes *attributes) {
    cursor reach = attributes->reach;
    if (!bytes_left(&reach)) {
        return (ss_bgp_prefix){attributes->next_hop, 32, false};
    }
    if (reach.at[0] == 0) {
        take_family(&reach);
    }
    return take_next_hop(&reach);
}

static void prepare_route(record_decoder *decoder, mrt_peer peer, cursor bytes, size_t as_size) {
    route_attributes *attributes = &decoder->details.attributes;
    ss_attributes_parse(bytes, as_size, FROM_TABLE, &decoder->storage, attributes);
    decoder->details.next_hop = entry_next_hop(attributes);
    decoder->event.kind = SS_MRT_ROUTE;
    decoder->event.peer = peer.address;
    decoder->event.peer_as = peer.as;
    decoder->event.path = attributes->malformed ? NULL : &attributes->path;
}

const char *ss_decode_table_dump(record_decoder *decoder, uint32_t subtype, cursor body) {
    if (subtype != AFI_IPV4 && subtype != AFI_IPV6) {
        return NULL;
    }
    bool is_ipv6 = subtype == AFI_IPV6;
    take_bytes(&body, 4); // the view and the sequence number
    ss_bgp_prefix address = take_address(&body, is_ipv6);
    uint32_t length = take_number(&body, 1);
    take_bytes(&body, 5); // the status, and when the route was learned
    mrt_peer peer = {.address = take_address(&body, is_ipv6)};
    peer.as = take_number(&body, 2);
    cursor attributes = take_counted(&body, 2);
    if (body.overrun || bytes_left(&body) || length > address.length) {
        return SHORT_ENTRY;
    }
    decoder->event.prefix = shorten(address, length);
    decoder->event.is_unicast = true;
    prepare_route(decoder, peer, attributes, 2);
    deliver(decoder);
    return NULL;
}

const char *ss_decode_table_entry(record_decoder *decoder, cursor body) {
    mrt_peer ends[2];
    if (!ss_take_session(&body, 2, ends)) {
        return SHORT_ENTRY;
    }
    take_bytes(&body, 8); // the view, the status and the time of the last change
    route_family family = take_family(&body);
    if (!family.is_known) {
        return body.overrun ? SHORT_ENTRY : NULL;
    }
    ss_bgp_prefix next_hop = take_next_hop(&body);
    decoder->event.prefix = take_prefix(&body, family.is_ipv6);
    decoder->event.is_unicast = family.is_unicast;
    cursor attributes = take_counted(&body, 2);
    if (body.overrun) {
        return SHORT_ENTRY;
    }
    // RFC 6396 names the peer first, and OpenBGPD, which writes these, itself. The path of an
    // external peer begins with its AS.
    prepare_route(decoder, ends[1], attributes, 2);
    const ss_as_path *path = decoder->event.path;
    if (path && path->count && path->segments->numbers[0] == ends[0].as &&
        ends[0].as != ends[1].as) {
        decoder->event.peer = ends[0].address;
        decoder->event.peer_as = ends[0].as;
    }
    decoder->details.next_hop = next_hop;
    deliver(decoder);
    return NULL;
}

static const char *decode_peers(GArray *peers, cursor body) {
    g_array_set_size(peers, 0);
    take_bytes(&body, 4);   // the collector's identifier
    take_counted(&body, 2); // the view's name
    for (uint32_t count = take_number(&body, 2); count && !body.overrun; count--) {
        uint32_t type = take_number(&body, 1);
        take_bytes(&body, 4); // the peer's identifier
        mrt_peer peer = {.address = take_address(&body, type & PEER_IS_IPV6)};
        peer.as = take_number(&body, type & PEER_HAS_AS4 ? 4 : 2);
        g_array_append_val(peers, peer);
    }
    if (body.overrun) {
        g_array_set_size(peers, 0);
        return "the table of peers does not fit its record";
    }
    return NULL;
}

typedef struct {
    uint32_t peer, path_id;
    cursor attributes;
} rib_entry;

static rib_entry take_entry(cursor *from, bool has_path_id) {
    rib_entry entry = {.peer = take_number(from, 2)};
    take_bytes(from, 4); // when the route was learned
    entry.path_id = has_path_id ? take_number(from, 4) : 0;
    entry.attributes = take_counted(from, 2);
    return entry;
}

static const char *check_entries(const GArray *peers, cursor entries, uint32_t count,
                                 bool have_ids) {
    for (; count && !entries.overrun; count--) {
        rib_entry entry = take_entry(&entries, have_ids);
        if (!entries.overrun && entry.peer >= peers->len) {
            return "a table entry names a peer that no table of peers has listed";
        }
    }
    return entries.overrun || bytes_left(&entries) ? SHORT_ENTRY : NULL;
}

// `body` starts at the prefix. Without identifiers in the entries, all have the event's.
static const char *decode_entries(record_decoder *decoder, cursor body, route_family family,
                                  bool have_ids) {
    decoder->event.prefix = take_prefix(&body, family.is_ipv6);
    decoder->event.is_unicast = family.is_unicast;
    uint32_t count = take_number(&body, 2);
    const char *damage = check_entries(decoder->peers, body, count, have_ids);
    for (; count && !damage; count--) {
        rib_entry entry = take_entry(&body, have_ids);
        if (have_ids) {
            decoder->event.path_id = entry.path_id;
        }
        prepare_route(decoder, g_array_index(decoder->peers, mrt_peer, entry.peer),
                      entry.attributes, 4);
        deliver(decoder);
    }
    return damage;
}

const char *ss_decode_table_dump_v2(record_decoder *decoder, uint32_t subtype, cursor body) {
    if (subtype == PEER_INDEX_TABLE) {
        return decode_peers(decoder->peers, body);
    }
    bool has_path_id = decoder->details.has_path_id = subtype >= RIB_IPV4_UNICAST + ADD_PATH_SHIFT;
    subtype -= has_path_id ? ADD_PATH_SHIFT : 0;
    if (subtype < RIB_IPV4_UNICAST || subtype > RIB_GENERIC) {
        return NULL;
    }
    take_bytes(&body, 4); // the sequence number
    route_family family =
        subtype == RIB_GENERIC
            ? take_family(&body)
            : (route_family){true, subtype == RIB_IPV6_UNICAST || subtype == RIB_IPV6_MULTICAST,
                             subtype == RIB_IPV4_UNICAST || subtype == RIB_IPV6_UNICAST};
    if (!family.is_known) {
        return body.overrun ? SHORT_ENTRY : NULL;
    }
    // RFC 8050 puts one identifier before a generic record's prefix. GoBGP and OpenBGPD write
    // such a record like the others.
    if (has_path_id && subtype == RIB_GENERIC) {
        cursor rest = body;
        decoder->event.path_id = take_number(&rest, 4);
        if (!decode_entries(decoder, rest, family, false)) {
            return NULL;
        }
    }
    return decode_entries(decoder, body, family, has_path_id);
}
