// A set of addresses within one /24: bit i stands for last byte i.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SS_BLOCK_SIZE = 256, SS_MASK_WORDS = 4 };

typedef struct {
    uint64_t words[SS_MASK_WORDS];
} ss_mask;

#define SS_MASK_EMPTY ((ss_mask){{0}})
#define SS_MASK_FULL ((ss_mask){{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}})

// Runs the statement that follows for each member `bit`, in rising order.
// NOLINTBEGIN(bugprone-macro-parentheses): `bit` is being declared
#define SS_MASK_FOR_EACH(bit, mask)                                                                \
    for (unsigned bit = ss_mask_next(&(mask), 0); (bit) < SS_BLOCK_SIZE;                           \
         (bit) = ss_mask_next(&(mask), (bit) + 1))
// NOLINTEND(bugprone-macro-parentheses)

static inline bool ss_mask_has(const ss_mask *mask, unsigned bit) {
    return mask->words[bit >> 6] >> (bit & 63) & 1;
}

static inline void ss_mask_add(ss_mask *mask, unsigned bit) {
    mask->words[bit >> 6] |= UINT64_C(1) << (bit & 63);
}

static inline ss_mask ss_mask_of(unsigned bit) {
    ss_mask mask;
    for (unsigned i = 0; i < SS_MASK_WORDS; i++) {
        mask.words[i] = (uint64_t)(i == bit >> 6) << (bit & 63);
    }
    return mask;
}

static inline ss_mask ss_mask_and(ss_mask a, ss_mask b) {
    for (unsigned i = 0; i < SS_MASK_WORDS; i++) {
        a.words[i] &= b.words[i];
    }
    return a;
}

static inline ss_mask ss_mask_or(ss_mask a, ss_mask b) {
    for (unsigned i = 0; i < SS_MASK_WORDS; i++) {
        a.words[i] |= b.words[i];
    }
    return a;
}

static inline ss_mask ss_mask_minus(ss_mask a, ss_mask b) {
    for (unsigned i = 0; i < SS_MASK_WORDS; i++) {
        a.words[i] &= ~b.words[i];
    }
    return a;
}

static inline bool ss_mask_any(ss_mask mask) {
    return (mask.words[0] | mask.words[1] | mask.words[2] | mask.words[3]) != 0;
}

static inline unsigned ss_mask_count(ss_mask mask) {
    unsigned count = 0;
    for (unsigned i = 0; i < SS_MASK_WORDS; i++) {
        count += (unsigned)__builtin_popcountll(mask.words[i]);
    }
    return count;
}

// The members below `end`, which may be 0 to 256.
static inline ss_mask ss_mask_below(unsigned end) {
    ss_mask mask;
    for (unsigned i = 0; i < SS_MASK_WORDS; i++) {
        unsigned bits = end > i * 64 ? end - i * 64 : 0;
        mask.words[i] = bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
    }
    return mask;
}

static inline ss_mask ss_mask_span(unsigned first, unsigned last) {
    return ss_mask_minus(ss_mask_below(last + 1), ss_mask_below(first));
}

// The first member at or after `from`, or SS_BLOCK_SIZE.
static inline unsigned ss_mask_next(const ss_mask *mask, unsigned from) {
    for (; from < SS_BLOCK_SIZE; from = (from | 63) + 1) {
        uint64_t rest = mask->words[from >> 6] >> (from & 63);
        if (rest) {
            return from + (unsigned)__builtin_ctzll(rest);
        }
    }
    return SS_BLOCK_SIZE;
}

// The member that has `rank` members below it. `rank` must be less than the count.
static inline unsigned ss_mask_select(const ss_mask *mask, unsigned rank) {
    unsigned base = 0;
    uint64_t word = mask->words[0];
    for (unsigned count; rank >= (count = (unsigned)__builtin_popcountll(word));) {
        rank -= count;
        base += 64;
        word = mask->words[base >> 6];
    }
    for (; rank; rank--) {
        word &= word - 1;
    }
    return base + (unsigned)__builtin_ctzll(word);
}

// Whether these responders make a /24 that answers for every address. Middleboxes often leave
// out the network and broadcast addresses.
static inline bool ss_mask_answers_all(ss_mask responders) {
    return !ss_mask_any(ss_mask_minus(ss_mask_span(1, 254), responders));
}
