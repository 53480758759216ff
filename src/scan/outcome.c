#include "internals.h"

#include <math.h>

static ss_recall exhaustive_recall(uint64_t found, bool finished) {
    return (ss_recall){.found = found,
                       .exhaustive = finished,
                       .responders_estimate = finished ? (double)found : NAN,
                       .recall_estimate = finished ? 1 : NAN,
                       .recall_lower_bound = finished};
}

static ss_recall recall_of(const ss_scan *scan, uint32_t port) {
    ss_ending ending = scan->outcome.ending;
    ss_recall recall =
        scan->certifier
            ? ss_certifier_recall(scan->certifier, port)
            : exhaustive_recall(port == SS_NONE ? scan->found->total : scan->found->counts[port],
                                ending == SS_END_DONE);
    // Nobody knows how many responders a generator has missed.
    if (scan->planner->verdict) {
        return (ss_recall){recall.found, .responders_estimate = NAN, .recall_estimate = NAN,
                           .recall_lower_bound = NAN};
    }
    const ss_traffic *traffic = &scan->courier.transport->traffic;
    bool unheard =
        scan->options.live && traffic->packets && !traffic->valid_replies && !scan->found->total;
    recall.exhaustive &= ending != SS_END_ERROR && !unheard;
    if ((ending == SS_END_ERROR || unheard) && !isnan(recall.recall_lower_bound)) {
        recall.recall_lower_bound = 0;
        recall.recall_estimate = recall.responders_estimate = NAN;
    }
    return recall;
}

void sum_up(ss_scan *scan) {
    scan->outcome.port_order = scan->planner->port_order;
    scan->outcome.all = recall_of(scan, SS_NONE);
    scan->outcome.ports = g_new(ss_recall, scan->space->port_count);
    for (uint32_t port = 0; port < scan->space->port_count; port++) {
        scan->outcome.ports[port] = recall_of(scan, port);
    }
}

const ss_outcome *ss_scan_outcome(const ss_scan *scan) {
    return &scan->outcome;
}

const ss_pairset *ss_scan_found(const ss_scan *scan) {
    return scan->found;
}

bool ss_scan_mark(ss_scan *scan, ss_row *row) {
    if (!scan->middleboxes) {
        scan->middleboxes =
            ss_middleboxes_find(scan->found, scan->certifier ? scan->reached : NULL);
    }
    uint32_t block = ss_space_block(scan->space, row->reply.target);
    uint32_t port = scan->space->port_indexes[row->reply.target_port];
    if (block == SS_NONE || port == SS_NONE) {
        return false;
    }
    ss_mask sample =
        scan->certifier ? ss_certifier_sample(scan->certifier, block, port) : SS_MASK_EMPTY;
    ss_mask middleboxes = ss_middleboxes_in(scan->middleboxes, block, port);
    row->control = ss_mask_has(&sample, row->reply.target & 255);
    row->answers_all = ss_mask_has(&middleboxes, row->reply.target & 255);
    return true;
}
