#include "gate.h"

#include <string.h>

void gate_hold(GQueue *gate, const ss_row *row) {
    gated_row *held = g_malloc(sizeof *held + row->reply.data_size);
    held->row = *row;
    if (row->reply.data) {
        held->row.reply.data = memcpy(held->data, row->reply.data, row->reply.data_size);
    }
    g_queue_push_tail(gate, held);
}

void gate_open(GQueue *gate, const ss_planner *planner, bool all, gate_release *release,
               void *context) {
    for (GList *link = gate->head, *next; link; link = next) {
        next = link->next;
        gated_row *held = link->data;
        ss_verdict verdict = planner->verdict(planner, held->row.reply.target);
        if (all || verdict != SS_VERDICT_PENDING) {
            release(context, &held->row, verdict != SS_VERDICT_DROP);
            g_free(held);
            g_queue_delete_link(gate, link);
        }
    }
}
