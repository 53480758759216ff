// Result files as sets of pairs.
#include "smartscan/base/result_file.h"

// Rows come in random order, so they join the set in batches.
typedef struct {
    ss_pairset *pairs;
    size_t count;
    ss_pick picks[SS_PREFETCH_PICKS];
} pair_batch;

static void add_batch(pair_batch *batch) {
    ss_pairset_prefetch(batch->pairs, batch->picks, batch->count);
    for (const ss_pick *pick = batch->picks; batch->count; batch->count--, pick++) {
        ss_pairset_add(batch->pairs, pick->block, pick->port, pick->mask);
    }
}

static bool add_target(pair_batch *batch, uint32_t address, uint32_t port, GError **error) {
    const ss_space *space = batch->pairs->space;
    if (port == SS_BARE_ADDRESS && space->port_count > 1) {
        return ss_fail(error, "the file has no port column, and several ports are scanned; "
                              "name its port as PORT=FILE");
    }
    uint32_t index = port == SS_BARE_ADDRESS ? 0 : space->port_indexes[port];
    uint32_t block = index == SS_NONE ? SS_NONE : ss_space_block(space, address);
    if (block != SS_NONE) {
        batch->picks[batch->count++] = (ss_pick){block, index, ss_mask_of(address & 255)};
    }
    if (batch->count == SS_PREFETCH_PICKS) {
        add_batch(batch);
    }
    return true;
}

static bool add_pair(void *context, uint32_t address, uint32_t port, GError **error) {
    return ss_space_is_ipv6(((pair_batch *)context)->pairs->space, address) ||
           add_target(context, address, port, error);
}

static bool add_ipv6_pair(void *context, ss_ipv6 address, uint32_t port, GError **error) {
    const ss_stand_ins *map = ((pair_batch *)context)->pairs->space->stand_ins;
    uint32_t stand_in = map ? ss_stand_in_of(map, address) : 0;
    return !stand_in || add_target(context, stand_in, port, error);
}

bool ss_results_add_for(ss_pairset *pairs, const char *protocol, const char *source,
                        ss_digest *digest, GError **error) {
    pair_batch batch = {.pairs = pairs};
    bool ok =
        ss_results_visit_both(source, protocol, add_pair, add_ipv6_pair, &batch, digest, error);
    add_batch(&batch);
    return ok;
}

bool ss_results_add(ss_pairset *pairs, const char *source, ss_digest *digest, GError **error) {
    return ss_results_add_for(pairs, "tcp", source, digest, error);
}

ss_pairset *ss_results_load(const char *source, const ss_space *space, ss_digest *digest,
                            GError **error) {
    g_autoptr(ss_pairset) pairs = ss_pairset_new(space);
    return ss_results_add(pairs, source, digest, error) ? g_steal_pointer(&pairs) : NULL;
}
