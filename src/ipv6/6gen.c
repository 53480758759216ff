// 6Gen (Murdock et al., IMC 2017) with loose ranges: a digit is either fixed or wholly free. Every
// seed starts a cluster, and the cluster whose growth leaves the densest range grows next.
#include "nybbles.h"

#include "smartscan/ipv6/generator.h"

// The paper searches all seeds for a cluster's nearest. Searching only this many on each side, in
// address order, keeps the time linear in the number of seeds.
enum { SEARCHED_SEEDS = 256, LEAST_SEEDS = 2, MOST_FREE_NYBBLES = 16, MOST_REFUSALS = 4096 };

typedef struct {
    guint seed;
    nybble_set grown; // the free digits after its next growth
    double density;   // of the seeds then
} cluster;

typedef struct {
    ss_generator generator;
    ss_generator_options options;
    GSequence *clusters; // the next to grow first
    GHashTable *ranges;  // that have been started
    GHashTable *taken;   // seeds and addresses given
    ss_ranges6 *excluded;
    ss_ipv6 base, bits, offset; // the range being listed; no bits between ranges
    unsigned refusals;          // addresses in a row that were out of scope; too many end a range
} six_gen;

// Denser first, then smaller.
static int compare_clusters(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    const cluster *one = a, *other = b;
    if (one->density != other->density) {
        return one->density > other->density ? -1 : 1;
    }
    int larger = (int)nybble_count(one->grown) - (int)nybble_count(other->grown);
    return larger ? larger : (one->seed > other->seed) - (one->seed < other->seed);
}

// Queues the densest growth towards one of the nearest seeds outside the range.
static void plan_growth(six_gen *self, guint seed, nybble_set loose) {
    const ss_ipv6 *seeds = (const ss_ipv6 *)self->options.seeds->data;
    guint end = MIN(seed + SEARCHED_SEEDS + 1, self->options.seeds->len);
    nybble_set nearest[2 * SEARCHED_SEEDS];
    unsigned distance = MOST_FREE_NYBBLES - nybble_count(loose), count = 0, inside = 0;
    for (guint i = seed - MIN(seed, SEARCHED_SEEDS); i < end; i++) {
        nybble_set outside = nonzero_nybbles(seeds[i] ^ seeds[seed]) & ~loose;
        if (!outside) {
            inside++;
        } else if (nybble_count(outside) <= distance) {
            count = nybble_count(outside) < distance ? 0 : count;
            distance = nybble_count(outside);
            nearest[count++] = outside;
        }
    }
    cluster best = {.seed = seed};
    for (unsigned i = 0; i < count; i++) {
        unsigned gained = 0;
        for (unsigned j = i; j < count; j++) {
            gained += nearest[j] == nearest[i];
        }
        double size = (double)((ss_ipv6)1 << 4 * (nybble_count(loose) + distance));
        if ((inside + gained) / size > best.density) {
            best = (cluster){seed, loose | nearest[i], (inside + gained) / size};
        }
    }
    if (count) {
        g_sequence_insert_sorted(self->clusters, g_memdup2(&best, sizeof best), compare_clusters,
                                 NULL);
    }
}

// A cluster that grows into another's range ends there.
static bool start_range(six_gen *self) {
    while (!g_sequence_is_empty(self->clusters)) {
        GSequenceIter *first = g_sequence_get_begin_iter(self->clusters);
        cluster growing = *(const cluster *)g_sequence_get(first);
        g_sequence_remove(first);
        ss_ipv6 bits = nybble_bits(growing.grown);
        nybble_pattern area = {g_array_index(self->options.seeds, ss_ipv6, growing.seed) & ~bits,
                               growing.grown};
        if (g_hash_table_add(self->ranges, g_memdup2(&area, sizeof area))) {
            plan_growth(self, growing.seed, growing.grown);
            self->base = area.base;
            self->bits = bits;
            self->offset = 0;
            self->refusals = 0;
            return true;
        }
    }
    return false;
}

static bool next(ss_generator *generator, size_t count, GArray *out, GError **error G_GNUC_UNUSED) {
    six_gen *self = (six_gen *)generator;
    while (count && (self->bits || start_range(self))) {
        ss_ipv6 address = self->base | self->offset;
        if (!ss_ranges6_has(self->options.scope, address) ||
            ss_ranges6_has(self->excluded, address)) {
            self->refusals++;
        } else if (g_hash_table_add(self->taken, g_memdup2(&address, sizeof address))) {
            g_array_append_val(out, address);
            self->refusals = 0;
            count--;
        }
        self->offset = next_within(self->offset, self->bits);
        if (!self->offset || self->refusals == MOST_REFUSALS) {
            self->bits = 0;
        }
    }
    return true;
}

static void exclude(ss_generator *generator, ss_range6 prefix) {
    six_gen *self = (six_gen *)generator;
    ss_ranges6_add(self->excluded, prefix);
    ss_ranges6_normalize(self->excluded);
}

static void free_6gen(ss_generator *generator) {
    six_gen *self = (six_gen *)generator;
    g_sequence_free(self->clusters);
    g_hash_table_unref(self->ranges);
    g_hash_table_unref(self->taken);
    g_array_unref(self->excluded);
    g_free(self);
}

ss_generator *ss_6gen_new(const ss_generator_options *options, GError **error) {
    if (options->seeds->len < LEAST_SEEDS) {
        ss_fail(error, "too few seeds: 6gen needs at least %d, and got %u", LEAST_SEEDS,
                options->seeds->len);
        return NULL;
    }
    six_gen *self = g_new(six_gen, 1);
    *self = (six_gen){{next, .exclude = exclude, .free = free_6gen},
                      *options,
                      g_sequence_new(g_free),
                      g_hash_table_new_full(pattern_hash, pattern_equal, g_free, NULL),
                      g_hash_table_new_full(ss_ipv6_hash, ss_ipv6_equal, g_free, NULL),
                      .excluded = ss_ranges6_new()};
    for (guint i = 0; i < options->seeds->len; i++) {
        const ss_ipv6 *seed = &g_array_index(options->seeds, ss_ipv6, i);
        g_hash_table_add(self->taken, g_memdup2(seed, sizeof *seed));
        if (ss_ranges6_has(options->scope, *seed)) {
            plan_growth(self, i, 0);
        }
    }
    return &self->generator;
}
