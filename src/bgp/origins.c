#include "smartscan/bgp/origins.h"

#include "mrt/cursor.h"
#include "routes_common.h"
#include "smartscan/base/address.h"
#include "smartscan/bgp/windows.h"

// Anything shorter is a default route or a piece of one, and says nothing about ownership.
enum { SHORTEST_OWNED = 8 };

typedef struct {
    ss_bgp_prefix peer;
    GHashTable *path_ids; // under which it has the route now
} witness;

typedef struct {
    ss_alarm alarm; // ongoing while a peer has the route
    json_object *evidence;
    GArray *witnesses;
} incident;

// One origin of a prefix.
typedef struct claim {
    uint32_t origin;
    bool expected;
    incident *open; // or NULL
    struct claim *next;
} claim;

typedef struct {
    ss_bgp_prefix prefix;
    claim *claims;
} claimed_prefix;

struct ss_origins {
    const GArray *prefixes, *ases;
    ss_alarm_listener listener;
    GHashTable *claimed; // a set of claimed_prefix
    GPtrArray *open;     // the claims that have an incident, oldest first
    int64_t now;
};

static void free_incident(incident *open) {
    for (guint i = 0; i < open->witnesses->len; i++) {
        g_hash_table_unref(g_array_index(open->witnesses, witness, i).path_ids);
    }
    g_array_unref(open->witnesses);
    json_object_put(open->evidence);
    g_free(open);
}

static void free_claimed_prefix(void *data) {
    claimed_prefix *entry = data;
    while (entry->claims) {
        claim *first = entry->claims;
        entry->claims = first->next;
        g_clear_pointer(&first->open, free_incident);
        g_free(first);
    }
    g_free(entry);
}

ss_origins *ss_origins_new(const GArray *prefixes, const GArray *ases, ss_alarm_listener listener) {
    ss_origins *origins = g_new(ss_origins, 1);
    *origins = (ss_origins){
        prefixes, ases, listener,
        g_hash_table_new_full(prefix_key_hash, prefix_key_equal, free_claimed_prefix, NULL),
        .open = g_ptr_array_new()};
    return origins;
}

void ss_origins_free(ss_origins *origins) {
    g_hash_table_unref(origins->claimed);
    g_ptr_array_unref(origins->open);
    g_free(origins);
}

static bool covers(const ss_bgp_prefix *outer, const ss_bgp_prefix *inner) {
    if (outer->is_ipv6 != inner->is_ipv6 || outer->length > inner->length) {
        return false;
    }
    return shorten(*inner, outer->length).address == outer->address;
}

// The longest prefix with an expected origin that is or covers this one.
static const claimed_prefix *find_owned(const ss_origins *origins, const ss_bgp_prefix *prefix) {
    for (unsigned length = prefix->length; length >= SHORTEST_OWNED; length--) {
        ss_bgp_prefix cover = shorten(*prefix, length);
        const claimed_prefix *entry = g_hash_table_lookup(origins->claimed, &cover);
        for (const claim *each = entry ? entry->claims : NULL; each; each = each->next) {
            if (each->expected) {
                return entry;
            }
        }
    }
    return NULL;
}

bool ss_origins_knows(const ss_origins *origins, const ss_bgp_prefix *prefix) {
    return find_owned(origins, prefix) != NULL;
}

static bool is_watched_as(const ss_origins *origins, uint32_t as_number) {
    for (guint i = 0; i < origins->ases->len; i++) {
        if (g_array_index(origins->ases, uint32_t, i) == as_number) {
            return true;
        }
    }
    return false;
}

// A wider prefix draws a watched one's traffic only if nothing longer leads there.
static bool draws_watched_traffic(const ss_origins *origins, const ss_bgp_prefix *prefix) {
    for (guint i = 0; i < origins->prefixes->len; i++) {
        const ss_bgp_prefix *watched = &g_array_index(origins->prefixes, ss_bgp_prefix, i);
        const claimed_prefix *owned = covers(prefix, watched) ? find_owned(origins, watched) : NULL;
        if (covers(watched, prefix) || (owned && owned->prefix.length <= prefix->length)) {
            return true;
        }
    }
    return false;
}

// The watched prefix that this announcement takes from its owner, or NULL.
static const claimed_prefix *find_victim(const ss_origins *origins, const ss_bgp_prefix *prefix,
                                         uint32_t origin) {
    bool watched = draws_watched_traffic(origins, prefix);
    if (!watched && !origins->ases->len) {
        return NULL;
    }
    const claimed_prefix *owned = find_owned(origins, prefix);
    for (const claim *each = owned ? owned->claims : NULL; each; each = each->next) {
        if (each->expected && each->origin == origin) {
            return NULL;
        }
        watched |= each->expected && is_watched_as(origins, each->origin);
    }
    return watched ? owned : NULL;
}

static incident *new_incident(const ss_bgp_prefix *prefix, uint32_t origin,
                              const claimed_prefix *victim, int64_t time) {
    ss_alarm_kind kind =
        prefix->length == victim->prefix.length ? SS_ALARM_NEW_ORIGIN : SS_ALARM_MORE_SPECIFIC;
    incident *open = g_new(incident, 1);
    *open = (incident){{kind, time, time, true, origin, *prefix},
                       json_object_new_object(),
                       g_array_new(FALSE, FALSE, sizeof(witness))};
    char text[SS_BGP_PREFIX_TEXT];
    ss_bgp_prefix_format(text, &victim->prefix);
    ss_json_put_text(open->evidence, "expected_prefix", text);
    json_object *owners = ss_json_put(open->evidence, "expected_origins", json_object_new_array());
    for (const claim *each = victim->claims; each; each = each->next) {
        if (each->expected) {
            json_object_array_add(owners, json_object_new_int64(each->origin));
        }
    }
    ss_json_put(open->evidence, "peers", json_object_new_array());
    return open;
}

