#include "smartscan/ipv6/hunt.h"

#include "aliases.h"

#include <stdatomic.h>

enum { LEAST_ROUND = 256, DEFAULT_ROUNDS = 30 };

typedef struct {
    ss_ipv6 address;
    uint32_t stand_in;
    bool reported; // to the generator
} held_hit;

typedef struct {
    ss_planner planner;
    const ss_space *space;
    ss_hunt *hunt;
    ss_generator *generator;
    alias_watch *watch;
    guint excluded;            // of the aliased prefixes, those that the generator knows
    GArray *waiting;           // of ss_ipv6: generated, and held back by the watch
    GArray *held_hits;         // of held_hit: not yet known to be hosts
    _Atomic uint8_t *verdicts; // by rank
    unsigned unobserved;
    uint32_t block; // the addresses of the round that are not yet in it
    ss_mask pending;
} hunter;

static void flush_block(hunter *self, ss_round *round) {
    for (uint32_t port = 0; port < self->space->port_count; port++) {
        ss_round_add(round, self->block, port, self->pending);
    }
    self->pending = SS_MASK_EMPTY;
}

static void add_address(hunter *self, ss_round *round, ss_ipv6 address) {
    uint32_t stand_in = ss_stand_ins_bind(self->hunt->stand_ins, address);
    uint32_t block = ss_space_block(self->space, stand_in);
    if (block != self->block) {
        flush_block(self, round);
        self->block = block;
    }
    ss_mask_add(&self->pending, stand_in & 255);
    self->hunt->addresses++;
}

static uint64_t room(const hunter *self) {
    return self->space->address_count - self->hunt->addresses;
}

static void add_tests(hunter *self, ss_round *round) {
    for (ss_ipv6 address; room(self) && alias_next_test(self->watch, &address);) {
        if (ss_stand_in_of(self->hunt->stand_ins, address)) {
            alias_note_answer(self->watch, address, false);
        } else {
            add_address(self, round, address);
            self->hunt->alias_tests++;
        }
    }
}

// Sends what the watch admits of the waiting addresses from `first` on, and keeps the rest in
// order.
static void add_waiting(hunter *self, ss_round *round, guint first, uint64_t until) {
    guint kept = first;
    for (guint i = first; i < self->waiting->len; i++) {
        ss_ipv6 address = g_array_index(self->waiting, ss_ipv6, i);
        if (alias_covers(self->watch, address) || ss_stand_in_of(self->hunt->stand_ins, address)) {
            continue;
        }
        if (self->hunt->addresses < until && alias_admit(self->watch, address)) {
            add_address(self, round, address);
        } else {
            g_array_index(self->waiting, ss_ipv6, kept++) = address;
        }
    }
    g_array_set_size(self->waiting, kept);
}

static bool plan(ss_planner *planner, ss_round *round, GError **error) {
    hunter *self = (hunter *)planner;
    ss_generator *generator = self->generator;
    add_tests(self, round);
    uint64_t size = generator->round_size ? generator->round_size(generator)
                                          : self->space->address_count / DEFAULT_ROUNDS;
    // The last of the budget goes out in halves, leaving room to test what it finds.
    uint64_t spare = room(self) - MIN(room(self), alias_tests_to_come(self->watch));
    size = MIN(spare, MAX(LEAST_ROUND, MIN(size, spare / 2)));
    uint64_t until = self->hunt->addresses + size;
    add_waiting(self, round, 0, until);
    bool ok = true;
    for (bool more = true; ok && more && self->hunt->addresses < until;) {
        guint first = self->waiting->len;
        ok = generator->next(generator, until - self->hunt->addresses, self->waiting, error);
        more = self->waiting->len > first;
        add_waiting(self, round, first, until);
        // Only an idle round needs more: others have answers to wait for.
        more &= !self->unobserved && !round->pair_count && !ss_mask_any(self->pending);
    }
    flush_block(self, round);
    self->unobserved += round->pair_count > 0;
    return ok;
}

static void set_verdict(hunter *self, uint32_t stand_in, ss_verdict verdict) {
    atomic_store(&self->verdicts[ss_stand_in_rank(self->hunt->stand_ins, stand_in)],
                 (uint8_t)verdict);
}

