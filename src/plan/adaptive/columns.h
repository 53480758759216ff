// The adaptive planner's features. Each is a byte, and they are made 256 rows at a time: the blocks
// of a /16, or the addresses of a block. Changing one needs a new FEATURE_SET and a new prior.
#pragma once

#include "evidence.h"
#include "marks.h"
#include "smartscan/learn/forest.h"

#include <string.h>

enum { FEATURE_SET = 1 };

// clang-format off
// What one ledger says about a block. Rates other than the first are relative to it.
#define LEDGER_FEATURES(X)                                                                         \
    X(RATE) X(RATE_22) X(RATE_20) X(RATE_18) X(RATE_STRETCH) X(RATE_16) X(RATE_12) X(RATE_AS)      \
    X(RATE_ALL) X(TRIED) X(FOUND) X(TRIED_22) X(FOUND_22) X(FOUND_STRETCH) X(FOUND_AS) X(NEAREST)  \
    X(ADJACENT)

#define SHAPE_FEATURES(X) X(AS_SIZE) X(STRETCH_SIZE) X(HOSTS) X(HOSTS_UNTRIED) X(RATE_ON_HOSTS)

#define ADDRESS_FEATURES(X)                                                                        \
    X(LOCAL_RATE) X(BLOCK_RATE) X(HITS_30) X(SILENT_30) X(HITS_29) X(SILENT_29) X(HITS_28)         \
    X(SILENT_28) X(RATE_27) X(RATE_26) X(RATE_25) X(HITS_1) X(SILENT_1) X(HITS_4) X(SILENT_4)      \
    X(RATE_8) X(RATE_32) X(HIT_BELOW) X(HIT_ABOVE) X(HIT_NEAREST) X(HIT_FARTHER) X(STRIDE_HITS)    \
    X(LAST_BYTE) X(LOW_BITS) X(BYTE_LIFT) X(TWIN_HITS) X(TWIN_SILENT) X(GROUP_BYTE_HITS)           \
    X(GROUP_BYTE_LIFT) X(OPEN_ELSEWHERE) X(CLOSED_ELSEWHERE) X(HOST_NEAREST) X(HOSTS_4)            \
    X(HOST_RATE_29) X(HOST_RATE_27) X(BLOCK_RATE_ON_HOSTS) X(LIKENESS) X(IN_HISTORY)               \
    X(HISTORY_NEAREST) X(HISTORY_8)
// clang-format on

#define AS_ENUMERATOR(name) F_##name,

enum { LEDGER_FEATURES(AS_ENUMERATOR) LEDGER_WIDTH };
enum { REPLY_BITS = 8 }; // of the leading ports: 0 closed, 1 unknown, 2 open
enum {
    DISCOVERY_COLUMNS = 0,
    PROBE_COLUMNS = LEDGER_WIDTH,
    ANY_PORT_COLUMNS = 2 * LEDGER_WIDTH,
    HISTORY_COLUMNS = 3 * LEDGER_WIDTH,
    LAST_LEDGER_COLUMN = 4 * LEDGER_WIDTH - 1,
    SHAPE_FEATURES(AS_ENUMERATOR) BLOCK_WIDTH,
    LAST_BLOCK_COLUMN = BLOCK_WIDTH - 1,
    ADDRESS_FEATURES(AS_ENUMERATOR) REPLY_COLUMNS,
    ADDRESS_WIDTH = REPLY_COLUMNS + REPLY_BITS,
};

// The columns of one group on one port.
typedef struct {
    ss_column columns[BLOCK_WIDTH];
    const block_group *group;
    uint32_t port;
    uint32_t blocks[SS_COLUMN_ROWS]; // by position; SS_NONE where there is none
    bool has_bytes;
    byte_counts bytes; // of its cells with a responder
} group_view;

// Reuses what does not depend on the port, when the view already shows the group.
void group_view_show(group_view *view, const evidence *known, const block_group *group,
                     uint32_t port);
const byte_counts *group_view_bytes(group_view *view, const evidence *known);

// Fills ADDRESS_WIDTH columns for a block of the view.
void address_features(group_view *view, const evidence *known, uint32_t block, ss_column *columns);

// Logarithms are stored as codes: CODES_PER_OCTAVE steps for each doubling, and CODE_OF_ONE for 1.
enum { CODES_PER_OCTAVE = 9, CODE_OF_ONE = 225 };
#define LN_2 0.693147181F

// Off by at most 0.06, but the same on every processor, and it vectorises.
SS_INLINE float rough_log2(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (float)bits * 0x1p-23F - 126.94F;
}

SS_INLINE float rough_exp2(float x) {
    int32_t bits = (int32_t)((CLAMP(x, -60.0F, 60.0F) + 126.94F) * 0x1p23F);
    memcpy(&x, &bits, sizeof x);
    return x;
}

SS_INLINE uint8_t to_byte(float x) {
    int32_t whole = (int32_t)x;
    return (uint8_t)CLAMP(whole, 0, 255);
}

SS_INLINE uint8_t rate_code(float rate) {
    return to_byte(CODE_OF_ONE + CODES_PER_OCTAVE * rough_log2(rate));
}

SS_INLINE uint8_t ratio_code(float ratio) {
    return to_byte(128 + CODES_PER_OCTAVE * rough_log2(ratio));
}

SS_INLINE uint8_t count_code(float count) {
    return to_byte(CODES_PER_OCTAVE * rough_log2(1 + count));
}

SS_INLINE float code_margin(uint8_t code) {
    return (float)(code - CODE_OF_ONE) * (LN_2 / CODES_PER_OCTAVE);
}

// A rate that starts from `prior`, which is worth `weight` finds.
SS_INLINE float smoothed(float found, float tried, float prior, float weight) {
    return prior * (found + weight) / (tried * prior + weight);
}
