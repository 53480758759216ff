// What each peer currently announces, and the AS links that those routes hold up.
#pragma once

#include "smartscan/bgp/graph.h"
#include "smartscan/bgp/mrt.h"

typedef struct ss_routes ss_routes;

ss_routes *ss_routes_new(void);
void ss_routes_free(ss_routes *routes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_routes, ss_routes_free)

// Routes other than unicast ones are ignored.
void ss_routes_apply(ss_routes *routes, const ss_mrt_event *event);

// The graph of the present links.
ss_graph *ss_routes_graph(ss_routes *routes);

// Whether the links differ from those of the last ss_routes_graph.
bool ss_routes_changed(const ss_routes *routes);
