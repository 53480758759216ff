// Files of scan results: ours, ZMap's, masscan's, nmap's and Censys's. A source is a path, or
// PORT=PATH for a list of bare addresses.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/pairset.h"

// The port of a row that names none, in a source that names none.
enum { SS_BARE_ADDRESS = SS_PORT_LIMIT };

// An error that it sets is given the file's name and the line's number.
typedef bool ss_result_visitor(void *context, uint32_t address, uint32_t port, GError **error);

// Visits each open IPv4 row in the file's order, repeats included. Rows that name a protocol other
// than `protocol` ("tcp", "udp" or "icmp") are passed over. `digest` may be NULL.
bool ss_results_visit(const char *source, const char *protocol, ss_result_visitor *visit,
                      void *context, ss_digest *digest, GError **error);

// The same, with IPv6 rows going to `visit6`; without one they are passed over.
typedef bool ss_result_visitor6(void *context, ss_ipv6 address, uint32_t port, GError **error);
bool ss_results_visit_both(const char *source, const char *protocol, ss_result_visitor *visit,
                           ss_result_visitor6 *visit6, void *context, ss_digest *digest,
                           GError **error);

// Adds the open pairs that lie within the set's space.
bool ss_results_add_for(ss_pairset *pairs, const char *protocol, const char *source,
                        ss_digest *digest, GError **error);

// The same for TCP, into a set or as a new one.
bool ss_results_add(ss_pairset *pairs, const char *source, ss_digest *digest, GError **error);
ss_pairset *ss_results_load(const char *source, const ss_space *space, ss_digest *digest,
                            GError **error);

// The protocol of a probe module's rows. NULL is the default module.
const char *ss_results_protocol(const char *probe_module);

// The path within a source.
const char *ss_results_path(const char *source);
