// A streaming reader of MRT files (RFC 6396), which turns their records into events.
#pragma once

#include "smartscan/base/error.h"
#include "smartscan/base/ipv6.h"
#include "smartscan/base/output_file.h"

// An IPv4 address is in the low 32 bits.
typedef struct {
    ss_ipv6 address;
    uint8_t length; // 32 or 128 for a single address
    bool is_ipv6;
} ss_bgp_prefix;

typedef enum { SS_AS_SET = 1, SS_AS_SEQUENCE, SS_CONFED_SEQUENCE, SS_CONFED_SET } ss_segment_kind;

typedef struct {
    ss_segment_kind kind;
    uint32_t count;
    const uint32_t *numbers;
} ss_path_segment;

// With AS4_PATH merged in.
typedef struct {
    uint32_t count;
    const ss_path_segment *segments;
} ss_as_path;

typedef enum {
    SS_MRT_ROUTE, // an entry of a table dump
    SS_MRT_ANNOUNCE,
    SS_MRT_WITHDRAW,
    SS_MRT_STATE,
} ss_mrt_kind;

// Pointers live only as long as the call that delivers the event.
typedef struct {
    ss_mrt_kind kind;
    uint32_t time; // the record's
    ss_bgp_prefix peer;
    uint32_t peer_as;
    ss_bgp_prefix prefix;
    bool is_unicast;
    uint32_t path_id;       // 0 without ADD-PATH
    const ss_as_path *path; // NULL when the attributes are malformed, which withdraws the prefix
    bool same_path;         // as the event before, from the same record
    uint16_t old_state, new_state;
    const struct ss_mrt_details *details; // the rest of what ss_mrt_dump prints
} ss_mrt_event;

// Failing stops the reading.
typedef bool ss_mrt_visitor(void *context, const ss_mrt_event *event, GError **error);

typedef struct {
    // Gets the message about each cut or damaged file, and the reading goes on to the next file.
    // Without it, the first such file is the last one read.
    void (*on_damage)(void *context, const char *message);
    void *damage_context;
    ss_digest *digests; // unless NULL, one for each path
    bool with_sent;     // also deliver what the collector sent to its peers
} ss_mrt_options;

// Reads files in order: plain or compressed, and `-` for stdin. `paths` ends with NULL. A cut or
// damaged file gives its whole records, and then an error that names the offset.
bool ss_mrt_read(char **paths, const ss_mrt_options *options, ss_mrt_visitor *visit, void *context,
                 GError **error);

// Writes the events as the lines of `bgpdump -m`.
bool ss_mrt_dump(char **paths, const ss_mrt_options *options, ss_output_file *out, GError **error);

// The last AS of the path; false when it is empty or ends in a set of several.
bool ss_path_origin(const ss_as_path *path, uint32_t *origin);

enum { SS_BGP_PREFIX_TEXT = SS_IPV6_TEXT + 4 };
bool ss_bgp_prefix_parse(const char *text, ss_bgp_prefix *prefix);
char *ss_bgp_prefix_format(char *out, const ss_bgp_prefix *prefix); // returns the end
