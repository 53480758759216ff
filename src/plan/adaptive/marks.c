#include "marks.h"

enum { ROWS = MARK_ROWS };

SS_INLINE uint8_t shorter(uint8_t own, uint8_t other, uint8_t gap) {
    uint8_t limit = (uint8_t)(255 - gap);
    uint8_t through = (uint8_t)((other < limit ? other : limit) + gap);
    return own < through ? own : through;
}

// Each step is a shifted minimum, which vectorises, and reaches four times as far as the last.
SS_VECTORIZED void find_distances(const uint8_t *bytes, distances *result) {
    uint8_t line[3 * ROWS]; // those above, then no marks, then those below
    uint8_t *above = line;
    uint8_t *below = line + 2 * ROWS;
    memset(line + ROWS, 255, ROWS);
    for (int i = 0; i < ROWS; i++) {
        result->below[i] = result->above[i] = bytes[i] ? 0 : 255;
    }
#pragma GCC unroll 4
    for (int reach = 1; reach < ROWS; reach *= 4) {
        memcpy(below, result->below, ROWS);
        memcpy(above, result->above, ROWS);
#pragma GCC unroll 3
        for (int gap = reach; gap < 4 * reach; gap += reach) {
            for (int i = 0; i < ROWS; i++) {
                result->below[i] = shorter(result->below[i], below[i - gap], (uint8_t)gap);
                result->above[i] = shorter(result->above[i], above[i + gap], (uint8_t)gap);
            }
        }
    }
    for (int i = 0; i < ROWS; i++) {
        result->nearest[i] = MIN(result->below[i], result->above[i]);
    }
}
