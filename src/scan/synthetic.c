#include "smartscan/scan/synthetic.h"

#include "smartscan/base/random.h"

enum { NETWORK_BITS = 12 };

typedef struct {
    const char *name;
    double share;      // of networks
    double used_share; // of its /24s
    double host_share; // of the addresses in use in such a /24
    double open_share; // of its hosts, on the first port
    bool fills_from_start;
} network_kind;

static const network_kind KINDS[] = {
    {"Hosting", 0.08, 0.7, 0.75, 0.85, true},
    {"Office", 0.17, 0.25, 0.15, 0.6, true},
    {"Broadband", 0.2, 0.6, 0.04, 0.5, false},
    {"Reserve", 1, 0.01, 0.02, 0.5, false},
};

static const network_kind *kind_of(uint64_t seed, uint32_t address, double density) {
    double draw = ss_uniform(ss_hash(seed, 0), address >> NETWORK_BITS) / density;
    const network_kind *kind = KINDS;
    for (; kind + 1 < KINDS + G_N_ELEMENTS(KINDS) && draw >= kind->share; kind++) {
        draw -= kind->share;
    }
    return kind;
}

ss_pairset *ss_synthetic_responders(const ss_space *space, uint64_t seed, double density) {
    ss_pairset *responders = ss_pairset_new(space);
    for (uint32_t block = 0; block < space->block_count; block++) {
        uint32_t prefix = space->prefixes[block];
        const network_kind *kind = kind_of(seed, prefix << 8, density);
        if (ss_uniform(ss_hash(seed, 1), prefix) >= kind->used_share) {
            continue;
        }
        unsigned last = kind->fills_from_start
                            ? 16 + (unsigned)(238 * ss_uniform(ss_hash(seed, 2), prefix))
                            : 254;
        ss_mask hosts =
            ss_mask_and(ss_mask_and(ss_space_targets(space, block), ss_mask_span(1, last)),
                        ss_sample_block(ss_hash(seed, 3), prefix, kind->host_share));
        for (uint32_t port = 0; port < space->port_count; port++) {
            double share = kind->open_share / (1 + 0.25 * port * port);
            ss_mask open = ss_sample_block(ss_hash(seed, 4 + port), prefix, share);
            ss_pairset_add(responders, block, port, ss_mask_and(hosts, open));
        }
    }
    return responders;
}

ss_geo *ss_synthetic_geo(const ss_space *space, uint64_t seed, double density) {
    ss_geo *geo = ss_geo_new();
    for (guint i = 0; i < space->ranges->len; i++) {
        ss_range range = ss_ranges_at(space->ranges, i);
        for (uint32_t network = range.first >> NETWORK_BITS; network <= range.last >> NETWORK_BITS;
             network++) {
            ss_range whole = ss_range_of_prefix(network << NETWORK_BITS, 32 - NETWORK_BITS);
            g_autofree char *number = g_strdup_printf("%u", 4200000000U + network);
            g_autofree char *name =
                g_strdup_printf("Example %s", kind_of(seed, whole.first, density)->name);
            ss_place place = {.values = {[SS_AS_NUMBER] = g_intern_string(number),
                                         [SS_AS_NAME] = g_intern_string(name)}};
            ss_geo_append(geo,
                          (ss_range){MAX(whole.first, range.first), MIN(whole.last, range.last)},
                          &place);
        }
    }
    return geo;
}

ss_pairset *ss_synthetic_churn(const ss_pairset *truth, uint64_t key) {
    const ss_space *space = truth->space;
    ss_pairset *later = ss_pairset_new(space);
    for (uint32_t port = 0; port < space->port_count; port++) {
        for (uint32_t block = 0; block < space->block_count; block++) {
            ss_mask now = ss_pairset_get(truth, block, port);
            if (!ss_mask_any(now)) {
                continue;
            }
            ss_mask kept = ss_mask_and(now, ss_sample_block(key, block, 0.75));
            ss_mask moved = ss_mask_minus(now, kept);
            SS_MASK_FOR_EACH(bit, moved) {
                ss_mask_add(&kept,
                            (unsigned)(bit ^ ss_hash(key + block, bit) % (bit % 2 ? 256 : 32)));
            }
            uint32_t home =
                ss_uniform(key, block) < 0.1
                    ? (uint32_t)((block + 1 + ss_hash(~key, block) % 64) % space->block_count)
                    : block;
            ss_pairset_add(later, home, port, ss_mask_and(kept, ss_space_targets(space, home)));
        }
    }
    return later;
}
