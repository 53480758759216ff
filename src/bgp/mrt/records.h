// Turns one MRT record into events.
#pragma once

#include "attributes.h"

enum { BGP = 5, BGP4PLUS = 9, BGP4PLUS_01 = 10 }; // deprecated
enum { TABLE_DUMP = 12, TABLE_DUMP_V2 = 13, BGP4MP = 16, BGP4MP_ET = 17 };

typedef struct {
    uint32_t time, type, subtype;
    cursor body;
} mrt_record;

struct ss_mrt_details {
    uint32_t type, microseconds;
    bool has_path_id;
    bool is_sent; // by the collector, to the peer
    ss_bgp_prefix next_hop;
    route_attributes attributes;
};

typedef struct {
    ss_mrt_visitor *visit;
    void *context;
    bool with_sent;
    GError **error;     // for the visitor
    bool stopped;       // the visitor failed
    const char *damage; // what is wrong with the last record, which then gave no event; or NULL
    GArray *peers;      // the last PEER_INDEX_TABLE, which may be in an earlier file
    ss_mrt_event event;
    struct ss_mrt_details details;
    path_storage storage;
} record_decoder;

record_decoder *ss_record_decoder_new(ss_mrt_visitor *visit, void *context, bool with_sent,
                                      GError **error);
void ss_record_decoder_free(record_decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record_decoder, ss_record_decoder_free)

// Records that hold no routes, or routes of other families, give no events.
void ss_record_decode(record_decoder *decoder, const mrt_record *record);

// Shared by the two kinds of record:

enum { AFI_IPV4 = 1, AFI_IPV6 = 2, SAFI_UNICAST = 1, SAFI_MULTICAST = 2 };

typedef struct {
    bool is_known, is_ipv6, is_unicast;
} route_family;

static inline route_family take_family(cursor *from) {
    uint32_t afi = take_number(from, 2);
    uint32_t safi = take_number(from, 1);
    return (route_family){(afi == AFI_IPV4 || afi == AFI_IPV6) &&
                              (safi == SAFI_UNICAST || safi == SAFI_MULTICAST),
                          afi == AFI_IPV6, safi == SAFI_UNICAST};
}

// Its length tells its family (RFC 8950). A second, link-local address is ignored.
static inline ss_bgp_prefix take_next_hop(cursor *from) {
    cursor field = take_counted(from, 1);
    return take_address(&field, bytes_left(&field) >= 16);
}

static inline void deliver(record_decoder *decoder) {
    decoder->stopped =
        decoder->stopped || !decoder->visit(decoder->context, &decoder->event, decoder->error);
}

// Each returns the damage, or NULL.
const char *ss_decode_table_dump(record_decoder *decoder, uint32_t subtype, cursor body);
const char *ss_decode_table_dump_v2(record_decoder *decoder, uint32_t subtype, cursor body);
const char *ss_decode_table_entry(record_decoder *decoder, cursor body);
const char *ss_decode_bgp4mp(record_decoder *decoder, uint32_t subtype, cursor body);
const char *ss_decode_old_bgp(record_decoder *decoder, uint32_t subtype, bool is_ipv6, cursor body);

typedef struct {
    ss_bgp_prefix address;
    uint32_t as;
} mrt_peer;

// The two ends of a session, with which every BGP4MP record starts. False if they are damaged.
bool ss_take_session(cursor *from, size_t as_size, mrt_peer ends[2]);
