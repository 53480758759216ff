// Prefixes and paths are stored once and numbered, so a route is two small numbers in its peer's
// table, which GLib then keeps in 12 bytes a slot. Routes count references to paths, and paths to
// links.
#include "smartscan/bgp/routes.h"

#include "routes_common.h"

#include <string.h>

// Reserved by RFC 7607. In a stored path, it stands where no link is known.
enum { NO_AS = 0 };

typedef struct {
    uint32_t references;
    uint32_t length;
    uint32_t hops[];
} path;

struct ss_routes {
    GHashTable *peers;        // address -> (path id and prefix number -> path number)
    GHashTable *prefixes;     // prefix -> number, from 1
    GHashTable *path_numbers; // path -> number
    GPtrArray *paths;         // by number, from 1
    GArray *free_numbers;     // of paths
    GHashTable *links;        // both AS numbers -> references
    GHashTable *toggled;      // links that came or went since the last graph
    GArray *draft;            // of uint32_t: a path being looked up
};

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

static void *pair_key(uint32_t high, uint32_t low) {
    return GSIZE_TO_POINTER((uint64_t)high << 32 | low);
}

static guint hash_pair(const void *key) {
    return (guint)ss_mix(GPOINTER_TO_SIZE(key));
}

static uint32_t number_at(GHashTable *table, const void *key) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
}

static guint hash_path(const void *key) {
    const path *stored = key;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < stored->length; i++) {
        hash = ss_hash(hash, stored->hops[i]);
    }
    return (guint)hash;
}

static gboolean same_path(const void *a, const void *b) {
    const path *first = a;
    const path *second = b;
    return first->length == second->length &&
           memcmp(first->hops, second->hops, first->length * sizeof *first->hops) == 0;
}