static void note_answer(hunter *self, uint32_t stand_in, bool answered, GArray *misses) {
    ss_ipv6 address = ss_stand_in_address(self->hunt->stand_ins, stand_in);
    if (alias_note_answer(self->watch, address, answered)) {
        set_verdict(self, stand_in, SS_VERDICT_DROP);
    } else if (answered) {
        g_array_append_vals(self->held_hits, &(held_hit){address, .stand_in = stand_in}, 1);
    } else {
        g_array_append_val(misses, address);
        set_verdict(self, stand_in, SS_VERDICT_KEEP);
    }
}

// The generator hears of a hit unless it is suspect; the output, only once its /64 is cleared.
static void review_hits(hunter *self, GArray *hits) {
    guint kept = 0;
    for (guint i = 0; i < self->held_hits->len; i++) {
        held_hit hit = g_array_index(self->held_hits, held_hit, i);
        alias_status status = alias_status_of(self->watch, hit.address);
        if (!hit.reported && (status == ALIAS_UNKNOWN || status == ALIAS_CLEARED)) {
            g_array_append_val(hits, hit.address);
            hit.reported = true;
        }
        if (status == ALIAS_CLEARED || status == ALIAS_FOUND) {
            set_verdict(self, hit.stand_in,
                        status == ALIAS_CLEARED ? SS_VERDICT_KEEP : SS_VERDICT_DROP);
        } else {
            g_array_index(self->held_hits, held_hit, kept++) = hit;
        }
    }
    g_array_set_size(self->held_hits, kept);
}

static void observe(ss_planner *planner, const ss_round *round, const ss_mask *answers) {
    hunter *self = (hunter *)planner;
    ss_generator *generator = self->generator;
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    g_autoptr(GArray) misses = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    for (guint first = 0; first < round->picks->len; first += self->space->port_count) {
        const ss_pick *pick = ss_round_pick(round, first);
        ss_mask answered = SS_MASK_EMPTY;
        for (guint i = first; i < MIN(round->picks->len, first + self->space->port_count); i++) {
            answered = ss_mask_or(answered, answers[i]);
        }
        SS_MASK_FOR_EACH(bit, pick->mask) {
            note_answer(self, self->space->prefixes[pick->block] << 8 | bit,
                        ss_mask_has(&answered, bit), misses);
        }
    }
    review_hits(self, hits);
    for (; generator->exclude && self->excluded < self->hunt->aliased->len; self->excluded++) {
        generator->exclude(generator, ss_ranges6_at(self->hunt->aliased, self->excluded));
    }
    if (generator->learn) {
        generator->learn(generator, hits, misses);
    }
    self->unobserved--;
}

static ss_verdict verdict(const ss_planner *planner, uint32_t address) {
    const hunter *self = (const hunter *)planner;
    return atomic_load(&self->verdicts[ss_stand_in_rank(self->hunt->stand_ins, address)]);
}

static void free_hunter(ss_planner *planner) {
    hunter *self = (hunter *)planner;
    self->generator->free(self->generator);
    alias_watch_free(self->watch);
    g_array_unref(self->waiting);
    g_array_unref(self->held_hits);
    g_free((void *)self->verdicts);
    g_free(self);
}

static ss_planner *new_hunter(const ss_plan_options *options, GError **error) {
    ss_hunt *hunt = options->method_options;
    ss_generator *generator = hunt->kind->create(&hunt->generator, error);
    if (!generator) {
        return NULL;
    }
    hunter *self = g_new(hunter, 1);
    *self = (hunter){{plan, observe, .free = free_hunter, .verdict = verdict, .phase = "hunting"},
                     options->space,
                     hunt,
                     generator,
                     alias_watch_new(hunt->generator.scope,
                                     ss_derive_key(options->seed, "alias tests"), hunt->aliased),
                     .waiting = g_array_new(FALSE, FALSE, sizeof(ss_ipv6)),
                     .held_hits = g_array_new(FALSE, FALSE, sizeof(held_hit)),
                     .verdicts = g_new0(_Atomic uint8_t, options->space->address_count)};
    return &self->planner;
}

const ss_method SS_HUNT_METHOD = {"closed-loop", new_hunter, false};
