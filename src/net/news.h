// What the I/O thread has to tell the caller's thread.
#pragma once

#include "schedule.h"
#include "smartscan/base/transport.h"

typedef struct {
    GArray *sent;       // of ss_probe
    GArray *replies;    // of ss_reply
    GArray *data;       // of bytes: the replies', one after another
    GArray *changes;    // of ss_round_change
    ss_traffic traffic; // totals, except the packet counts, which come from `sent`
} ss_news;

ss_news ss_news_make(void);
void ss_news_clear(ss_news *news);

// Copies the reply's data too.
void ss_news_add_reply(ss_news *news, const ss_reply *reply);

// Appends `from` to `to`, and empties its arrays.
void ss_news_move(ss_news *from, ss_news *to);

// Tells the sink, updates the traffic and the rounds, and empties the arrays.
void ss_news_deliver(ss_news *news, const ss_space *space, ss_transport *transport);

// Counts probes as sent, and tells the sink.
void ss_deliver_sent(const ss_probe *probes, size_t count, const ss_space *space,
                     ss_transport *transport);
