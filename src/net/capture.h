// Incoming frames, through libpcap.
#pragma once

#include "interface.h"

typedef struct ss_capture ss_capture;

// What follows a frame's link header.
typedef struct {
    uint16_t type; // as in Ethernet; 0 when the frame is too short to have one
    const uint8_t *bytes;
    size_t size;
    int64_t time_us;
} ss_captured;

typedef void (*ss_frame_handler)(void *context, const ss_captured *packet);

typedef struct {
    const char *filter;
    int snap_length;
    uint64_t backlog; // the kernel's buffer is sized for about so many frames, within fixed bounds
    bool promiscuous;
} ss_capture_options;

// `link_type` is a DLT_ value that ss_capture_open accepts.
ss_captured ss_capture_unwrap(int link_type, const uint8_t *bytes, size_t size);

ss_capture *ss_capture_open(const ss_interface *interface, const ss_capture_options *options,
                            GError **error);
void ss_capture_close(ss_capture *capture);

// Readable while frames wait.
int ss_capture_fd(const ss_capture *capture);

// Hands over every frame that waits now. Never blocks, and returns even under a flood.
bool ss_capture_drain(ss_capture *capture, ss_frame_handler handler, void *context, GError **error);

// How many frames have found the buffer full since the last call.
uint32_t ss_capture_new_drops(ss_capture *capture);
