// The thread that sends and captures, so that a busy caller delays neither.
#pragma once

#include "capture.h"
#include "link.h"
#include "mailbox.h"

// All borrowed until the thread has been stopped.
typedef struct {
    const ss_space *space;
    const ss_interface *interface;
    const ss_packet_format *format;
    ss_link *link;
    ss_capture *capture;
    ss_mailbox *mailbox;
    uint64_t rate;
    int64_t cooldown;
} ss_io_parts;

typedef struct ss_io_thread ss_io_thread;

ss_io_thread *ss_io_thread_start(const ss_io_parts *parts, GError **error);
void ss_io_thread_stop(ss_io_thread *io);
