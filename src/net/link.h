// Ways of handing frames to the kernel.
#pragma once

#include "interface.h"
#include "packet.h"

typedef struct {
    size_t taken;   // from the front of those offered
    size_t dropped; // of those taken; the kernel does not say which
    int error;      // when none was taken, the errno; EAGAIN means only "not now"
} ss_send_result;

typedef struct ss_link ss_link;

struct ss_link {
    // Never blocks. `count` is 1 to SS_BATCH_LIMIT. After EAGAIN the next call, if there is one,
    // must offer the same frames.
    ss_send_result (*send)(ss_link *link, const ss_frame *frames, size_t count);
    void (*close)(ss_link *link);
    const char *name;
};

typedef struct {
    const char *name;
    uint64_t useful_from; // the rate from which it is chosen unasked
    ss_link *(*open)(const ss_interface *interface, size_t longest_frame, GError **error);
} ss_link_kind;

const ss_link_kind *ss_link_kind_named(const char *name, GError **error);

// Opens `kind` or, when that is NULL, the best that works for the rate (0: unlimited).
ss_link *ss_link_open(const ss_link_kind *kind, const ss_interface *interface, size_t longest_frame,
                      uint64_t rate, GError **error);

ss_link *ss_sendmmsg_open(const ss_interface *interface, size_t longest_frame, GError **error);
ss_link *ss_xdp_open(const ss_interface *interface, size_t longest_frame, GError **error);
