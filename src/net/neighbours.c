#include "neighbours.h"

enum { REQUEST_COUNT = 2, REQUESTS_UNDER_LOSS = 8 };
static const int64_t REQUEST_GAP = 750 * SS_MILLISECOND;
static const int64_t MEMORY_SPAN = 60 * SS_SECOND;

typedef struct {
    uint32_t address;
    ss_neighbour_state state;
    unsigned requests;
    uint64_t losses; // when it was last asked
    ss_mac mac;
    int64_t due;  // to be asked again, given up or forgotten
    GList place;  // in `asked` or `decided`
    GSList *held; // of ss_pending
} neighbour;

struct ss_neighbours {
    GHashTable *by_address; // owns them
    GQueue asked, decided;  // each by `due`
    uint64_t losses;
    GSList *released; // of ss_pending
};

static void free_neighbour(void *data) {
    g_slist_free_full(((neighbour *)data)->held, g_free);
    g_free(data);
}

ss_neighbours *ss_neighbours_new(void) {
    ss_neighbours *neighbours = g_new0(ss_neighbours, 1);
    neighbours->by_address = g_hash_table_new_full(NULL, NULL, NULL, free_neighbour);
    return neighbours;
}

void ss_neighbours_free(ss_neighbours *neighbours) {
    g_hash_table_unref(neighbours->by_address);
    g_slist_free_full(neighbours->released, g_free);
    g_free(neighbours);
}

static int64_t first_due(const GQueue *queue) {
    return queue->head ? ((const neighbour *)queue->head->data)->due : SS_NEVER;
}

static void await_answer(ss_neighbours *neighbours, neighbour *host, int64_t now) {
    host->requests++;
    host->losses = neighbours->losses;
    host->due = now + REQUEST_GAP;
    g_queue_push_tail_link(&neighbours->asked, &host->place);
}

static void decide(ss_neighbours *neighbours, neighbour *host, ss_neighbour_state state,
                   int64_t now) {
    g_queue_unlink(host->state == SS_NEIGHBOUR_ASKED ? &neighbours->asked : &neighbours->decided,
                   &host->place);
    host->state = state;
    host->due = now + MEMORY_SPAN;
    g_queue_push_tail_link(&neighbours->decided, &host->place);
    neighbours->released = g_slist_concat(g_steal_pointer(&host->held), neighbours->released);
}

ss_neighbour_state ss_neighbours_look_up(ss_neighbours *neighbours, ss_pending pending, int64_t now,
                                         ss_mac *mac) {
    while (first_due(&neighbours->decided) <= now) {
        const neighbour *stale = g_queue_pop_head_link(&neighbours->decided)->data;
        g_hash_table_remove(neighbours->by_address, GUINT_TO_POINTER(stale->address));
    }
    void *key = GUINT_TO_POINTER(pending.probe.address);
    neighbour *host = g_hash_table_lookup(neighbours->by_address, key);
    ss_neighbour_state state = host ? host->state : SS_NEIGHBOUR_NEW;
    if (!host) {
        host = g_new(neighbour, 1);
        *host = (neighbour){pending.probe.address, SS_NEIGHBOUR_ASKED, .place.data = host};
        g_hash_table_insert(neighbours->by_address, key, host);
        await_answer(neighbours, host, now);
    }
    if (host->state == SS_NEIGHBOUR_ASKED) {
        host->held = g_slist_prepend(host->held, g_memdup2(&pending, sizeof pending));
    }
    *mac = host->mac;
    return state;
}

bool ss_neighbours_knows(const ss_neighbours *neighbours, uint32_t address) {
    const neighbour *host = g_hash_table_lookup(neighbours->by_address, GUINT_TO_POINTER(address));
    return host && host->state == SS_NEIGHBOUR_KNOWN;
}

void ss_neighbours_learn(ss_neighbours *neighbours, uint32_t address, ss_mac mac, int64_t now) {
    neighbour *host = g_hash_table_lookup(neighbours->by_address, GUINT_TO_POINTER(address));
    if (host && host->state != SS_NEIGHBOUR_KNOWN) {
        host->mac = mac;
        decide(neighbours, host, SS_NEIGHBOUR_KNOWN, now);
    }
}

void ss_neighbours_note_loss(ss_neighbours *neighbours) {
    neighbours->losses++;
}

bool ss_neighbours_next_request(ss_neighbours *neighbours, int64_t now, uint32_t *address) {
    while (first_due(&neighbours->asked) <= now) {
        neighbour *host = neighbours->asked.head->data;
        bool lossy = host->losses != neighbours->losses;
        if (host->requests < (lossy ? REQUESTS_UNDER_LOSS : REQUEST_COUNT)) {
            g_queue_pop_head_link(&neighbours->asked);
            await_answer(neighbours, host, now);
            *address = host->address;
            return true;
        }
        decide(neighbours, host, SS_NEIGHBOUR_ABSENT, now);
    }
    return false;
}

size_t ss_neighbours_release(ss_neighbours *neighbours, ss_pending *released, size_t limit) {
    size_t count = 0;
    while (count < limit && neighbours->released) {
        g_autofree ss_pending *pending = neighbours->released->data;
        released[count++] = *pending;
        neighbours->released = g_slist_delete_link(neighbours->released, neighbours->released);
    }
    return count;
}

int64_t ss_neighbours_due_at(const ss_neighbours *neighbours) {
    return neighbours->released ? 0 : first_due(&neighbours->asked);
}
