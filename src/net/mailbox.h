// All that the caller's thread and the I/O thread share. Neither waits for the other's work.
#pragma once

#include "news.h"

typedef enum { SS_ORDER_RUN, SS_ORDER_HALT, SS_ORDER_QUIT } ss_mailbox_order;

typedef struct ss_mailbox ss_mailbox;

ss_mailbox *ss_mailbox_new(GError **error);
void ss_mailbox_free(ss_mailbox *mailbox);

// For the caller's thread.

void ss_mailbox_submit(ss_mailbox *mailbox, ss_round *round);

// Returns once the I/O thread has stopped sending.
void ss_mailbox_halt(ss_mailbox *mailbox);

void ss_mailbox_scale_rate(ss_mailbox *mailbox, double factor);

void ss_mailbox_quit(ss_mailbox *mailbox);

// Waits for a reply or a change, then swaps the empty `news` for all that there is. Fails, with
// the last news still given, once the I/O thread has.
bool ss_mailbox_collect(ss_mailbox *mailbox, int timeout_ms, ss_news *news, GError **error);

// For the I/O thread.

// Becomes readable when there is a new round or order; ss_mailbox_hush clears that.
int ss_mailbox_bell(const ss_mailbox *mailbox);
void ss_mailbox_hush(ss_mailbox *mailbox);

// Moves the submitted rounds to `rounds`. None follows an order to halt. `rate_factor` is the
// product of those given since the last call.
ss_mailbox_order ss_mailbox_take(ss_mailbox *mailbox, GQueue *rounds, double *rate_factor);

// Moves `news` in, and returns how many bytes now wait to be collected.
size_t ss_mailbox_post(ss_mailbox *mailbox, ss_news *news);

// Says that sending has ended for good, and moves `news` in with it, so that no round is seen
// halted ahead of the cause. Takes over `failure`, which is NULL after a halt.
void ss_mailbox_stopped(ss_mailbox *mailbox, ss_news *news, GError *failure);
