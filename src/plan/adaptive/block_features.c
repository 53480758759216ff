#include "columns.h"

enum { ROWS = SS_COLUMN_ROWS };

// The rate assumed before anything is known, and how many finds a parent region's rate is worth.
static const float FIRST_GUESS = 0.001F;
static const float PARENT_WEIGHT = 1;

typedef struct {
    float tried[ROWS], found[ROWS];
} counts;

// Sums over aligned runs of four times the length that `from` has them for, repeated in each row.
SS_INLINE void widen(const counts *from, unsigned length, counts *to) {
    for (unsigned first = 0; first < ROWS; first += 4 * length) {
        float tried = 0;
        float found = 0;
        for (unsigned i = 0; i < 4; i++) {
            tried += from->tried[first + i * length];
            found += from->found[first + i * length];
        }
        for (unsigned i = 0; i < 4 * length; i++) {
            to->tried[first + i] = tried;
            to->found[first + i] = found;
        }
    }
}

SS_INLINE float region_rate(region_sum sum, float prior) {
    return smoothed((float)sum.found, (float)sum.tried, prior, PARENT_WEIGHT);
}

SS_INLINE void load_blocks(const group_view *view, const uint8_t *by_block, uint8_t *rows) {
    if (view->group->block_count == ROWS) {
        memcpy(rows, by_block + view->group->first_block, ROWS);
        return;
    }
    for (unsigned i = 0; i < ROWS; i++) {
        rows[i] = view->blocks[i] == SS_NONE ? 0 : by_block[view->blocks[i]];
    }
}

SS_INLINE void fill(ss_column *column, const stretch *place, uint8_t value) {
    memset(column->rows + place->first, value, (size_t)place->last - place->first + 1);
}

SS_INLINE void neighbour_columns(ss_column *out) {
    const uint8_t *found = out[F_FOUND].rows;
    distances to_found;
    find_distances(found, &to_found);
    padded finds = {0};
    memcpy(finds.rows, found, ROWS);
    for (unsigned i = 0; i < ROWS; i++) {
        out[F_NEAREST].rows[i] = to_found.nearest[i];
        out[F_ADJACENT].rows[i] =
            count_code((float)(shifted(&finds, -1)[i] + shifted(&finds, 1)[i]));
    }
}

// Each region's rate starts from its parent's: everything, country, AS, its prefixes of that
// length, stretch, then the /18, /20 and /22 that lie inside the stretch. Without an AS, the /12
// and /16 stand in for it.
SS_VECTORIZED static void ledger_columns(const group_view *view, const regions *map,
                                         const ledger *book, ss_column *restrict out) {
    load_blocks(view, book->tried, out[F_TRIED].rows);
    load_blocks(view, book->found, out[F_FOUND].rows);
    counts levels[4]; // /24, /22, /20, /18
    int32_t group_tried = 0;
    int32_t group_found = 0;
    for (unsigned i = 0; i < ROWS; i++) {
        levels[0].tried[i] = out[F_TRIED].rows[i];
        levels[0].found[i] = out[F_FOUND].rows[i];
        group_tried += out[F_TRIED].rows[i];
        group_found += out[F_FOUND].rows[i];
    }
    widen(&levels[0], 1, &levels[1]);
    widen(&levels[1], 4, &levels[2]);
    widen(&levels[2], 16, &levels[3]);
    float all = region_rate(book->total, FIRST_GUESS);
    float slash12 = region_rate(book->by_slash12[view->group->slash12], all);
    float slash16 = region_rate((region_sum){group_tried, group_found}, slash12);

    float rates[ROWS], as_rates[ROWS], stretch_rates[ROWS];
    int32_t firsts[ROWS] = {0}, lasts[ROWS] = {0};
    for (unsigned i = 0; i < ROWS; i++) {
        as_rates[i] = stretch_rates[i] = all;
    }
    for (uint32_t s = 0; s < view->group->stretch_count; s++) {
        const stretch *place = regions_stretch(map, view->group->first_stretch + s);
        int32_t tried = 0;
        int32_t found = 0;
        for (unsigned i = place->first; i <= place->last; i++) {
            tried += out[F_TRIED].rows[i];
            found += out[F_FOUND].rows[i];
        }
        float as =
            region_rate(book->by_as[place->as], region_rate(book->by_country[place->country], all));
        float parent =
            place->route_class ? region_rate(book->by_route_class[place->route_class], as) : as;
        float own = region_rate((region_sum){tried, found}, map->has_as ? parent : slash16);
        for (unsigned i = place->first; i <= place->last; i++) {
            as_rates[i] = as;
            stretch_rates[i] = own;
            firsts[i] = place->first;
            lasts[i] = place->last;
        }
        fill(&out[F_FOUND_STRETCH], place, count_code((float)found));
        fill(&out[F_FOUND_AS], place, count_code((float)book->by_as[place->as].found));
    }
    memcpy(rates, stretch_rates, sizeof rates);
    for (int level = 3; level > 0; level--) {
        int32_t low_bits = (1 << 2 * level) - 1;
        for (int32_t i = 0; i < ROWS; i++) {
            float finer =
                smoothed(levels[level].found[i], levels[level].tried[i], rates[i], PARENT_WEIGHT);
            rates[i] =
                (((i & ~low_bits) >= firsts[i]) & ((i | low_bits) <= lasts[i])) ? finer : rates[i];
        }
    }
    for (unsigned i = 0; i < ROWS; i++) {
        float scale = 1 / rates[i];
        out[F_RATE].rows[i] = rate_code(rates[i]);
        for (unsigned level = 1; level <= 3; level++) {
            float rate =
                smoothed(levels[level].found[i], levels[level].tried[i], slash16, PARENT_WEIGHT);
            out[F_RATE_22 + level - 1].rows[i] = ratio_code(rate * scale);
        }
        out[F_RATE_STRETCH].rows[i] = ratio_code(stretch_rates[i] * scale);
        out[F_RATE_16].rows[i] = ratio_code(slash16 * scale);
        out[F_RATE_12].rows[i] = ratio_code(slash12 * scale);
        out[F_RATE_AS].rows[i] = ratio_code(as_rates[i] * scale);
        out[F_RATE_ALL].rows[i] = ratio_code(all * scale);
        out[F_TRIED_22].rows[i] = count_code(levels[1].tried[i]);
        out[F_FOUND_22].rows[i] = count_code(levels[1].found[i]);
    }
    neighbour_columns(out);
}