static GHashTable *path_ids_of(const incident *open, const ss_bgp_prefix *peer) {
    for (guint i = 0; i < open->witnesses->len; i++) {
        const witness *each = &g_array_index(open->witnesses, witness, i);
        if (prefix_key_equal(&each->peer, peer)) {
            return each->path_ids;
        }
    }
    return NULL;
}

static GHashTable *add_witness(incident *open, const ss_mrt_event *event) {
    char address[SS_IPV6_TEXT];
    if (event->peer.is_ipv6) {
        ss_ipv6_format(address, event->peer.address);
    } else {
        ss_address_format(address, (uint32_t)event->peer.address);
    }
    json_object *peer = json_object_new_object();
    ss_json_put_text(peer, "address", address);
    ss_json_put_count(peer, "as", event->peer_as);
    json_object_array_add(json_object_object_get(open->evidence, "peers"), peer);
    witness added = {event->peer, g_hash_table_new(NULL, NULL)};
    g_array_append_val(open->witnesses, added);
    return added.path_ids;
}

static void note_route(incident *open, const ss_mrt_event *event) {
    GHashTable *path_ids = path_ids_of(open, &event->peer);
    g_hash_table_add(path_ids ? path_ids : add_witness(open, event),
                     GUINT_TO_POINTER(event->path_id));
    open->alarm.ongoing = true;
}

static void note_loss(incident *open, const ss_mrt_event *event) {
    GHashTable *path_ids = path_ids_of(open, &event->peer);
    if (!path_ids || !open->alarm.ongoing) {
        return;
    }
    if (event->kind == SS_MRT_STATE) {
        g_hash_table_remove_all(path_ids);
    } else {
        g_hash_table_remove(path_ids, GUINT_TO_POINTER(event->path_id));
    }
    open->alarm.end = MAX(open->alarm.end, event->time);
    open->alarm.ongoing = false;
    for (guint i = 0; i < open->witnesses->len; i++) {
        open->alarm.ongoing |=
            g_hash_table_size(g_array_index(open->witnesses, witness, i).path_ids) > 0;
    }
}

static void tell(const ss_origins *origins, const incident *open, bool begins) {
    origins->listener.tell(origins->listener.context, &open->alarm, open->evidence, begins);
}

// A table dump shows how things stand, so all its origins are expected.
static void add_claim(ss_origins *origins, const ss_bgp_prefix *prefix, uint32_t origin,
                      const ss_mrt_event *event) {
    const claimed_prefix *victim =
        event->kind == SS_MRT_ROUTE ? NULL : find_victim(origins, prefix, origin);
    claimed_prefix *entry = g_hash_table_lookup(origins->claimed, prefix);
    if (!entry) {
        entry = g_new0(claimed_prefix, 1);
        entry->prefix = *prefix;
        g_hash_table_add(origins->claimed, entry);
    }
    claim *added = g_new(claim, 1);
    *added = (claim){origin, !victim, NULL, entry->claims};
    entry->claims = added;
    if (victim) {
        added->open = new_incident(prefix, origin, victim, event->time);
        g_ptr_array_add(origins->open, added);
        note_route(added->open, event);
        tell(origins, added->open, true);
    }
}

static void change_claims(ss_origins *origins, const ss_mrt_event *event) {
    ss_bgp_prefix prefix = event->prefix;
    uint32_t origin = 0;
    bool has_origin = gives_route(event) && ss_path_origin(event->path, &origin);
    bool known = false;
    const claimed_prefix *entry = g_hash_table_lookup(origins->claimed, &prefix);
    for (const claim *each = entry ? entry->claims : NULL; each; each = each->next) {
        bool matches = has_origin && each->origin == origin;
        known |= matches;
        if (each->open) {
            (matches ? note_route : note_loss)(each->open, event);
        }
    }
    if (has_origin && !known) {
        add_claim(origins, &prefix, origin, event);
    }
}

void ss_origins_apply(ss_origins *origins, const ss_mrt_event *event) {
    origins->now = MAX(origins->now, event->time);
    if (ends_session(event)) {
        for (guint i = 0; i < origins->open->len; i++) {
            note_loss(((claim *)origins->open->pdata[i])->open, event);
        }
    } else if (event->kind != SS_MRT_STATE && event->is_unicast) {
        change_claims(origins, event);
    }
}

void ss_origins_expire(ss_origins *origins, int64_t now) {
    guint kept = 0;
    for (guint i = 0; i < origins->open->len; i++) {
        claim *each = origins->open->pdata[i];
        if (each->open->alarm.ongoing || now - each->open->alarm.end < SS_WINDOW_SECONDS) {
            origins->open->pdata[kept++] = each;
        } else {
            tell(origins, each->open, false);
            g_clear_pointer(&each->open, free_incident);
        }
    }
    g_ptr_array_set_size(origins->open, (gint)kept);
}

void ss_origins_finish(ss_origins *origins) {
    for (guint i = 0; i < origins->open->len; i++) {
        incident *open = ((claim *)origins->open->pdata[i])->open;
        open->alarm.end = open->alarm.ongoing ? origins->now : open->alarm.end;
        tell(origins, open, false);
    }
}
