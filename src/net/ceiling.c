#include "ceiling.h"

enum { LEAST_LIMIT = 100, EVEN_SHARES = 4, BURSTS_PER_LIMIT = 32 };

// An area is what has one ceiling. Those of IPv4 are the space's blocks, and /48s follow them.

// The probes held for one area.
typedef struct {
    uint32_t area;
    int64_t due;
    GArray *probes; // of ss_pending
    guint first;    // those before it are gone
} backlog;

typedef struct {
    int64_t spacing, tolerance; // a probe may be early for its turn by the tolerance
} pace;

typedef struct {
    int64_t next_turn;
    uint32_t samples;
} site;

struct ss_ceiling {
    const ss_space *space;
    uint64_t rate;
    pace paces[SS_BLOCK_SIZE + 1]; // by the number of targets in the block
    int64_t *next_turns;           // by block
    GArray *sites;                 // of site: the /48s
    GHashTable *site_areas;        // by /48
    double sample_weight;          // how many of the space's addresses a sample stands for
    GHashTable *backlogs;          // by area
    GSequence *by_due;             // owns the backlogs
    size_t held;
};

static void free_backlog(void *data) {
    backlog *waiting = data;
    g_array_unref(waiting->probes);
    g_free(waiting);
}

static int compare_due(const void *a, const void *b, void *context G_GNUC_UNUSED) {
    const backlog *left = a, *right = b;
    return (left->due > right->due) - (left->due < right->due);
}

static site *site_at(const ss_ceiling *ceiling, uint32_t area) {
    return &g_array_index(ceiling->sites, site, area - ceiling->space->block_count);
}

static uint32_t area_of_ipv6(ss_ceiling *ceiling, ss_ipv6 address) {
    gint64 prefix = (gint64)(address >> 80);
    void *area = NULL;
    if (!g_hash_table_lookup_extended(ceiling->site_areas, &prefix, NULL, &area)) {
        area = GUINT_TO_POINTER(ceiling->space->block_count + ceiling->sites->len);
        g_hash_table_insert(ceiling->site_areas, g_memdup2(&prefix, sizeof prefix), area);
        g_array_append_vals(ceiling->sites, &(site){0}, 1);
    }
    return GPOINTER_TO_UINT(area);
}

static void count_samples(ss_ceiling *ceiling) {
    const ss_stand_ins *stand_ins = ceiling->space->stand_ins;
    const GArray *samples = ss_stand_ins_samples(stand_ins);
    for (guint i = 0; i < samples->len; i++) {
        site_at(ceiling, area_of_ipv6(ceiling, g_array_index(samples, ss_ipv6, i)))->samples++;
    }
    g_autoptr(ss_ranges) all = ss_stand_ins_ranges(stand_ins);
    ceiling->sample_weight = (double)ss_ranges_count(all) / samples->len;
}

ss_ceiling *ss_ceiling_new(const ss_space *space, uint64_t rate) {
    ss_ceiling *ceiling = g_new0(ss_ceiling, 1);
    ceiling->space = space;
    ceiling->next_turns = g_new0(int64_t, space->block_count);
    ceiling->backlogs = g_hash_table_new(NULL, NULL);
    ceiling->by_due = g_sequence_new(free_backlog);
    ceiling->sites = g_array_new(FALSE, FALSE, sizeof(site));
    ceiling->site_areas = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    if (space->stand_ins) {
        count_samples(ceiling);
    }
    ss_ceiling_set_rate(ceiling, rate);
    return ceiling;
}

static pace pace_for(const ss_ceiling *ceiling, double targets) {
    double shares =
        EVEN_SHARES * (double)ceiling->rate * targets / (double)ceiling->space->address_count;
    int64_t limit = (int64_t)CLAMP(shares, LEAST_LIMIT, (double)SS_SECOND);
    int64_t burst = limit / BURSTS_PER_LIMIT;
    // A second holds the steady flow, one burst, and one more from a batch that left late.
    int64_t spacing = SS_SECOND / (limit - 2 * burst) + 1;
    return (pace){spacing, (burst - 1) * spacing};
}

void ss_ceiling_set_rate(ss_ceiling *ceiling, uint64_t rate) {
    ceiling->rate = rate;
    for (unsigned targets = 1; targets <= SS_BLOCK_SIZE; targets++) {
        ceiling->paces[targets] = pace_for(ceiling, targets);
    }
}