static void show_group(group_view *view, const evidence *known, const block_group *group) {
    const regions *map = known->map;
    view->group = group;
    memset(view->blocks, 0xff, sizeof view->blocks);
    for (uint32_t block = group->first_block; block < group->first_block + group->block_count;
         block++) {
        unsigned position = regions_position(map, block);
        view->blocks[position] = block;
        view->columns[F_HOSTS].rows[position] =
            ss_pairset_any(known->hosts, block, 0)
                ? to_byte((float)ss_mask_count(ss_pairset_get(known->hosts, block, 0)))
                : 0;
    }
    for (uint32_t s = 0; s < group->stretch_count; s++) {
        const stretch *place = regions_stretch(map, group->first_stretch + s);
        // 0 is space that no AS announces, and 1 stands for "no database".
        float blocks = (float)g_array_index(map->as_blocks, uint32_t, place->as);
        fill(&view->columns[F_AS_SIZE], place, place->as ? count_code(blocks) : !map->has_as);
        fill(&view->columns[F_STRETCH_SIZE], place, (uint8_t)(place->last - place->first));
    }
    if (known->space->port_count > 1) {
        ledger_columns(view, map, &known->any_port, view->columns + ANY_PORT_COLUMNS);
    }
}

void group_view_show(group_view *view, const evidence *known, const block_group *group,
                     uint32_t port) {
    if (view->group != group) {
        show_group(view, known, group);
    }
    view->port = port;
    view->has_bytes = false;
    const port_evidence *own = &known->ports[port];
    ss_column *columns = view->columns;
    ledger_columns(view, known->map, &own->discoveries, columns + DISCOVERY_COLUMNS);
    ledger_columns(view, known->map, &own->probes, columns + PROBE_COLUMNS);
    if (known->space->port_count == 1) {
        memcpy(columns + ANY_PORT_COLUMNS, columns + DISCOVERY_COLUMNS,
               LEDGER_WIDTH * sizeof *columns);
    }
    if (known->past->counts[port]) {
        ledger_columns(view, known->map, &own->history, columns + HISTORY_COLUMNS);
    } else if (known->past->total) {
        memset(columns + HISTORY_COLUMNS, 0, LEDGER_WIDTH * sizeof *columns);
    }
    memset(&columns[F_RATE_ON_HOSTS],
           own->on_hosts.tried > 0 ? rate_code(region_rate(own->on_hosts, 0.2F)) : 0, ROWS);
    memset(&columns[F_HOSTS_UNTRIED], 0, ROWS);
    for (unsigned i = 0; known->space->port_count > 1 && i < ROWS; i++) {
        uint32_t block = view->blocks[i];
        if (block != SS_NONE && columns[F_HOSTS].rows[i]) {
            ss_mask untried = ss_mask_minus(ss_pairset_get(known->hosts, block, 0),
                                            evidence_answered(known, block, port));
            columns[F_HOSTS_UNTRIED].rows[i] = to_byte((float)ss_mask_count(untried));
        }
    }
}
