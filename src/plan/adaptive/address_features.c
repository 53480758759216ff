#include "columns.h"

enum { ROWS = SS_COLUMN_ROWS };

SS_INLINE uint8_t lift_code(uint8_t hits, uint8_t silent, float prior) {
    return ratio_code((float)(hits + 1) / ((float)(hits + silent) * prior + 1));
}

SS_INLINE void aligned_lift(const marks *hits, const marks *silent, int length, float prior,
                            uint8_t *restrict codes) {
    for (int run = 0; run < ROWS / length; run++) {
        memset(codes + run * length,
               lift_code(run_count(hits, length, run), run_count(silent, length, run), prior),
               (size_t)length);
    }
}

SS_INLINE float share_of(ss_mask hits, ss_mask tried, float prior) {
    return smoothed((float)ss_mask_count(hits), (float)ss_mask_count(tried), prior, 1);
}

// What this port's own answers in the block say.
SS_INLINE void neighbour_columns(ss_mask hits, ss_mask silent, float prior,
                                 ss_column *restrict out) {
    float block_rate = share_of(hits, ss_mask_or(hits, silent), prior);
    memset(&out[F_BLOCK_RATE], rate_code(block_rate), ROWS);
    marks hit;
    marks miss;
    marks_init(&hit, hits);
    marks_init(&miss, silent);
    aligned_counts(&hit, out[F_HITS_30].rows, out[F_HITS_29].rows, out[F_HITS_28].rows);
    aligned_counts(&miss, out[F_SILENT_30].rows, out[F_SILENT_29].rows, out[F_SILENT_28].rows);
    aligned_lift(&hit, &miss, 32, block_rate, out[F_RATE_27].rows);
    aligned_lift(&hit, &miss, 64, block_rate, out[F_RATE_26].rows);
    aligned_lift(&hit, &miss, 128, block_rate, out[F_RATE_25].rows);
    window_counts(&hit, 1, out[F_HITS_1].rows);
    window_counts(&miss, 1, out[F_SILENT_1].rows);
    window_counts(&hit, 4, out[F_HITS_4].rows);
    window_counts(&miss, 4, out[F_SILENT_4].rows);
    uint8_t near[2][ROWS];
    uint8_t far[2][ROWS];
    window_counts(&hit, 8, near[0]);
    window_counts(&miss, 8, near[1]);
    window_counts(&hit, 32, far[0]);
    window_counts(&miss, 32, far[1]);
    distances to_hit;
    find_distances(hit.bits.rows, &to_hit);
    memcpy(&out[F_HIT_BELOW], to_hit.below, ROWS);
    memcpy(&out[F_HIT_ABOVE], to_hit.above, ROWS);
    memcpy(&out[F_HIT_NEAREST], to_hit.nearest, ROWS);
    for (int i = 0; i < ROWS; i++) {
        out[F_RATE_8].rows[i] = lift_code(near[0][i], near[1][i], block_rate);
        out[F_RATE_32].rows[i] = lift_code(far[0][i], far[1][i], block_rate);
        float rate = smoothed(far[0][i], (float)(far[0][i] + far[1][i]), block_rate, 2);
        out[F_LOCAL_RATE].rows[i] =
            rate_code(smoothed(near[0][i], (float)(near[0][i] + near[1][i]), rate, 2));
        out[F_HIT_FARTHER].rows[i] = MAX(to_hit.below[i], to_hit.above[i]);
    }
    // Small subnets put their hosts at the same offsets.
    memset(&out[F_STRIDE_HITS], 0, ROWS);
    for (int stride = 4; stride <= 32; stride *= 2) {
        for (int i = 0; i < ROWS; i++) {
            out[F_STRIDE_HITS].rows[i] +=
                (uint8_t)(shifted(&hit.bits, -stride)[i] + shifted(&hit.bits, stride)[i]);
        }
    }
}

