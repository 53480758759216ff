// Describes candidates in bytes, most of them logarithms.
#include "groups.h"

#include "smartscan/base/vectorize.h"

#include <string.h>

enum { FAR = UINT8_MAX };

// About 4 log2(x + 1).
static uint8_t log_count(uint32_t x) {
    float value = (float)x + 1;
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint8_t)((bits >> 21) - 127 * 4);
}

// 0 before any answer.
static uint8_t log_hit_rate(const tally *counts) {
    uint32_t answers = counts->hits + counts->misses;
    return answers ? (uint8_t)(128 + log_count(4 * counts->hits) - log_count(4 * answers + 3)) : 0;
}

// A batch's candidates. Rows past `count` are zero.
typedef struct {
    size_t count;
    candidate entries[SS_COLUMN_ROWS];
    uint64_t highs[SS_COLUMN_ROWS], lows[SS_COLUMN_ROWS];
} candidate_batch;

// Most rows repeat the tag before, or name no group. Sorting out the others takes no branch, and
// lets their cache misses overlap.
static void describe_groups(const tally_table *table, const uint32_t *tags, size_t count,
                            ss_column *hosts, ss_column *rates) {
    uint32_t wanted[SS_COLUMN_ROWS + 1];
    uint16_t sources[SS_COLUMN_ROWS]; // 0 for no group, or else one past the place in `wanted`
    uint32_t found = 0, before = 0;
    for (size_t row = 0; row < count; row++) {
        __builtin_prefetch(&table->marks[tags[row] & table->mask]);
    }
    for (size_t row = 0; row < count; row++) {
        uint32_t held = tallies_may_hold(table, tags[row]);
        wanted[found] = tags[row];
        found += held & (tags[row] != before);
        sources[row] = (uint16_t)(found & -held);
        before = tags[row];
    }
    for (size_t i = 0; i < found; i++) {
        __builtin_prefetch(&table->slots[wanted[i] & table->mask]);
    }
    uint8_t host_counts[SS_COLUMN_ROWS + 1] = {0}, hit_rates[SS_COLUMN_ROWS + 1] = {0};
    for (size_t i = 0; i < found; i++) {
        const tally *counts = tallies_find(table, wanted[i]);
        host_counts[i + 1] = log_count(counts->hosts);
        hit_rates[i + 1] = log_hit_rate(counts);
    }
    for (size_t row = 0; row < count; row++) {
        hosts->rows[row] = host_counts[sources[row]];
        rates->rows[row] = hit_rates[sources[row]];
    }
}

// The context_tag of each row.
SS_VECTORIZED static void tag_rows(const candidate_batch *batch, context group, uint32_t *tags) {
    uint64_t high = (uint64_t)(CONTEXT_BITS[group] >> 64), low = (uint64_t)CONTEXT_BITS[group];
    for (size_t row = 0; row < SS_COLUMN_ROWS; row++) {
        tags[row] = tally_tag(halves_hash(batch->highs[row] & high, batch->lows[row] & low, 0));
    }
}

static void describe_context(const survey *known, context group, const candidate_batch *batch,
                             ss_column *hosts, ss_column *rates) {
    uint32_t tags[SS_COLUMN_ROWS];
    tag_rows(batch, group, tags);
    describe_groups(&known->contexts[group], tags, batch->count, hosts, rates);
}

static void describe_move(const survey *known, unsigned move, const candidate_batch *batch,
                          ss_column *rates) {
    uint32_t tags[SS_COLUMN_ROWS];
    for (size_t row = 0; row < batch->count; row++) {
        tags[row] = move_tag(move, &batch->entries[row]);
    }
    ss_column no_hosts;
    describe_groups(&known->moves[move], tags, batch->count, &no_hosts, rates);
}

// Trees cannot multiply. If two groups cut a third independently, a * b / whole hosts are in both.
static void describe_products(const ss_column *hosts, ss_column *products) {
    static const struct {
        context a, b, whole;
    } PRODUCTS[PRODUCT_COUNT] = {
        {P64, P48_ID, P48},
        {P64, P32_ID, P32},
        {P64, P56_ID, P56},
        {P48, BUT_SITE, P32},
        {P56_ID, P32_SUBNET_BYTE, P32},
        {P56_ID, BUT_SUBNET_MIDDLE, P48_ID},
        {P120, P48_LOW_BYTE, P48},
        {P112, P64_LOW_GROUP, P64},
        {P124, P116_LOW_NYBBLE, P116},
    };
    for (size_t i = 0; i < PRODUCT_COUNT; i++) {
        for (size_t row = 0; row < SS_COLUMN_ROWS; row++) {
            // An empty group is much less than a group of one.
            int a = hosts[PRODUCTS[i].a].rows[row], b = hosts[PRODUCTS[i].b].rows[row];
            products[i].rows[row] =
                (uint8_t)(128 + (a ? a : -8) + (b ? b : -8) - hosts[PRODUCTS[i].whole].rows[row]);
        }
    }
}

