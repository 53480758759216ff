#include "ceiling.h"

enum { LEAST_LIMIT = 100, EVEN_SHARES = 4, BURSTS_PER_LIMIT = 32 };

// The probes held for one block.
typedef struct {
    uint32_t block;
    int64_t due;
    GArray *probes; // of ss_pending
    guint first;    // those before it are gone
} backlog;

struct ss_ceiling {
    const ss_space *space;
    struct {
        int64_t spacing, tolerance;
    } pace[SS_BLOCK_SIZE + 1]; // by the number of targets in the block
    int64_t *next_turns;       // by block; a probe may be early for its turn by the tolerance
    GHashTable *backlogs;      // by block
    GSequence *by_due;         // owns the backlogs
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

ss_ceiling *ss_ceiling_new(const ss_space *space, uint64_t rate) {
    ss_ceiling *ceiling = g_new0(ss_ceiling, 1);
    ceiling->space = space;
    ceiling->next_turns = g_new0(int64_t, space->block_count);
    ceiling->backlogs = g_hash_table_new(NULL, NULL);
    ceiling->by_due = g_sequence_new(free_backlog);
    ss_ceiling_set_rate(ceiling, rate);
    return ceiling;
}

void ss_ceiling_set_rate(ss_ceiling *ceiling, uint64_t rate) {
    const ss_space *space = ceiling->space;
    for (unsigned targets = 1; targets <= SS_BLOCK_SIZE; targets++) {
        double shares = EVEN_SHARES * (double)rate * targets / (double)space->address_count;
        int64_t limit = (int64_t)CLAMP(shares, LEAST_LIMIT, (double)SS_SECOND);
        int64_t burst = limit / BURSTS_PER_LIMIT;
        // A second holds the steady flow, one burst, and one more from a batch that left late.
        int64_t spacing = SS_SECOND / (limit - 2 * burst) + 1;
        ceiling->pace[targets].spacing = spacing;
        ceiling->pace[targets].tolerance = (burst - 1) * spacing;
    }
}

void ss_ceiling_free(ss_ceiling *ceiling) {
    g_sequence_free(ceiling->by_due);
    g_hash_table_unref(ceiling->backlogs);
    g_free(ceiling->next_turns);
    g_free(ceiling);
}

static unsigned targets_in(const ss_ceiling *ceiling, uint32_t block) {
    return ss_mask_count(ss_space_targets(ceiling->space, block));
}

static int64_t due_at(const ss_ceiling *ceiling, uint32_t block) {
    return ceiling->next_turns[block] - ceiling->pace[targets_in(ceiling, block)].tolerance;
}

static void take_turn(ss_ceiling *ceiling, uint32_t block, int64_t now) {
    ceiling->next_turns[block] =
        MAX(ceiling->next_turns[block], now) + ceiling->pace[targets_in(ceiling, block)].spacing;
}

static backlog *start_backlog(ss_ceiling *ceiling, uint32_t block) {
    backlog *waiting = g_new(backlog, 1);
    *waiting = (backlog){
        .block = block,
        .due = due_at(ceiling, block),
        .probes = g_array_new(FALSE, FALSE, sizeof(ss_pending)),
    };
    g_hash_table_insert(ceiling->backlogs, GUINT_TO_POINTER(block), waiting);
    g_sequence_insert_sorted(ceiling->by_due, waiting, compare_due, NULL);
    return waiting;
}

bool ss_ceiling_admit(ss_ceiling *ceiling, ss_pending pending, int64_t now) {
    uint32_t block = ss_space_block(ceiling->space, pending.probe.address);
    backlog *waiting = g_hash_table_lookup(ceiling->backlogs, GUINT_TO_POINTER(block));
    if (!waiting && due_at(ceiling, block) <= now) {
        take_turn(ceiling, block, now);
        return true;
    }
    if (!waiting) {
        waiting = start_backlog(ceiling, block);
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
        take_turn(ceiling, waiting->block, now);
        if (waiting->probes->len) {
            waiting->due = due_at(ceiling, waiting->block);
            g_sequence_sort_changed(earliest, compare_due, NULL);
        } else {
            g_hash_table_remove(ceiling->backlogs, GUINT_TO_POINTER(waiting->block));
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