// Each cell's responders weigh one in all, so that sparse cells, where patterns show, count most.
SS_VECTORIZED const byte_counts *group_view_bytes(group_view *view, const evidence *known) {
    if (view->has_bytes) {
        return &view->bytes;
    }
    view->has_bytes = true;
    memset(&view->bytes, 0, sizeof view->bytes);
    const ledger *probes = &known->ports[view->port].probes;
    const block_group *group = view->group;
    for (uint32_t block = group->first_block; block < group->first_block + group->block_count;
         block++) {
        if (!probes->found[block]) {
            continue;
        }
        uint8_t hits[ROWS];
        uint8_t tried[ROWS];
        spread(ss_pairset_get(known->hits, block, view->port), hits);
        spread(evidence_answered(known, block, view->port), tried);
        float per_hit = 1.0F / (float)probes->found[block];
        float per_try = 1.0F / (float)probes->tried[block];
        for (unsigned i = 0; i < ROWS; i++) {
            view->bytes.found[i] += (float)hits[i] * per_hit;
            view->bytes.tried[i] += (float)tried[i] * per_try;
        }
    }
    return &view->bytes;
}

SS_INLINE void nearest(const marks *marked, ss_column *column) {
    distances result;
    find_distances(marked->bits.rows, &result);
    memcpy(column, result.nearest, ROWS);
}

// What the same last byte does in other blocks.
SS_INLINE void pattern_columns(group_view *view, const evidence *known, int position,
                               ss_column *restrict out) {
    const byte_counts *bytes = group_view_bytes(view, known);
    for (unsigned i = 0; i < ROWS; i++) {
        out[F_LAST_BYTE].rows[i] = (uint8_t)i;
        out[F_LOW_BITS].rows[i] = (uint8_t)((i & 3) << 2 | (i >> 2 & 1) << 1 | (i >> 3 & 1));
        out[F_BYTE_LIFT].rows[i] = ratio_code(known->byte_lift[i]);
        out[F_GROUP_BYTE_HITS].rows[i] = count_code(4 * bytes->found[i]);
        out[F_GROUP_BYTE_LIFT].rows[i] =
            ratio_code((bytes->found[i] + 0.2F) / (bytes->tried[i] + 0.2F));
    }
    memset(&out[F_TWIN_HITS], 0, ROWS);
    memset(&out[F_TWIN_SILENT], 0, ROWS);
    for (int other = MAX(0, position - 3); other <= MIN(ROWS - 1, position + 3); other++) {
        uint32_t block = view->blocks[other];
        if (other != position && block != SS_NONE &&
            ss_pairset_any(known->hits, block, view->port)) {
            ss_mask hits = ss_pairset_get(known->hits, block, view->port);
            add_spread(hits, out[F_TWIN_HITS].rows);
            add_spread(ss_mask_minus(evidence_answered(known, block, view->port), hits),
                       out[F_TWIN_SILENT].rows);
        }
    }
}

