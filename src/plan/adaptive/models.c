#include "models.h"

#include "smartscan/base/parallel.h"

// The files of models/prior, compiled in.
#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"" SMARTSCAN_PRIOR "/" file               \
            "\"\n.byte 0\n.popsection");                                                           \
    extern const char symbol[] // NOLINT(bugprone-macro-parentheses)
EMBED(shipped_blocks, "prior-blocks.json");
EMBED(shipped_addresses, "prior-addresses.json");

// `owner` is "prior", "shared" or "port-N".
static char *file_name(const char *owner, cell_kind kind) {
    return g_strdup_printf("%s-%s.json", owner, KIND_NAMES[kind]);
}

static char *owner_name(const model_set *models, uint32_t port) {
    return port == SS_NONE ? g_strdup("shared")
                           : g_strdup_printf("port-%u", models->space->ports[port]);
}

static bool has_file(const ss_bundle *bundle, const char *owner, cell_kind kind) {
    g_autofree char *name = file_name(owner, kind);
    return g_hash_table_contains(bundle->models, name);
}

static bool load_trees(const ss_bundle *bundle, const char *owner, cell_kind kind,
                       ss_forest **trees, GError **error) {
    g_autofree char *name = file_name(owner, kind);
    *trees = ss_bundle_forest(bundle, name, SS_DENSE_BYTES, KIND_WIDTHS[kind], error);
    return *trees;
}

static bool load_learner(model_set *models, const ss_bundle *bundle, uint32_t port,
                         GError **error) {
    g_autofree char *owner = owner_name(models, port);
    if (port != SS_NONE) {
        if (models->learner_count == MOST_OWN_LEARNERS ||
            (!has_file(bundle, owner, COLD) && !has_file(bundle, owner, WARM))) {
            return true;
        }
        models->learner_of[port] = (uint8_t)models->learner_count++;
    }
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        learner *own = &models->learners[port == SS_NONE ? 0 : models->learner_of[port]][kind];
        if (has_file(bundle, owner, kind) && !load_trees(bundle, owner, kind, &own->trees, error)) {
            return false;
        }
    }
    return true;
}

// Ports' own trees read the replies of the leading ports by rank, so they need the same order.
static bool load_order(const ss_space *space, json_object *order, uint32_t *port_order) {
    if (!order || json_object_array_length(order) != space->port_count) {
        return false;
    }
    g_autofree uint32_t *indexes = g_new(uint32_t, space->port_count);
    g_autofree bool *seen = g_new0(bool, space->port_count);
    for (uint32_t i = 0; i < space->port_count; i++) {
        indexes[i] =
            space->port_indexes[(uint16_t)json_object_get_int(json_object_array_get_idx(order, i))];
        if (indexes[i] == SS_NONE || seen[indexes[i]]) {
            return false;
        }
        seen[indexes[i]] = true;
    }
    memcpy(port_order, indexes, space->port_count * sizeof *indexes);
    return true;
}

static bool load_bundle(model_set *models, const ss_bundle *bundle, uint32_t *port_order,
                        GError **error) {
    if (json_object_get_int(ss_json_get(bundle->manifest, "/feature_set", json_type_int)) !=
        FEATURE_SET) {
        return ss_bundle_fail(bundle, "feature_set", error);
    }
    if (!load_trees(bundle, "prior", COLD, &models->priors[COLD], error) ||
        !load_trees(bundle, "prior", WARM, &models->priors[WARM], error)) {
        return false;
    }
    const ss_space *space = models->space;
    json_object *order = ss_json_get(bundle->manifest, "/port_order", json_type_array);
    if (!order) {
        return true;
    }
    if (!load_order(space, order, port_order)) {
        g_autofree char *ports =
            g_strndup(json_object_to_json_string_ext(order, JSON_C_TO_STRING_PLAIN), 60);
        return ss_fail(error, "%s was trained on the ports %s; scan those, or drop --model",
                       bundle->path, ports);
    }
    models->ordered = true;
    bool ok = load_learner(models, bundle, SS_NONE, error);
    for (uint32_t rank = 0; ok && rank < space->port_count; rank++) {
        ok = load_learner(models, bundle, port_order[rank], error);
    }
    return ok;
}

static bool load_shipped(model_set *models, GError **error) {
    const char *const texts[KINDS] = {shipped_blocks, shipped_addresses};
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        g_autoptr(GBytes) model = g_bytes_new_static(texts[kind], strlen(texts[kind]));
        models->priors[kind] = ss_forest_compile(model, SS_DENSE_BYTES, KIND_WIDTHS[kind], error);
        if (!models->priors[kind]) {
            g_prefix_error(error, "the built-in model does not fit this build: ");
            return false;
        }
    }
    return true;
}

