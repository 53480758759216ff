// Counts and distances over the 256 rows of a column, of which some are marked.
#pragma once

#include "smartscan/base/mask.h"
#include "smartscan/base/vectorize.h"

#include <glib.h>
#include <string.h>

enum { MARK_ROWS = SS_BLOCK_SIZE, MARK_MARGIN = 64 };

#define EACH_BYTE UINT64_C(0x0101010101010101)

// Bytes with room on both sides, so that windows can slide off the ends.
typedef struct {
    uint8_t before[MARK_MARGIN], rows[MARK_ROWS], after[MARK_MARGIN];
} padded;

SS_INLINE const uint8_t *shifted(const padded *bytes, int by) {
    return (const uint8_t *)bytes + MARK_MARGIN + by;
}

// One byte, 0 or 1, for each bit.
SS_INLINE void spread(ss_mask mask, uint8_t *restrict bytes) {
    static const uint64_t SHIFTS[8] = {0, 8, 16, 24, 32, 40, 48, 56};
    uint64_t ones[MARK_ROWS / 8];
    for (unsigned word = 0; word < SS_MASK_WORDS; word++) {
        // Left as a loop, this vectorises.
#pragma GCC unroll 1
        for (unsigned i = 0; i < 8; i++) {
            uint64_t bits = mask.words[word] >> SHIFTS[i] & 255;
            bits = (bits | bits << 28) & UINT64_C(0x0000000f0000000f);
            bits = (bits | bits << 14) & UINT64_C(0x0003000300030003);
            ones[8 * word + i] = GUINT64_TO_LE((bits | bits << 7) & EACH_BYTE);
        }
    }
    memcpy(bytes, ones, sizeof ones);
}

SS_INLINE void add_spread(ss_mask mask, uint8_t *sums) {
    uint8_t bytes[MARK_ROWS];
    if (ss_mask_any(mask)) {
        spread(mask, bytes);
        for (unsigned i = 0; i < MARK_ROWS; i++) {
            sums[i] += bytes[i];
        }
    }
}

typedef struct {
    padded bits;   // 0 or 1
    padded totals; // the marks up to each row, its own included, modulo 256
} marks;

SS_INLINE void marks_init(marks *self, ss_mask mask) {
    memset(&self->bits, 0, sizeof self->bits);
    spread(mask, self->bits.rows);
    uint64_t totals[MARK_ROWS / 8];
    memcpy(totals, self->bits.rows, sizeof totals);
    uint64_t earlier = 0;
    for (unsigned i = 0; i < MARK_ROWS / 8; i++) {
        // Only the very last byte can reach 256, and its carry falls off the end.
        uint64_t own = GUINT64_FROM_LE(totals[i]) * EACH_BYTE;
        totals[i] = GUINT64_TO_LE(own + earlier * EACH_BYTE);
        earlier += own >> 56;
    }
    memset(self->totals.before, 0, MARK_MARGIN);
    memcpy(self->totals.rows, totals, sizeof totals);
    memset(self->totals.after, (uint8_t)earlier, MARK_MARGIN);
}

// The marks within `reach` (under MARK_MARGIN) of each row, the row's own left out.
SS_INLINE void window_counts(const marks *self, int reach, uint8_t *restrict counts) {
    for (int i = 0; i < MARK_ROWS; i++) {
        counts[i] = (uint8_t)(shifted(&self->totals, reach)[i] -
                              shifted(&self->totals, -reach - 1)[i] - self->bits.rows[i]);
    }
}

// The marks in the `index`th run of `length` (under 256) rows.
SS_INLINE uint8_t run_count(const marks *self, int length, int index) {
    const uint8_t *before = shifted(&self->totals, length * index - 1);
    return (uint8_t)(before[length] - before[0]);
}

// For each row, the marks in its aligned run of 4, of 8 and of 16 rows.
SS_INLINE void aligned_counts(const marks *self, uint8_t *restrict of_4, uint8_t *restrict of_8,
                              uint8_t *restrict of_16) {
    uint32_t fours[MARK_ROWS / 4];
    uint64_t eights[MARK_ROWS / 8];
    uint64_t sixteens[MARK_ROWS / 8];
    memcpy(fours, self->bits.rows, sizeof fours);
    for (unsigned i = 0; i < MARK_ROWS / 4; i++) {
        fours[i] = (fours[i] * (uint32_t)EACH_BYTE >> 24) * (uint32_t)EACH_BYTE;
    }
    memcpy(eights, fours, sizeof eights);
    for (unsigned i = 0; i < MARK_ROWS / 8; i++) {
        eights[i] += eights[i] << 32 | eights[i] >> 32;
    }
    for (unsigned i = 0; i < MARK_ROWS / 16; i++) {
        sixteens[2 * i] = sixteens[2 * i + 1] = eights[2 * i] + eights[2 * i + 1];
    }
    memcpy(of_4, fours, MARK_ROWS);
    memcpy(of_8, eights, MARK_ROWS);
    memcpy(of_16, sixteens, MARK_ROWS);
}

// From each row to the nearest marked one at or below it, and at or above it; 255 for none.
typedef struct {
    uint8_t below[MARK_ROWS], above[MARK_ROWS], nearest[MARK_ROWS];
} distances;

// A row is marked where its byte is not 0.
void find_distances(const uint8_t *bytes, distances *result);