// Fine for small distances, and one step for each doubling after that.
static uint8_t log_distance(ss_ipv6 distance) {
    uint64_t high = (uint64_t)(distance >> 64), low = (uint64_t)distance;
    if (high) {
        return (uint8_t)(176 - __builtin_clzll(high));
    }
    return low >> 16 ? (uint8_t)(112 - __builtin_clzll(low)) : log_count((uint32_t)low);
}

// The gaps to the hosts before and after, in one order.
static void describe_order(const host_list *hosts, host_order order, const candidate_batch *batch,
                           ss_column *columns) {
    const ss_ipv6 *keys = (const ss_ipv6 *)hosts->keys[order]->data;
    size_t length = hosts->keys[order]->len, count = batch->count;
    ss_ipv6 own_keys[SS_COLUMN_ROWS];
    size_t places[SS_COLUMN_ROWS];
    for (size_t row = 0; row < count; row++) {
        own_keys[row] = key_in(order, batch->entries[row].address);
    }
    hosts_places(hosts, order, own_keys, count, places);
    for (size_t row = 0; row < count; row++) {
        size_t place = places[row];
        ss_ipv6 key = own_keys[row];
        ss_ipv6 below = place ? keys[place - 1] : 0;
        ss_ipv6 above = place < length ? keys[place] : ~(ss_ipv6)0;
        uint8_t down = log_distance(key - below), up = log_distance(above - key);
        uint8_t far_down = place >= 3 ? log_distance(key - keys[place - 3]) : FAR;
        uint8_t far_up = place + 2 < length ? log_distance(keys[place + 2] - key) : FAR;
        uint64_t gap = (uint64_t)(down < up ? key - below : above - key);
        columns[0].rows[row] = MIN(down, up);
        columns[1].rows[row] = MAX(down, up);
        columns[2].rows[row] = up;
        columns[3].rows[row] = MIN(far_down, far_up);
        columns[4].rows[row] = (uint8_t)__builtin_ctzll(gap | UINT64_C(1) << 63);
        columns[5].rows[row] = (uint8_t)MIN(nybble_count(nonzero_nybbles(key ^ below)),
                                            nybble_count(nonzero_nybbles(key ^ above)));
    }
}

// How many digits are a to f, which people who number in decimal never use.
static uint8_t letters(uint64_t x) {
    return (uint8_t)__builtin_popcountll(x & (x << 1 | x << 2) & UINT64_C(0x8888888888888888));
}

static void describe_candidate(const candidate *entry, size_t row, ss_column *column) {
    for (unsigned i = 0; i < RULE_COUNT; i++) {
        column++->rows[row] = entry->votes[i];
    }
    uint64_t identifier = (uint64_t)entry->address;
    uint16_t subnet = (uint16_t)(entry->address >> 64);
    column++->rows[row] = (uint8_t)__builtin_ctz(entry->changed);
    column++->rows[row] = (uint8_t)nybble_count(entry->changed);
    column++->rows[row] = log_distance(identifier);
    column++->rows[row] = identifier & 15;
    column++->rows[row] = letters(identifier & 0xffff);
    column++->rows[row] = log_count(subnet);
    column++->rows[row] = subnet & 15;
    column->rows[row] = letters(subnet);
}

void survey_describe(const survey *known, const uint32_t *indexes, size_t count,
                     ss_column *columns) {
    candidate_batch batch = {.count = count};
    for (size_t row = 0; row < count; row++) {
        batch.entries[row] = *pool_at(&known->pool, indexes[row]);
        batch.highs[row] = (uint64_t)(batch.entries[row].address >> 64);
        batch.lows[row] = (uint64_t)batch.entries[row].address;
    }
    for (context group = P32; group < (context)CONTEXT_COUNT; group++) {
        describe_context(known, group, &batch, &columns[group], &columns[CONTEXT_COUNT + group]);
    }
    ss_column *next = columns + CONTEXT_COUNT + CONTEXT_COUNT;
    for (unsigned move = 0; move < MOVE_COUNT; move++) {
        describe_move(known, move, &batch, next++);
    }
    describe_products(columns, next);
    next += PRODUCT_COUNT;
    for (host_order order = 0; order < ORDER_COUNT; order++, next += ORDER_FEATURES) {
        describe_order(&known->hosts, order, &batch, next);
    }
    for (size_t row = 0; row < count; row++) {
        describe_candidate(&batch.entries[row], row, next);
    }
}
