#include "sampler.h"
#include "smartscan/base/random.h"

#include <math.h>

// The tree is walked depth first, this many branches at a time, with a set of rows for each depth.
enum { LEVEL_ROWS = 256 };

typedef struct {
    veclm_draw draw;
    size_t prefix, parent;
} branch;

GArray *veclm_prefixes_of(const GArray *seeds) {
    GArray *prefixes = g_array_new(FALSE, FALSE, sizeof(veclm_draw));
    const ss_ipv6 *seed = (const ss_ipv6 *)seeds->data;
    for (size_t first = 0, end = 0; first < seeds->len; first = end) {
        while (end < seeds->len && seed[end] >> 64 == seed[first] >> 64) {
            end++;
        }
        veclm_draw prefix = {seed[first] >> 64 << 64, (double)(end - first), end - first};
        g_array_append_val(prefixes, prefix);
    }
    return prefixes;
}

veclm_sampler veclm_sampler_new(const ss_veclm *model, const ss_ranges6 *scope,
                                double temperature) {
    return (veclm_sampler){
        model, scope, temperature,
        veclm_pass_new(model, SAMPLER_PREFIXES, (size_t)SS_HALF * LEVEL_ROWS, false)};
}

static int compare_disjoint(const void *left, const void *right) {
    const ss_range6 *a = left, *b = right;
    return (a->first > b->last) - (a->last < b->first);
}

bool veclm_in_scope(const ss_ranges6 *scope, ss_ipv6 address, size_t nybbles) {
    ss_range6 range = ss_range6_of_prefix(address, 4 * (unsigned)nybbles);
    return scope->len && bsearch(&range, scope->data, scope->len, sizeof range, compare_disjoint);
}

// softmax(cosine / temperature) over the position's words. Without a prediction, they are equal.
static void find_chances(const veclm_sampler *sampler, const float *prediction, size_t position,
                         double *chances) {
    size_t width = sampler->model->settings.width, best = 0;
    double length = prediction ? sqrt((double)ss_dot(prediction, prediction, width)) : 0;
    double cosines[16], sum = 0;
    for (size_t value = 0; value < 16; value++) {
        const float *word = ss_veclm_word(sampler->model, position * 16 + value);
        cosines[value] = word && length > 0 ? ss_dot(prediction, word, width) / length : 0;
        cosines[value] = word ? cosines[value] : -INFINITY;
        best = cosines[value] > cosines[best] ? value : best;
    }
    for (size_t value = 0; value < 16; value++) {
        chances[value] = sampler->temperature > 0 && isfinite(cosines[value])
                             ? exp((cosines[value] - cosines[best]) / sampler->temperature)
                             : value == best;
        sum += chances[value];
    }
    for (size_t value = 0; value < 16; value++) {
        chances[value] /= sum;
    }
}

// Systematic sampling: the draws lie evenly along the cumulative chances, from a random offset.
static void split(const veclm_sampler *sampler, const branch *from, size_t row, size_t position,
                  const double *chances, uint64_t key, GArray *children) {
    const veclm_draw *draw = &from->draw;
    double reach = ss_uniform(ss_hash(key + position, (uint64_t)(draw->address >> 64)),
                              (uint64_t)draw->address);
    uint64_t taken = 0;
    for (size_t value = 0; value < 16; value++) {
        reach += chances[value] * (double)draw->draws;
        uint64_t draws = MIN((uint64_t)reach, draw->draws) - taken;
        ss_ipv6 address = draw->address | (ss_ipv6)value << (124 - 4 * position);
        if (draws > 0 && veclm_in_scope(sampler->scope, address, position + 1)) {
            branch child = {{address, draw->weight * chances[value], draws}, from->prefix, row};
            g_array_append_val(children, child);
        }
        taken += draws;
    }
}

static void descend(const veclm_sampler *sampler, const branch *branches, size_t count,
                    size_t position, uint64_t key, GArray *out) {
    if (position == SS_NYBBLES) {
        for (size_t i = 0; i < count; i++) {
            g_array_append_val(out, branches[i].draw);
        }
        return;
    }
    size_t first = (position - SS_HALF) * LEVEL_ROWS, width = sampler->model->settings.width;
    for (size_t i = 0; i < count; i++) {
        veclm_set_row(sampler->pass, first + i, branches[i].draw.address, position,
                      branches[i].prefix, branches[i].parent);
    }
    const float *predictions =
        isinf(sampler->temperature) ? NULL : veclm_decode(sampler->pass, first, count);
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(branch));
    for (size_t i = 0; i < count; i++) {
        double chances[16];
        find_chances(sampler, predictions ? predictions + i * width : NULL, position, chances);
        split(sampler, &branches[i], first + i, position, chances, key, children);
    }
    // In equal parts, as a small last one would be slow all the way down.
    for (size_t done = 0, parts = (children->len + LEVEL_ROWS - 1) / LEVEL_ROWS; parts; parts--) {
        size_t part = (children->len - done) / parts;
        descend(sampler, &g_array_index(children, branch, done), part, position + 1, key, out);
        done += part;
    }
}

void veclm_sample(const veclm_sampler *sampler, const veclm_draw *prefixes, size_t count,
                  uint64_t key, GArray *out) {
    ss_ipv6 addresses[SAMPLER_PREFIXES] = {0};
    branch roots[SAMPLER_PREFIXES];
    for (size_t i = 0; i < count; i++) {
        addresses[i] = prefixes[i].address;
        roots[i] = (branch){prefixes[i], i, 0};
    }
    if (!isinf(sampler->temperature)) {
        veclm_encode(sampler->pass, addresses, count);
    }
    descend(sampler, roots, count, SS_HALF, key, out);
}
