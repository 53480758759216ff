#include "rules.h"

enum {
    NEIGHBOURS = 6, // on each side, in each order
    STRIDE_NEIGHBOURS = 2,
    SIBLINGS = 2,
    STEPS = 4,
    PLAIN_NYBBLES = 6, // an identifier with no more non-zero digits was probably set by hand
};

// Sets of digits.
enum { LAST = 0x1, LOW_BYTE = 0x3, LOW_GROUP = 0xf, SUBNET_BYTE = 0x30000, SITE_LAST = 0x100000 };

typedef struct {
    const host_list *hosts;
    candidate_pool *pool;
    ss_ipv6 host;
    nybble_set varying;
    nybble_set shapes[4 * ORDER_COUNT * NEIGHBOURS + 3]; // of the regions that it lies in
    unsigned shape_count;
} proposer;

static void propose(const proposer *self, rule why, ss_ipv6 address) {
    if (address != self->host && address >> 96 == self->host >> 96) {
        pool_propose(self->pool,
                     (proposal){address, nonzero_nybbles(address ^ self->host), (uint8_t)why, 1});
    }
}

static bool is_plain(ss_ipv6 address) {
    return nybble_count(nonzero_nybbles((uint64_t)address)) <= PLAIN_NYBBLES;
}

static ss_ipv6 splice(ss_ipv6 start, ss_ipv6 end, unsigned end_bits) {
    ss_ipv6 mask = ((ss_ipv6)1 << end_bits) - 1;
    return (start & ~mask) | (end & mask);
}

static void cross(const proposer *self, rule why, ss_ipv6 other, unsigned end_bits) {
    propose(self, why, splice(self->host, other, end_bits));
    propose(self, why, splice(other, self->host, end_bits));
}

static void add_shape(proposer *self, nybble_set loose) {
    bool wanted = nybble_count(loose) >= 2 && nybble_count(loose) <= MOST_FREE_NYBBLES;
    for (unsigned i = 0; wanted && i < self->shape_count; i++) {
        wanted = self->shapes[i] != loose;
    }
    if (wanted) {
        self->shapes[self->shape_count++] = loose;
    }
}

// Swaps ends at each border of a group, and of the last byte, that has differences on both sides.
static void propose_crossovers(const proposer *self, ss_ipv6 other) {
    static const unsigned END_BITS[] = {8, 16, 32, 48, 64, 80};
    ss_ipv6 difference = self->host ^ other;
    if (nybble_count(nonzero_nybbles(difference)) > 6 &&
        !(is_plain(other) && is_plain(self->host))) {
        return;
    }
    ss_ipv6 swapped = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(END_BITS); i++) {
        ss_ipv6 end = splice(0, difference, END_BITS[i]);
        if (end != swapped && end != difference) {
            cross(self, RULE_CROSSOVER, other, END_BITS[i]);
        }
        swapped = end;
    }
}

// Copies the hosts around `from` in its /64 to the /64 of `to`.
static void copy_subnet(const proposer *self, ss_ipv6 from, ss_ipv6 to) {
    size_t place = hosts_place(self->hosts, BY_ADDRESS, from);
    for (size_t i = place - NEIGHBOURS; i != place + NEIGHBOURS + 1; i++) {
        ss_ipv6 other;
        if (i != place && hosts_at(self->hosts, BY_ADDRESS, i, from, &other) &&
            other >> 64 == from >> 64) {
            propose(self, RULE_SIBLING, splice(to, other, 64));
        }
    }
}

static void visit_side(proposer *self, host_order order, size_t place, bool upwards) {
    nybble_set so_far = 0;
    ss_ipv6 host = self->host, other;
    for (size_t i = 1; i <= NEIGHBOURS &&
                       hosts_at(self->hosts, order, upwards ? place + i : place - i, host, &other);
         i++) {
        nybble_set differing = nonzero_nybbles(host ^ other);
        so_far |= differing;
        add_shape(self, differing);
        add_shape(self, so_far);
        if (nybble_count(differing) <= 3) {
            self->varying |= differing;
        }
        if (i <= STRIDE_NEIGHBOURS && nybble_count(differing) <= 6) {
            propose(self, RULE_STRIDE, 2 * host - other);
            propose(self, RULE_STRIDE, 2 * other - host);
        }
        if (order == BY_ADDRESS) {
            propose_crossovers(self, other);
        } else if (i <= SIBLINGS && (uint64_t)other == (uint64_t)host) {
            copy_subnet(self, other, host);
            copy_subnet(self, host, other);
        }
    }
}

static void propose_nybbles(const proposer *self) {
    for (nybble_set left = self->varying; left; left &= left - 1) {
        for (unsigned flip = 1; flip < 16; flip++) {
            propose(self, RULE_NYBBLE, self->host ^ (ss_ipv6)flip << 4 * __builtin_ctz(left));
        }
    }
}

// Counts from the last digit of each run of varying digits.
static void propose_steps(const proposer *self) {
    for (nybble_set left = self->varying & ~(self->varying << 1); left; left &= left - 1) {
        for (unsigned step = 1; step <= STEPS; step++) {
            ss_ipv6 distance = (ss_ipv6)step << 4 * __builtin_ctz(left);
            propose(self, RULE_STEP, self->host + distance);
            propose(self, RULE_STEP, self->host - distance);
        }
    }
}

static void propose_common(const proposer *self) {
    for (unsigned low = 0; low <= 2; low++) {
        propose(self, RULE_COMMON, splice(self->host, low, 64));
        propose(self, RULE_COMMON, splice(self->host, SS_IPV6(low, 1), 80));
    }
    propose(self, RULE_COMMON, splice(self->host, 1, 96));
    propose(self, RULE_COMMON, splice(self->host, 1, 16));
}

void rules_apply(const host_list *hosts, ss_ipv6 host, candidate_pool *pool,
                 region_queue *regions) {
    proposer self = {hosts, pool, host, .varying = LAST};
    add_shape(&self, LOW_BYTE);
    add_shape(&self, LOW_GROUP);
    if (is_plain(host)) {
        add_shape(&self, SUBNET_BYTE);
        self.varying |= LOW_BYTE | SUBNET_BYTE | SITE_LAST;
    }
    for (host_order order = 0; order < ORDER_COUNT; order++) {
        size_t place = hosts_place(hosts, order, host);
        visit_side(&self, order, place, false);
        visit_side(&self, order, place, true);
    }
    propose_nybbles(&self);
    propose_steps(&self);
    propose_common(&self);
    for (unsigned i = 0; i < self.shape_count; i++) {
        region_queue_note(regions, host, self.shapes[i]);
    }
}
