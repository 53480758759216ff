#include "smartscan/plan/schema.h"

#include "smartscan/base/random.h"
#include "smartscan/base/sort.h"

#include <string.h>

static const double SPARSITY_FLOOR = 0.0005;

typedef struct {
    ss_geo_feature feature; // first, so that a tally is its own key
    double addresses, responders;
    uint64_t places; // a hash of the places that have the feature
} tally;

static guint hash_feature(const void *key) {
    return g_direct_hash(((const ss_geo_feature *)key)->value);
}

static gboolean same_feature(const void *a, const void *b) {
    const ss_geo_feature *x = a;
    const ss_geo_feature *y = b;
    return x->field == y->field && x->value == y->value;
}

static void add_once(GArray *features, ss_geo_field field, const char *value) {
    ss_geo_feature feature = {field, value};
    for (guint i = 0; i < features->len; i++) {
        if (same_feature(&g_array_index(features, ss_geo_feature, i), &feature)) {
            return;
        }
    }
    g_array_append_val(features, feature);
}

static void list_features(const ss_place *place, GArray *features) {
    g_array_set_size(features, 0);
    for (ss_geo_field field = 0; field < SS_FIELD_COUNT; field++) {
        if (place->values[field] && field != SS_AS_NAME) {
            add_once(features, field, place->values[field]);
        }
    }
    if (place->values[SS_AS_NAME]) {
        g_auto(GStrv) words = g_str_tokenize_and_fold(place->values[SS_AS_NAME], NULL, NULL);
        for (char **word = words; *word; word++) {
            add_once(features, SS_AS_NAME, g_intern_string(*word));
        }
    }
}

static int by_name(const void *a, const void *b) {
    const ss_geo_feature *x = a;
    const ss_geo_feature *y = b;
    return x->field != y->field ? (int)x->field - (int)y->field : strcmp(x->value, y->value);
}

GArray *ss_schema_learn(const ss_geo *geo, const double *addresses, const double *responders) {
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(hash_feature, same_feature, g_free, NULL);
    g_autoptr(GArray) features = g_array_new(FALSE, FALSE, sizeof(ss_geo_feature));
    tally all = {0};
    for (guint place = 0; place < geo->places->len; place++) {
        all.addresses += addresses[place];
        all.responders += responders[place];
        list_features(geo->places->pdata[place], features);
        for (guint i = 0; addresses[place] > 0 && i < features->len; i++) {
            tally fresh = {.feature = g_array_index(features, ss_geo_feature, i)};
            tally *entry = g_hash_table_lookup(tallies, &fresh);
            if (!entry) {
                entry = g_memdup2(&fresh, sizeof fresh);
                g_hash_table_add(tallies, entry);
            }
            entry->addresses += addresses[place];
            entry->responders += responders[place];
            entry->places = ss_hash(entry->places, place);
        }
    }
    // Features that cover the same places, such as an AS and a word of its name, would only
    // slow training down: the first by name stands for them all.
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(tallies), by_name);
    g_autoptr(GHashTable) covers = g_hash_table_new(g_int64_hash, g_int64_equal);
    GArray *schema = g_array_new(FALSE, FALSE, sizeof(ss_geo_feature));
    for (GList *item = sorted; item; item = item->next) {
        tally *entry = item->data;
        if ((entry->addresses >= SPARSITY_FLOOR * all.addresses ||
             entry->responders >= MAX(1, SPARSITY_FLOOR * all.responders)) &&
            g_hash_table_add(covers, &entry->places)) {
            g_array_append_val(schema, entry->feature);
        }
    }
    return schema;
}

json_object *ss_schema_to_json(const GArray *schema) {
    json_object *names = json_object_new_array();
    for (guint i = 0; i < schema->len; i++) {
        ss_geo_feature feature = g_array_index(schema, ss_geo_feature, i);
        g_autofree char *name =
            g_strconcat(SS_FIELD_NAMES[feature.field], "=", feature.value, NULL);
        json_object_array_add(names, ss_json_text(name));
    }
    return names;
}

static bool parse_feature(const char *name, ss_geo_feature *feature) {
    for (ss_geo_field field = 0; name && field < SS_FIELD_COUNT; field++) {
        size_t length = strlen(SS_FIELD_NAMES[field]);
        if (g_str_has_prefix(name, SS_FIELD_NAMES[field]) && name[length] == '=') {
            *feature = (ss_geo_feature){field, g_intern_string(name + length + 1)};
            return true;
        }
    }
    return false;
}

GArray *ss_schema_from_json(json_object *names) {
    g_autoptr(GArray) schema = g_array_new(FALSE, FALSE, sizeof(ss_geo_feature));
    for (size_t i = 0; names && i < json_object_array_length(names); i++) {
        ss_geo_feature feature;
        if (!parse_feature(json_object_get_string(json_object_array_get_idx(names, i)), &feature)) {
            return NULL;
        }
        g_array_append_val(schema, feature);
    }
    return names ? g_steal_pointer(&schema) : NULL;
}

ss_vectors *ss_vectors_new(const GArray *schema, const ss_geo *geo) {
    g_autoptr(GHashTable) known = g_hash_table_new(hash_feature, same_feature);
    for (guint i = 0; i < schema->len; i++) {
        g_hash_table_add(known, &g_array_index(schema, ss_geo_feature, i));
    }
    ss_vectors *vectors = g_new(ss_vectors, 1);
    vectors->of_place = g_new(uint32_t, geo->places->len);
    vectors->features = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) indexes = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GArray) features = g_array_new(FALSE, FALSE, sizeof(ss_geo_feature));
    for (guint place = 0; place < geo->places->len; place++) {
        list_features(geo->places->pdata[place], features);
        g_autoptr(GArray) numbers = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 8);
        for (guint i = 0; i < features->len; i++) {
            const ss_geo_feature *entry =
                g_hash_table_lookup(known, &g_array_index(features, ss_geo_feature, i));
            if (entry) {
                uint32_t number = (uint32_t)(entry - (const ss_geo_feature *)schema->data);
                g_array_append_val(numbers, number);
            }
        }
        g_array_sort(numbers, ss_uint32_compare);
        g_autoptr(GBytes) vector = g_bytes_new(numbers->data, numbers->len * sizeof(uint32_t));
        void *index;
        if (!g_hash_table_lookup_extended(indexes, vector, NULL, &index)) {
            index = GUINT_TO_POINTER(vectors->features->len);
            g_ptr_array_add(vectors->features, g_bytes_ref(vector));
            g_hash_table_insert(indexes, vector, index);
        }
        vectors->of_place[place] = GPOINTER_TO_UINT(index);
    }
    return vectors;
}

void ss_vectors_free(ss_vectors *vectors) {
    g_free(vectors->of_place);
    g_ptr_array_unref(vectors->features);
    g_free(vectors);
}

void ss_vectors_list(const ss_vectors *vectors, uint32_t vector, GArray *features) {
    size_t size;
    const void *numbers = g_bytes_get_data(vectors->features->pdata[vector], &size);
    g_array_append_vals(features, numbers, (guint)(size / sizeof(uint32_t)));
}