ss_routes *ss_routes_new(void) {
    ss_routes *routes = g_new(ss_routes, 1);
    *routes = (ss_routes){
        .peers = g_hash_table_new_full(prefix_key_hash, prefix_key_equal, g_free,
                                       (GDestroyNotify)g_hash_table_unref),
        .prefixes = g_hash_table_new_full(prefix_key_hash, prefix_key_equal, g_free, NULL),
        .path_numbers = g_hash_table_new(hash_path, same_path),
        .paths = g_ptr_array_new_with_free_func(g_free),
        .free_numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .links = g_hash_table_new(hash_pair, NULL),
        .toggled = g_hash_table_new(hash_pair, NULL),
        .draft = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_ptr_array_add(routes->paths, NULL);
    return routes;
}

void ss_routes_free(ss_routes *routes) {
    g_hash_table_unref(routes->peers);
    g_hash_table_unref(routes->prefixes);
    g_hash_table_unref(routes->path_numbers);
    g_ptr_array_unref(routes->paths);
    g_array_unref(routes->free_numbers);
    g_hash_table_unref(routes->links);
    g_hash_table_unref(routes->toggled);
    g_array_unref(routes->draft);
    g_free(routes);
}

static void count_links(ss_routes *routes, const path *stored, bool adds) {
    for (uint32_t i = 1; i < stored->length; i++) {
        uint32_t low = MIN(stored->hops[i - 1], stored->hops[i]);
        if (low == NO_AS) {
            continue;
        }
        void *link = pair_key(low, MAX(stored->hops[i - 1], stored->hops[i]));
        uint32_t before = number_at(routes->links, link);
        uint32_t after = adds ? before + 1 : before - 1;
        if (after) {
            g_hash_table_insert(routes->links, link, GUINT_TO_POINTER(after));
        } else {
            g_hash_table_remove(routes->links, link);
        }
        if ((!before || !after) && !g_hash_table_remove(routes->toggled, link)) {
            g_hash_table_add(routes->toggled, link);
        }
    }
}

static void add_hop(path *draft, uint32_t as_number) {
    if (as_number != (draft->length ? draft->hops[draft->length - 1] : NO_AS)) {
        draft->hops[draft->length++] = as_number;
    }
}

static const path *draft_path(ss_routes *routes, const ss_as_path *announced) {
    guint words = sizeof(path) / sizeof(uint32_t);
    for (uint32_t i = 0; i < announced->count; i++) {
        words += announced->segments[i].count;
    }
    path *draft = (path *)g_array_set_size(routes->draft, words)->data;
    *draft = (path){0};
    for (uint32_t i = 0; i < announced->count; i++) {
        const ss_path_segment *segment = &announced->segments[i];
        for (uint32_t k = 0; k < segment->count; k++) {
            add_hop(draft, segment->kind == SS_AS_SEQUENCE ? segment->numbers[k] : NO_AS);
        }
    }
    return draft;
}

static uint32_t store_path(ss_routes *routes, const path *draft) {
    uint32_t number = routes->paths->len;
    GArray *unused = routes->free_numbers;
    if (unused->len) {
        number = g_array_index(unused, uint32_t, unused->len - 1);
        g_array_set_size(unused, unused->len - 1);
    } else {
        g_ptr_array_add(routes->paths, NULL);
    }
    path *stored = g_memdup2(draft, sizeof *draft + draft->length * sizeof *draft->hops);
    routes->paths->pdata[number] = stored;
    g_hash_table_insert(routes->path_numbers, stored, GUINT_TO_POINTER(number));
    count_links(routes, stored, true);
    return number;
}

static uint32_t hold_path(ss_routes *routes, const ss_as_path *announced) {
    const path *draft = draft_path(routes, announced);
    uint32_t number = number_at(routes->path_numbers, draft);
    number = number ? number : store_path(routes, draft);
    ((path *)routes->paths->pdata[number])->references++;
    return number;
}

static void release_path(ss_routes *routes, uint32_t number) {
    path *stored = routes->paths->pdata[number];
    if (stored && !--stored->references) {
        count_links(routes, stored, false);
        g_hash_table_remove(routes->path_numbers, stored);
        g_clear_pointer(&routes->paths->pdata[number], g_free);
        g_array_append_val(routes->free_numbers, number);
    }
}

static void release_route(void *key G_GNUC_UNUSED, void *number, void *routes) {
    release_path(routes, GPOINTER_TO_UINT(number));
}

static void change_route(ss_routes *routes, GHashTable *table, const ss_mrt_event *event) {
    ss_bgp_prefix prefix = event->prefix;
    uint32_t prefix_number = number_at(routes->prefixes, &prefix);
    if (!prefix_number && gives_route(event)) {
        prefix_number = g_hash_table_size(routes->prefixes) + 1;
        g_hash_table_insert(routes->prefixes, g_memdup2(&prefix, sizeof prefix),
                            GUINT_TO_POINTER(prefix_number));
    }
    void *key = pair_key(event->path_id, prefix_number);
    uint32_t replaced = number_at(table, key);
    if (gives_route(event)) {
        g_hash_table_insert(table, key, GUINT_TO_POINTER(hold_path(routes, event->path)));
    } else {
        g_hash_table_remove(table, key);
    }
    release_path(routes, replaced);
}

void ss_routes_apply(ss_routes *routes, const ss_mrt_event *event) {
    GHashTable *table = g_hash_table_lookup(routes->peers, &event->peer);
    if (table && ends_session(event)) {
        g_hash_table_foreach(table, release_route, routes);
        g_hash_table_remove(routes->peers, &event->peer);
    } else if (event->kind != SS_MRT_STATE && event->is_unicast) {
        if (!table) {
            table = g_hash_table_new(hash_pair, NULL);
            g_hash_table_insert(routes->peers, g_memdup2(&event->peer, sizeof event->peer), table);
        }
        change_route(routes, table, event);
    }
}

ss_graph *ss_routes_graph(ss_routes *routes) {
    guint count;
    g_autofree void **keys = g_hash_table_get_keys_as_array(routes->links, &count);
    g_autofree ss_as_link *links = g_new(ss_as_link, count);
    for (guint i = 0; i < count; i++) {
        uint64_t both = GPOINTER_TO_SIZE(keys[i]);
        links[i] = (ss_as_link){(uint32_t)(both >> 32), (uint32_t)both};
    }
    g_hash_table_remove_all(routes->toggled);
    return ss_graph_new(links, count);
}

bool ss_routes_changed(const ss_routes *routes) {
    return g_hash_table_size(routes->toggled) > 0;
}
