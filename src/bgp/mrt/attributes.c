#include "attributes.h"

enum {
    ORIGIN = 1,
    AS_PATH = 2,
    NEXT_HOP = 3,
    MULTI_EXIT_DISC = 4,
    LOCAL_PREF = 5,
    ATOMIC_AGGREGATE = 6,
    AGGREGATOR = 7,
    COMMUNITIES = 8,
    MP_REACH = 14,
    MP_UNREACH = 15,
    EXTENDED_COMMUNITIES = 16,
    AS4_PATH = 17,
    AS4_AGGREGATOR = 18,
};
enum { OPTIONAL = 0x80, TRANSITIVE = 0x40, EXTENDED_LENGTH = 0x10, AS_TRANS = 23456 };

// The flags without which an UPDATE's routes are withdrawn. Other attributes have 0 here.
static const uint8_t NEEDED_FLAGS[AS4_AGGREGATOR + 1] = {
    [ORIGIN] = TRANSITIVE,
    [AS_PATH] = TRANSITIVE,
    [NEXT_HOP] = TRANSITIVE,
    [MULTI_EXIT_DISC] = OPTIONAL,
    [COMMUNITIES] = OPTIONAL | TRANSITIVE,
    [EXTENDED_COMMUNITIES] = OPTIONAL | TRANSITIVE,
};

typedef struct {
    ss_path_segment *segment;
    uint32_t *number;
} free_storage;

static bool is_confederation(ss_segment_kind kind) {
    return kind == SS_CONFED_SEQUENCE || kind == SS_CONFED_SET;
}

static bool parse_path(cursor bytes, size_t as_size, free_storage *room, ss_as_path *path) {
    *path = (ss_as_path){0, room->segment};
    while (bytes_left(&bytes)) {
        uint32_t kind = take_number(&bytes, 1);
        uint32_t count = take_number(&bytes, 1);
        cursor numbers = take_bytes(&bytes, count * as_size);
        if (bytes.overrun || !count || kind < SS_AS_SET || kind > SS_CONFED_SET) {
            return false;
        }
        *room->segment++ = (ss_path_segment){kind, count, room->number};
        path->count++;
        while (bytes_left(&numbers)) {
            *room->number++ = take_number(&numbers, as_size);
        }
    }
    return true;
}

static uint32_t segment_hops(const ss_path_segment *segment) {
    return segment->kind == SS_AS_SEQUENCE ? segment->count : segment->kind == SS_AS_SET;
}

static uint32_t path_hops(const ss_as_path *path) {
    uint32_t hops = 0;
    for (uint32_t i = 0; i < path->count; i++) {
        hops += segment_hops(&path->segments[i]);
    }
    return hops;
}

// RFC 6793, 4.2.3: `tail` replaces as many hops at the end of `path`, whose segments are
// `segments` and are followed there by those of `tail`.
static void merge_tail(ss_as_path *path, ss_path_segment *segments, const ss_as_path *tail) {
    if (path_hops(tail) > path_hops(path)) {
        return;
    }
    uint32_t wanted = path_hops(path) - path_hops(tail);
    uint32_t count = 0;
    while (count < path->count && (wanted || is_confederation(segments[count].kind))) {
        ss_path_segment *kept = &segments[count++];
        if (segment_hops(kept) > wanted) {
            kept->count = wanted;
            break;
        }
        wanted -= segment_hops(kept);
    }
    for (uint32_t i = 0; i < tail->count; i++) {
        if (!is_confederation(tail->segments[i].kind)) {
            segments[count++] = tail->segments[i];
        }
    }
    path->count = count;
}

static uint32_t fixed_number(cursor value, size_t size, route_attributes *attributes) {
    attributes->malformed |= bytes_left(&value) != size;
    return take_number(&value, size);
}

static bool is_list_of(cursor value, size_t item_size) {
    return bytes_left(&value) && bytes_left(&value) % item_size == 0;
}

// One of another length is discarded.
static void parse_aggregator(cursor value, size_t as_size, route_attributes *attributes) {
    attributes->has_aggregator = bytes_left(&value) == as_size + 4;
    attributes->aggregator_as = take_number(&value, as_size);
    attributes->aggregator_address = take_number(&value, 4);
}

