// The thread that sends and captures, so that a busy caller delays neither.
#pragma once

#include "egress.h"
#include "mailbox.h"
#include "path.h"

// All borrowed until the thread has been stopped.
typedef struct {
    const ss_space *space;
    const ss_paths *paths;
    const ss_packet_format *format;
    ss_egress *egresses; // one for each of the paths' interfaces
    ss_mailbox *mailbox;
    uint64_t rate;
    int64_t cooldown;
    // As in ss_wire_options.
    unsigned batch, send_tries;
    uint64_t failures_to_end;
} ss_io_parts;

typedef struct ss_io_thread ss_io_thread;

ss_io_thread *ss_io_thread_start(const ss_io_parts *parts, GError **error);
void ss_io_thread_stop(ss_io_thread *io);