// What the other ports say. Likeness is this port's rate, in this block, among the addresses
// open on whichever other port of the row's predicts it best.
SS_INLINE void other_port_columns(const evidence *known, uint32_t block, uint32_t port,
                                  ss_mask hits, ss_mask answered, ss_column *restrict out) {
    memset(&out[F_OPEN_ELSEWHERE], 0, (F_LIKENESS - F_OPEN_ELSEWHERE + 1) * sizeof *out);
    memset(&out[REPLY_COLUMNS], 1, REPLY_BITS * sizeof *out);
    if (known->space->port_count == 1) {
        return;
    }
    region_sum on_hosts = known->ports[port].on_hosts;
    float usual = smoothed((float)on_hosts.found, (float)on_hosts.tried, 0.2F, 1);
    ss_mask hosts = ss_pairset_get(known->hosts, block, 0);
    ss_mask listed = SS_MASK_EMPTY;
    ss_mask tried = answered;
    for (uint32_t rank = 0; rank < MIN(LEADING_PORTS, known->space->port_count); rank++) {
        uint32_t other = known->port_order[rank];
        if (other == port) {
            continue;
        }
        ss_mask open = ss_pairset_get(known->hits, block, other);
        ss_mask closed = ss_mask_minus(evidence_answered(known, block, other), open);
        uint8_t is_open[ROWS];
        uint8_t is_closed[ROWS];
        spread(open, is_open);
        spread(closed, is_closed);
        uint8_t likeness =
            rate_code(share_of(ss_mask_and(hits, open), ss_mask_and(answered, open), usual));
        for (unsigned i = 0; i < ROWS; i++) {
            out[F_OPEN_ELSEWHERE].rows[i] += is_open[i];
            out[F_CLOSED_ELSEWHERE].rows[i] += is_closed[i];
            uint8_t own = is_open[i] ? likeness : 0;
            out[F_LIKENESS].rows[i] = MAX(out[F_LIKENESS].rows[i], own);
        }
        for (unsigned i = 0; rank < REPLY_BITS && i < ROWS; i++) {
            out[REPLY_COLUMNS + rank].rows[i] = (uint8_t)(1 + is_open[i] - is_closed[i]);
        }
        listed = ss_mask_or(listed, open);
        tried = ss_mask_or(tried, closed);
    }
    add_spread(ss_mask_minus(ss_mask_minus(hosts, listed), hits), out[F_OPEN_ELSEWHERE].rows);
    memset(&out[F_BLOCK_RATE_ON_HOSTS],
           rate_code(share_of(ss_mask_and(hits, listed), ss_mask_and(answered, listed), usual)),
           ROWS);

    marks host;
    marks empty;
    marks_init(&host, hosts);
    marks_init(&empty, ss_mask_minus(tried, hosts));
    nearest(&host, &out[F_HOST_NEAREST]);
    window_counts(&host, 4, out[F_HOSTS_4].rows);
    float host_rate = share_of(hosts, ss_mask_or(tried, hosts), 0.05F);
    aligned_lift(&host, &empty, 8, host_rate, out[F_HOST_RATE_29].rows);
    aligned_lift(&host, &empty, 32, host_rate, out[F_HOST_RATE_27].rows);
}

SS_INLINE void history_columns(const evidence *known, uint32_t block, uint32_t port,
                               ss_column *restrict out) {
    memset(&out[F_IN_HISTORY], 0, ROWS);
    if (!ss_pairset_any(known->past_hosts, block, 0)) {
        memset(&out[F_HISTORY_NEAREST], 255, ROWS);
        memset(&out[F_HISTORY_8], 0, ROWS);
        return;
    }
    marks past;
    marks_init(&past, ss_pairset_get(known->past_hosts, block, 0));
    nearest(&past, &out[F_HISTORY_NEAREST]);
    window_counts(&past, 8, out[F_HISTORY_8].rows);
    memcpy(&out[F_IN_HISTORY], past.bits.rows, ROWS);
    add_spread(ss_pairset_get(known->past, block, port), out[F_IN_HISTORY].rows);
}

SS_VECTORIZED void address_features(group_view *view, const evidence *known, uint32_t block,
                                    ss_column *columns) {
    unsigned position = regions_position(known->map, block);
    for (unsigned feature = 0; feature < BLOCK_WIDTH; feature++) {
        memset(&columns[feature], view->columns[feature].rows[position], ROWS);
    }
    ss_mask hits = ss_pairset_get(known->hits, block, view->port);
    ss_mask answered = evidence_answered(known, block, view->port);
    float nearby_rate = rough_exp2(code_margin(columns[PROBE_COLUMNS + F_RATE].rows[0]) / LN_2);
    neighbour_columns(hits, ss_mask_minus(answered, hits), nearby_rate, columns);
    pattern_columns(view, known, (int)position, columns);
    other_port_columns(known, block, view->port, hits, answered, columns);
    history_columns(known, block, view->port, columns);
}