model_set *model_set_new(const ss_space *space, const ss_bundle *bundle, uint32_t *port_order,
                         GError **error) {
    model_set *models = g_new0(model_set, 1);
    models->space = space;
    models->learner_count = 1;
    models->learner_of = g_malloc0(space->port_count);
    bool from_nothing = bundle && !bundle->path && !g_hash_table_size(bundle->models);
    if (!from_nothing &&
        !(bundle ? load_bundle(models, bundle, port_order, error) : load_shipped(models, error))) {
        g_clear_pointer(&models, model_set_free);
    }
    return models;
}

void model_set_free(model_set *models) {
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        ss_forest_free(models->priors[kind]);
        for (uint32_t i = 0; i < models->learner_count; i++) {
            learner_clear(&models->learners[i][kind]);
        }
    }
    g_free(models->learner_of);
    g_free(models);
}

void model_set_promote(model_set *models, const evidence *known) {
    for (uint32_t rank = 0;
         rank < models->space->port_count && models->learner_count < MOST_OWN_LEARNERS; rank++) {
        uint32_t port = known->port_order[rank];
        if (!models->learner_of[port] &&
            (models->space->port_count <= LEADING_PORTS || known->hits->counts[port] >= 200)) {
            models->learner_of[port] = (uint8_t)models->learner_count++;
        }
    }
}

typedef struct {
    learner *due[MOST_OWN_LEARNERS * KINDS];
    cell_kind kinds[MOST_OWN_LEARNERS * KINDS];
} training;

static bool train_one(void *context, size_t index, GError **error) {
    const training *work = context;
    return learner_train(work->due[index], work->kinds[index], error);
}

bool model_set_train(model_set *models, uint8_t *changed, GError **error) {
    training work;
    size_t count = 0;
    for (uint32_t i = 0; i < models->learner_count; i++) {
        for (cell_kind kind = 0; kind < KINDS; kind++) {
            if (learner_is_due(&models->learners[i][kind])) {
                work.due[count] = &models->learners[i][kind];
                work.kinds[count++] = kind;
                // Warm cells are dear to score, and their turn comes every few rounds anyway.
                if (kind == COLD || !learner_is_mature(&models->learners[i][kind])) {
                    changed[i] |= (uint8_t)(1 << kind);
                }
            }
        }
    }
    return !count || ss_parallel_for(count, train_one, &work, error);
}

static void add_trees(ss_bundle *bundle, const char *owner, cell_kind kind,
                      const ss_forest *trees) {
    g_autofree char *name = file_name(owner, kind);
    if (trees) {
        ss_bundle_add(bundle, name, trees);
    }
}

static void add_name(json_object *names, const char *prefix, const char *name) {
    g_autofree char *joined = g_strconcat(prefix, name, NULL);
    g_autofree char *lower = g_ascii_strdown(joined, -1);
    json_object_array_add(names, json_object_new_string(lower));
}

#define AS_TEXT(name) #name,

static json_object *feature_names(void) {
    static const char *const LEDGERS[] = {"discoveries.", "probes.", "any_port.", "history."};
    static const char *const OF_LEDGER[] = {LEDGER_FEATURES(AS_TEXT)};
    static const char *const OTHERS[] = {SHAPE_FEATURES(AS_TEXT) ADDRESS_FEATURES(AS_TEXT)};
    json_object *names = json_object_new_array();
    for (unsigned i = 0; i < ADDRESS_WIDTH; i++) {
        if (i <= LAST_LEDGER_COLUMN) {
            add_name(names, LEDGERS[i / LEDGER_WIDTH], OF_LEDGER[i % LEDGER_WIDTH]);
        } else if (i < REPLY_COLUMNS) {
            add_name(names, "", OTHERS[i - LAST_LEDGER_COLUMN - 1]);
        } else {
            add_name(names, "reply_", (char[]){(char)('1' + i - REPLY_COLUMNS), 0});
        }
    }
    return names;
}

ss_bundle *priors_to_bundle(ss_forest *const *priors) {
    ss_bundle *bundle = ss_bundle_new("adaptive");
    ss_json_put_count(bundle->manifest, "feature_set", FEATURE_SET);
    ss_json_put(bundle->manifest, "features", feature_names());
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        add_trees(bundle, "prior", kind, priors[kind]);
    }
    return bundle;
}

ss_bundle *model_set_to_bundle(const model_set *models, const uint32_t *port_order) {
    ss_bundle *bundle = priors_to_bundle(models->priors);
    json_object *order = ss_json_put(bundle->manifest, "port_order", json_object_new_array());
    for (cell_kind kind = 0; kind < KINDS; kind++) {
        add_trees(bundle, "shared", kind, models->learners[0][kind].trees);
    }
    for (uint32_t rank = 0; rank < models->space->port_count; rank++) {
        uint32_t port = port_order[rank];
        json_object_array_add(order, json_object_new_int(models->space->ports[port]));
        g_autofree char *owner = owner_name(models, port);
        for (cell_kind kind = 0; models->learner_of[port] && kind < KINDS; kind++) {
            add_trees(bundle, owner, kind, models->learners[models->learner_of[port]][kind].trees);
        }
    }
    return bundle;
}