static void apply_as4(cursor as4_path, cursor as4_aggregator, path_storage *storage,
                      free_storage *room, route_attributes *attributes) {
    if (attributes->has_aggregator && bytes_left(&as4_aggregator) == 8) {
        // An old speaker aggregated the route afterwards, so both attributes are stale.
        if (attributes->aggregator_as != AS_TRANS) {
            return;
        }
        parse_aggregator(as4_aggregator, 4, attributes);
    }
    ss_as_path tail;
    if (bytes_left(&as4_path) && parse_path(as4_path, 4, room, &tail)) {
        merge_tail(&attributes->path, storage->segments, &tail);
    }
}

void ss_attributes_parse(cursor bytes, size_t as_size, route_source source, path_storage *storage,
                         route_attributes *attributes) {
    const cursor absent = {bytes.end, bytes.end, false};
    cursor as4_path = absent;
    cursor as4_aggregator = absent;
    *attributes = (route_attributes){.origin = ORIGIN_INCOMPLETE,
                                     .next_hop = UINT32_MAX,
                                     .communities = absent,
                                     .reach = absent,
                                     .unreach = absent};
    free_storage room = {storage->segments, storage->numbers};
    uint32_t seen = 0;
    while (bytes_left(&bytes)) {
        uint32_t flags = take_number(&bytes, 1);
        uint32_t type = take_number(&bytes, 1);
        cursor value = take_counted(&bytes, flags & EXTENDED_LENGTH ? 2 : 1);
        if (bytes.overrun) {
            attributes->malformed = true;
            return;
        }
        uint32_t bit = type <= AS4_AGGREGATOR ? 1U << type : 0;
        if (seen & bit) {
            attributes->repeats_prefixes |= type == MP_REACH || type == MP_UNREACH;
            continue;
        }
        seen |= bit;
        attributes->malformed |= source != FROM_TABLE && bit && NEEDED_FLAGS[type] &&
                                 NEEDED_FLAGS[type] != (flags & (OPTIONAL | TRANSITIVE));
        switch (type) {
        case ORIGIN:
            attributes->has_origin = true;
            attributes->origin = fixed_number(value, 1, attributes);
            attributes->malformed |= attributes->origin > ORIGIN_INCOMPLETE;
            break;
        case AS_PATH:
            attributes->has_path = true;
            attributes->malformed |= !parse_path(value, as_size, &room, &attributes->path);
            break;
        case NEXT_HOP:
            attributes->has_next_hop = true;
            attributes->next_hop = fixed_number(value, 4, attributes);
            break;
        case MULTI_EXIT_DISC:
            attributes->metric = fixed_number(value, 4, attributes);
            break;
        case LOCAL_PREF:
            if (source != FROM_EXTERNAL_PEER || bytes_left(&value) == 4) {
                attributes->local_preference = fixed_number(value, 4, attributes);
            }
            break;
        case ATOMIC_AGGREGATE:
            attributes->atomic_aggregate = !bytes_left(&value);
            break;
        case AGGREGATOR:
            // RFC 6396 fixes the width of a table's paths, but not of its aggregators.
            parse_aggregator(value,
                             source != FROM_TABLE      ? as_size
                             : bytes_left(&value) == 8 ? 4
                                                       : 2,
                             attributes);
            break;
        case COMMUNITIES:
            attributes->communities = value;
            attributes->malformed |=
                source == FROM_TABLE ? bytes_left(&value) % 4 != 0 : !is_list_of(value, 4);
            break;
        case EXTENDED_COMMUNITIES:
            attributes->malformed |= source != FROM_TABLE && !is_list_of(value, 8);
            break;
        case MP_REACH:
            attributes->reach = value;
            break;
        case MP_UNREACH:
            attributes->unreach = value;
            break;
        case AS4_PATH:
            as4_path = value;
            break;
        case AS4_AGGREGATOR:
            as4_aggregator = value;
            break;
        default:
            break;
        }
    }
    if (as_size == 2 && attributes->has_path && !attributes->malformed) {
        apply_as4(as4_path, as4_aggregator, storage, &room, attributes);
    }
}
