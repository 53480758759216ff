// An interface that the scan uses, with its sockets.
#pragma once

#include "capture.h"
#include "link.h"

typedef struct {
    const ss_interface *interface;
    ss_link *link;
    ss_capture *capture;
    uint64_t overruns_at_start;
} ss_egress;
