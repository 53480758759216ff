// Asks a gateway for its MAC, before the scan starts.
#pragma once

#include "egress.h"

// Makes an SS_HOP_UNASKED hop fixed or, if it is optional and three seconds bring no answer, one
// that leads nowhere. Uses the scan's own sockets: closing another would cost some 10 ms.
bool ss_gateway_ask(const ss_egress *egress, ss_hop *hop, GError **error);
