#include "smartscan/study/blocklist.h"

#include "smartscan/base/parallel.h"
#include "smartscan/base/ports.h"
#include "smartscan/base/result_file.h"

#include <string.h>

typedef struct {
    const ss_bundle *bundle;
    const ss_blocklist_options *options;
    GArray *sources;
    ss_targets *targets;
    ss_geo *geo;
    ss_chain *chain;
    const ss_chain_link *link;
    ss_vectors *vectors;
    ss_space *space;     // of the link's inputs; NULL without any
    ss_pairset *replies; // in that space
    GArray *views;       // of ss_view: each vector without a reply, then the others that occur
    GHashTable *indexes; // ss_view with a reply -> its index in `views`
    float *scores;       // by view
    float threshold;
    ss_ranges *kept;
} exporter;

static void clear_export(exporter *work) {
    g_clear_pointer(&work->targets, ss_targets_free);
    g_clear_pointer(&work->geo, ss_geo_free);
    g_clear_pointer(&work->chain, ss_chain_free);
    g_clear_pointer(&work->vectors, ss_vectors_free);
    g_clear_pointer(&work->replies, ss_pairset_free);
    g_clear_pointer(&work->space, ss_space_free);
    g_array_unref(work->views);
    g_hash_table_unref(work->indexes);
    g_free(work->scores);
    g_array_unref(work->kept);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(exporter, clear_export)

static bool load_targets(exporter *work, GError **error) {
    work->targets = ss_targets_resolve(&work->options->targets, work->sources, error);
    work->geo = work->targets ? ss_places_load(&work->options->places, work->targets->ranges,
                                               work->sources, error)
                              : NULL;
    return work->geo;
}

// The two slow loads, side by side.
static bool load_part(void *context, size_t part, GError **error) {
    exporter *work = context;
    if (part) {
        return load_targets(work, error);
    }
    work->chain = ss_chain_from_bundle_for(work->bundle, work->options->port, &work->link, error);
    return work->chain;
}

static bool check_after(const exporter *work, GError **error) {
    bool given[SS_CHAIN_PORTS] = {0};
    for (char **source = work->options->after; source && *source; source++) {
        g_autofree char *number = g_strndup(*source, strcspn(*source, "="));
        uint16_t port;
        if (ss_results_path(*source) == *source || !ss_port_parse(number, &port)) {
            return ss_fail(error, "--after takes PORT=FILE, not '%s'", *source);
        }
        if (work->chain->kind != SS_SEQUENTIAL) {
            return ss_fail(error, "%s is a parallel bundle, which uses no other port; drop --after",
                           work->bundle->path);
        }
        if (work->space && work->space->port_indexes[port] != SS_NONE) {
            given[work->space->port_indexes[port]] = true;
        }
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    for (uint32_t i = 0; i < work->link->input_count; i++) {
        if (!given[i]) {
            g_string_append_printf(missing, " --after %u=FILE", work->link->inputs[i]);
        }
    }
    return !missing->len ||
           ss_fail(error, "%s predicts port %u from earlier ports; scan them first, and add%s",
                   work->bundle->path, work->link->port, missing->str);
}

static bool load_replies(exporter *work, GError **error) {
    if (work->link->input_count) {
        work->space =
            ss_space_new(work->targets->ranges, work->link->inputs, work->link->input_count);
        work->replies = ss_pairset_new(work->space);
    }
    bool ok = check_after(work, error);
    for (char **source = work->options->after; ok && work->replies && source && *source; source++) {
        ok = ss_results_add(work->replies, *source,
                            ss_sources_add(work->sources, "results", ss_results_path(*source)),
                            error);
    }
    return ok;
}

// The sample's answers on the port, beside the very replies that the blocklist is made from: what
// the earlier scans missed is then missing here too.
static ss_pairset *join_replies(const exporter *work, const ss_pairset *sample,
                                const ss_space *space) {
    ss_pairset *open = ss_pairset_new(space);
    uint32_t inputs = work->link->input_count;
    for (uint32_t block = 0; block < space->block_count; block++) {
        ss_pairset_add(open, block, inputs, ss_pairset_get(sample, block, 0));
        ss_mask sampled = ss_space_targets(space, block);
        uint32_t address = space->prefixes[block] << 8 | ss_mask_next(&sampled, 0);
        uint32_t source = inputs ? ss_space_block(work->space, address) : SS_NONE;
        for (uint32_t i = 0; source != SS_NONE && i < inputs; i++) {
            ss_pairset_add(open, block, i,
                           ss_mask_and(sampled, ss_pairset_get(work->replies, source, i)));
        }
    }
    return open;
}

static GArray *calibrate(const exporter *work, uint64_t *responders, GError **error) {
    const ss_blocklist_options *options = work->options;
    const ss_chain_link *link = work->link;
    g_autofree char *port = g_strdup_printf("%u", link->port);
    ss_corpus_options fresh = {.ports = port,
                               .universe = options->targets,
                               .results = options->sample,
                               .probed = options->probed,
                               .places = options->places};
    g_autoptr(ss_corpus) corpus = ss_corpus_load(&fresh, work->sources, error);
    if (!corpus) {
        return NULL;
    }
    uint16_t ports[SS_CHAIN_PORTS];
    memcpy(ports, link->inputs, sizeof ports);
    ports[link->input_count] = link->port;
    g_autoptr(ss_space) space = ss_space_new(corpus->space->ranges, ports, link->input_count + 1);
    g_autoptr(ss_pairset) open =
        join_replies(work, ss_corpus_snapshot(corpus, corpus->snapshots->len - 1)->open, space);
    ss_sampling sampling = {.geo = corpus->geo, .open = open, .held_out_share = 1};
    ss_sampling_balance(&sampling);
    g_autoptr(ss_dataset) dataset = ss_dataset_new(&sampling, work->chain->schema);
    *responders = (uint64_t)ss_dataset_positives(dataset, link->input_count);
    return ss_chain_measure(work->chain, link, dataset, NULL, false);
}

typedef void view_visitor(exporter *work, ss_range range, ss_view view);

// Visits the part of a segment that lies in one /24.
static void visit_block(exporter *work, ss_range range, uint32_t vector, view_visitor *visit) {
    uint32_t block = ss_space_block(work->space, range.first);
    ss_mask by_input[SS_CHAIN_PORTS];
    ss_mask replied = SS_MASK_EMPTY;
    for (uint32_t i = 0; i < work->link->input_count; i++) {
        by_input[i] = ss_pairset_get(work->replies, block, i);
        replied = ss_mask_or(replied, by_input[i]);
    }
    uint32_t base = range.first & ~UINT32_C(255);
    for (unsigned bit = range.first & 255, end; bit <= (range.last & 255); bit = end) {
        ss_view view = {.vector = vector};
        for (uint32_t i = 0; i < work->link->input_count; i++) {
            view.replies |= (uint64_t)ss_mask_has(&by_input[i], bit) << i;
        }
        end = view.replies ? bit + 1 : ss_mask_next(&replied, bit);
        visit(work, (ss_range){base + bit, MIN(range.last, base + end - 1)}, view);
    }
}

// Visits all targets in order, as ranges that have one view.
static void visit_targets(exporter *work, view_visitor *visit) {
    for (guint i = 0; i < work->geo->segments->len; i++) {
        const ss_segment *segment = ss_geo_segment(work->geo, i);
        ss_range range = segment->range;
        uint32_t vector = work->vectors->of_place[segment->place];
        if (!work->replies) {
            visit(work, range, (ss_view){.vector = vector});
            continue;
        }
        for (uint32_t prefix = range.first >> 8; prefix <= range.last >> 8; prefix++) {
            visit_block(
                work, (ss_range){MAX(range.first, prefix << 8), MIN(range.last, prefix << 8 | 255)},
                vector, visit);
        }
    }
}

static void note_view(exporter *work, ss_range range G_GNUC_UNUSED, ss_view view) {
    if (view.replies && !g_hash_table_contains(work->indexes, &view)) {
        g_hash_table_insert(work->indexes, g_memdup2(&view, sizeof view),
                            GUINT_TO_POINTER(work->views->len));
        g_array_append_val(work->views, view);
    }
}

static void keep_if_likely(exporter *work, ss_range range, ss_view view) {
    guint index =
        view.replies ? GPOINTER_TO_UINT(g_hash_table_lookup(work->indexes, &view)) : view.vector;
    if (work->scores[index] < work->threshold) {
        return;
    }
    ss_ranges *kept = work->kept;
    if (kept->len && ss_ranges_at(kept, kept->len - 1).last + 1 == range.first) {
        g_array_index(kept, ss_range, kept->len - 1).last = range.last;
    } else {
        ss_ranges_add(kept, range);
    }
}

static void choose_targets(exporter *work, double threshold) {
    work->vectors = ss_vectors_new(work->chain->schema, work->geo);
    for (uint32_t vector = 0; vector < work->vectors->features->len; vector++) {
        g_array_append_vals(work->views, &(ss_view){.vector = vector}, 1);
    }
    visit_targets(work, note_view);
    work->scores = ss_chain_score_views(work->chain, work->link, work->vectors, NULL, work->views);
    // A threshold is a score that was stored in decimal; rounding gives the score back.
    work->threshold = (float)threshold;
    visit_targets(work, keep_if_likely);
}

static bool check_method(const ss_bundle *bundle, GError **error) {
    const char *method = ss_bundle_method(bundle);
    if (g_str_equal(method, "adaptive")) {
        return ss_fail(error,
                       "%s is an adaptive bundle: it chooses each probe from the replies so far, "
                       "so it has no fixed list; train with --method parallel or sequential",
                       bundle->path);
    }
    return g_str_equal(method, "parallel") || g_str_equal(method, "sequential") ||
           ss_bundle_fail(bundle, "method", error);
}

ss_blocklist *ss_blocklist_new(const ss_bundle *bundle, const ss_blocklist_options *options,
                               GArray *sources, GError **error) {
    g_auto(exporter)
        work = {bundle,
                options,
                sources,
                .views = g_array_new(FALSE, FALSE, sizeof(ss_view)),
                .indexes = g_hash_table_new_full(ss_view_hash, ss_view_equal, g_free, NULL),
                .kept = ss_ranges_new()};
    if (!check_method(bundle, error) || !ss_parallel_for(2, load_part, &work, error) ||
        !ss_chain_check_fields(work.chain, bundle->path, work.geo, error) ||
        !load_replies(&work, error)) {
        return NULL;
    }
    ss_blocklist list = {.targets = ss_ranges_count(work.targets->ranges), .point = {0, 1, 1}};
    g_autoptr(GArray) points = options->sample ? calibrate(&work, &list.sample_responders, error)
                                               : g_array_ref(work.link->points);
    if (!points) {
        return NULL;
    }
    if (options->tpr < 1) {
        list.point = ss_point_for(points, options->tpr);
    }
    choose_targets(&work, list.point.threshold);
    g_autoptr(ss_ranges) everything = ss_ranges_new();
    ss_ranges_add(everything, ss_range_of_prefix(0, 0));
    list.blocked = ss_ranges_subtract(everything, work.kept);
    list.skipped = list.targets - ss_ranges_count(work.kept);
    return g_memdup2(&list, sizeof list);
}

void ss_blocklist_free(ss_blocklist *list) {
    g_array_unref(list->blocked);
    g_free(list);
}

bool ss_blocklist_write(const ss_blocklist *list, ss_output_file *out, GError **error) {
    for (guint i = 0; i < list->blocked->len; i++) {
        char text[SS_PREFIX_TEXT];
        for (ss_range range = ss_ranges_at(list->blocked, i); ss_range_take_prefix(&range, text);) {
            size_t length = strlen(text);
            text[length] = '\n';
            ss_output_file_write(out, text, length + 1);
        }
    }
    return ss_output_file_flush(out, error);
}
