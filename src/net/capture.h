// Incoming frames, through libpcap.
#pragma once

#include "interface.h"

typedef struct ss_capture ss_capture;

typedef void (*ss_frame_handler)(void *context, const uint8_t *bytes, size_t size, int64_t time_us);

// The kernel's buffer is sized for about `backlog` frames, within fixed bounds.
ss_capture *ss_capture_open(const ss_interface *interface, const char *filter, uint64_t backlog,
                            GError **error);
void ss_capture_close(ss_capture *capture);

// Readable while frames wait.
int ss_capture_fd(const ss_capture *capture);

// Hands over every frame that waits now. Never blocks, and returns even under a flood.
bool ss_capture_drain(ss_capture *capture, ss_frame_handler handler, void *context, GError **error);

// How many frames have found the buffer full since the last call.
uint32_t ss_capture_new_drops(ss_capture *capture);
