// The transport that sends real packets.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/transport.h"

#include <stdio.h>

// Every probe carries this IP identifier or IPv6 flow label, so that operators can recognise and
// filter it.
enum { SS_IP_IDENTIFIER = 54321 };

typedef struct {
    const char *interface;   // NULL: that of the targets' route
    const char *gateway_mac; // as typed; NULL: found from the route
    const char *link;        // "sendmmsg" or "xdp"; NULL: chosen from the rate
    uint64_t rate;           // packets a second; 0 is unlimited
    uint64_t bandwidth;      // bits a second; when not 0, it sets the rate
    int64_t cooldown_us;

    // ZMap's options of the same names. Texts are as typed, and NULL or 0 is the default.
    const char *probe_module, *probe_args;
    const char *source_ports, *source_addresses, *source_mac;
    const char *validate_source_port;
    bool ip_layer;
    unsigned ttl, probes, batch;
    unsigned send_tries;      // --retries, and one more
    uint64_t failures_to_end; // --max-sendto-failures, and one more

    bool keep_privileges; // for a process that opens several wires
} ss_wire_options;

// What the wire settled on. Where targets leave by several ways, the main one.
typedef struct {
    char interface[16];
    uint32_t source_address, gateway_address; // the gateway is 0 when there is none
    bool is_ipv6;                             // then these take the place of the IPv4 addresses
    ss_ipv6 source6, gateway6;
    char source_mac[18], gateway_mac[18];
    uint32_t sources[256]; // those of -S, or else `source_address` alone
    unsigned source_count;
    uint16_t source_port_first, source_port_last;
} ss_wire_facts;

// Ends with NULL. The first is the default.
const char *const *ss_probe_module_names(void);

// A digest of the probe module and of the bytes that it sends to each port.
bool ss_probe_digest(const ss_wire_options *options, const ss_space *space, ss_digest *digest,
                     GError **error);

// The packet rate that the options come to; 0 is unlimited.
uint64_t ss_wire_rate(const ss_wire_options *options, const ss_space *space);

// Finds the routes, opens every socket and drops the process's privileges, but sends no probe.
// It may ask a gateway for its MAC. Every earlier thread must accept signals. The space must
// outlive the result.
ss_transport *ss_wire_open(const ss_wire_options *options, const ss_space *space,
                           ss_wire_facts *facts, GError **error);

// A transport that prints each packet to `out` as ZMap's dry run does, or only counts it when
// `out` is NULL. It opens no socket, and nothing answers.
ss_transport *ss_dryrun_open(const ss_wire_options *options, const ss_space *space, FILE *out,
                             GError **error);