void ss_ceiling_free(ss_ceiling *ceiling) {
    g_sequence_free(ceiling->by_due);
    g_hash_table_unref(ceiling->backlogs);
    g_hash_table_unref(ceiling->site_areas);
    g_array_unref(ceiling->sites);
    g_free(ceiling->next_turns);
    g_free(ceiling);
}

static pace pace_of(const ss_ceiling *ceiling, uint32_t area) {
    return area < ceiling->space->block_count
               ? ceiling->paces[ss_mask_count(ss_space_targets(ceiling->space, area))]
               : pace_for(ceiling, site_at(ceiling, area)->samples * ceiling->sample_weight);
}

static int64_t *next_turn(const ss_ceiling *ceiling, uint32_t area) {
    return area < ceiling->space->block_count ? &ceiling->next_turns[area]
                                              : &site_at(ceiling, area)->next_turn;
}

static int64_t due_at(const ss_ceiling *ceiling, uint32_t area) {
    return *next_turn(ceiling, area) - pace_of(ceiling, area).tolerance;
}

static void take_turn(ss_ceiling *ceiling, uint32_t area, int64_t now) {
    int64_t *turn = next_turn(ceiling, area);
    *turn = MAX(*turn, now) + pace_of(ceiling, area).spacing;
}

static backlog *start_backlog(ss_ceiling *ceiling, uint32_t area) {
    backlog *waiting = g_new(backlog, 1);
    *waiting = (backlog){
        .area = area,
        .due = due_at(ceiling, area),
        .probes = g_array_new(FALSE, FALSE, sizeof(ss_pending)),
    };
    g_hash_table_insert(ceiling->backlogs, GUINT_TO_POINTER(area), waiting);
    g_sequence_insert_sorted(ceiling->by_due, waiting, compare_due, NULL);
    return waiting;
}

bool ss_ceiling_admit(ss_ceiling *ceiling, ss_pending pending, int64_t now) {
    const ss_space *space = ceiling->space;
    uint32_t target = pending.probe.address;
    uint32_t area = ss_space_is_ipv6(space, target)
                        ? area_of_ipv6(ceiling, ss_stand_in_address(space->stand_ins, target))
                        : ss_space_block(space, target);
    backlog *waiting = g_hash_table_lookup(ceiling->backlogs, GUINT_TO_POINTER(area));
    if (!waiting && due_at(ceiling, area) <= now) {
        take_turn(ceiling, area, now);
        return true;
    }
    if (!waiting) {
        waiting = start_backlog(ceiling, area);
    }
    g_array_append_val(waiting->probes, pending);
    ceiling->held++;
    return false;
}

// Closes the gap only once it is half of the array, which keeps the cost linear.
static ss_pending take_oldest(backlog *waiting) {
    ss_pending oldest = g_array_index(waiting->probes, ss_pending, waiting->first++);
    if (waiting->first * 2 >= waiting->probes->len) {
        g_array_remove_range(waiting->probes, 0, waiting->first);
        waiting->first = 0;
    }
    return oldest;
}

size_t ss_ceiling_release(ss_ceiling *ceiling, int64_t now, ss_pending *released, size_t limit) {
    size_t count = 0;
    while (count < limit && ss_ceiling_release_at(ceiling) <= now) {
        GSequenceIter *earliest = g_sequence_get_begin_iter(ceiling->by_due);
        backlog *waiting = g_sequence_get(earliest);
        released[count++] = take_oldest(waiting);
        ceiling->held--;
        take_turn(ceiling, waiting->area, now);
        if (waiting->probes->len) {
            waiting->due = due_at(ceiling, waiting->area);
            g_sequence_sort_changed(earliest, compare_due, NULL);
        } else {
            g_hash_table_remove(ceiling->backlogs, GUINT_TO_POINTER(waiting->area));
            g_sequence_remove(earliest);
        }
    }
    return count;
}

int64_t ss_ceiling_release_at(const ss_ceiling *ceiling) {
    if (!ceiling->held) {
        return SS_NEVER;
    }
    const backlog *earliest = g_sequence_get(g_sequence_get_begin_iter(ceiling->by_due));
    return earliest->due;
}

size_t ss_ceiling_held(const ss_ceiling *ceiling) {
    return ceiling->held;
}
