#include "smartscan/study/diff.h"

#include "metadata.h"
#include "scanned_targets.h"
#include "smartscan/base/address.h"
#include "smartscan/base/radix_sort.h"
#include "smartscan/base/sort.h"

#include <stdlib.h>
#include <string.h>

enum { PORT_BITS = 17, ROW_LIMIT = 1 << 28 };

// Addresses are numbered so that a pair fits 64 bits: an IPv4 address by itself, and an IPv6 one by
// this plus its place in `addresses6`.
static const uint64_t FIRST_IPV6 = UINT64_C(1) << 32;

typedef struct {
    GArray *addresses6, *ports6; // of ss_ipv6 and uint32_t: the IPv6 rows, until they have keys
    GArray *keys;                // of uint64_t: sorted, each once
    uint32_t bare_port;          // given to rows without a port
    bool has_bare, has_ports;
    ss_digest digest;
} pair_list;

static uint64_t key_of(uint64_t address, uint32_t port) {
    return address << PORT_BITS | port;
}

static uint64_t key_at(const pair_list *list, guint index) {
    return index < list->keys->len ? g_array_index(list->keys, uint64_t, index) : UINT64_MAX;
}

static pair_list pair_list_new(uint32_t bare_port) {
    return (pair_list){g_array_new(FALSE, FALSE, sizeof(ss_ipv6)),
                       g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                       g_array_new(FALSE, FALSE, sizeof(uint64_t)), .bare_port = bare_port};
}

static void pair_list_clear(pair_list *list) {
    g_array_unref(list->addresses6);
    g_array_unref(list->ports6);
    g_array_unref(list->keys);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pair_list, pair_list_clear)

static bool admit_row(pair_list *list, uint32_t *port, GError **error) {
    *port = *port == SS_BARE_ADDRESS ? list->bare_port : *port;
    *(*port == SS_BARE_ADDRESS ? &list->has_bare : &list->has_ports) = true;
    return list->keys->len + list->ports6->len < ROW_LIMIT ||
           ss_fail(error, "more than %d rows; compare a port at a time", ROW_LIMIT);
}

static bool append_pair(void *context, uint32_t address, uint32_t port, GError **error) {
    pair_list *list = context;
    return admit_row(list, &port, error) &&
           g_array_append_vals(list->keys, &(uint64_t){key_of(address, port)}, 1);
}

static bool append_pair6(void *context, ss_ipv6 address, uint32_t port, GError **error) {
    pair_list *list = context;
    return admit_row(list, &port, error) && g_array_append_val(list->addresses6, address) &&
           g_array_append_val(list->ports6, port);
}

static bool load_pairs(pair_list *list, const char *source, const char *protocol, GError **error) {
    return ss_results_visit_both(source, protocol, append_pair, append_pair6, list, &list->digest,
                                 error);
}

// The elements are unsigned integers of `size` bytes.
SS_INLINE void sort_distinct(GArray *array, size_t size) {
    ss_radix_sort(array, size, size);
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        const char *item = array->data + i * size;
        if (!kept || memcmp(item, array->data + (kept - 1) * size, size) != 0) {
            memmove(array->data + kept++ * size, item, size);
        }
    }
    g_array_set_size(array, kept);
}

static bool number_of(const ss_diff *diff, ss_ipv6 address, uint64_t *number) {
    guint index = 0;
    bool found = g_array_binary_search(diff->addresses6, &address, ss_ipv6_compare, &index);
    *number = FIRST_IPV6 + index;
    return found;
}

static ss_ipv6 ipv6_of(const ss_diff *diff, const ss_change *change) {
    return g_array_index(diff->addresses6, ss_ipv6, change->address - FIRST_IPV6);
}

static void finish_keys(const ss_diff *diff, pair_list *list) {
    for (guint i = 0; i < list->ports6->len; i++) {
        uint64_t number;
        number_of(diff, g_array_index(list->addresses6, ss_ipv6, i), &number);
        uint64_t key = key_of(number, g_array_index(list->ports6, uint32_t, i));
        g_array_append_val(list->keys, key);
    }
    sort_distinct(list->keys, sizeof(uint64_t));
}

static void compare_lists(ss_diff *diff, pair_list *old, pair_list *new) {
    g_array_append_vals(diff->addresses6, old->addresses6->data, old->addresses6->len);
    g_array_append_vals(diff->addresses6, new->addresses6->data, new->addresses6->len);
    sort_distinct(diff->addresses6, sizeof(ss_ipv6));
    finish_keys(diff, old);
    finish_keys(diff, new);
    for (guint i = 0, j = 0; i < old->keys->len || j < new->keys->len;) {
        uint64_t before = key_at(old, i);
        uint64_t after = key_at(new, j);
        uint64_t key = MIN(before, after);
        if (before != after) {
            ss_change change = {key >> PORT_BITS, key & ((1 << PORT_BITS) - 1),
                                key == after ? SS_CHANGE_NEW : SS_CHANGE_ABSENT};
            g_array_append_val(diff->changes, change);
        }
        i += before == key;
        j += after == key;
    }
}

static void relabel(GArray *changes, ss_change_kind from, ss_change_kind to) {
    for (guint i = 0; i < changes->len; i++) {
        ss_change *change = &g_array_index(changes, ss_change, i);
        change->kind = change->kind == from ? to : change->kind;
    }
}

typedef struct {
    const ss_diff *diff;
    bool bare;
    uint32_t first_port; // SS_NONE before the first probe
} log_reader;

static int by_pair(const void *key, const void *entry) {
    const ss_change *change = entry;
    return ss_uint64_compare(key, &(uint64_t){key_of(change->address, change->port)});
}

static bool note_probe(log_reader *log, uint64_t address, uint32_t port, GError **error) {
    log->first_port = log->first_port == SS_NONE ? port : log->first_port;
    if (log->bare ? port != log->first_port : port == SS_BARE_ADDRESS) {
        return ss_fail(error, "the results and the log do not both name ports; use PORT=FILE");
    }
    ss_change *change =
        bsearch(&(uint64_t){key_of(address, log->bare ? SS_BARE_ADDRESS : port)},
                log->diff->changes->data, log->diff->changes->len, sizeof *change, by_pair);
    if (change && change->kind == SS_CHANGE_NOT_PROBED) {
        change->kind = SS_CHANGE_GONE;
    }
    return true;
}

static bool note_probe4(void *context, uint32_t address, uint32_t port, GError **error) {
    return note_probe(context, address, port, error);
}

static bool note_probe6(void *context, ss_ipv6 address, uint32_t port, GError **error) {
    log_reader *log = context;
    uint64_t number;
    return !number_of(log->diff, address, &number) || note_probe(log, number, port, error);
}

static bool judge_by_log(ss_diff *diff, const char *source, bool bare, GError **error) {
    relabel(diff->changes, SS_CHANGE_ABSENT, SS_CHANGE_NOT_PROBED);
    log_reader log = {diff, bare, SS_NONE};
    return !diff->changes->len ||
           ss_results_visit_both(source, "tcp", note_probe4, note_probe6, &log, NULL, error);
}

static bool is_target(const ss_diff *diff, const ss_change *change, const ss_targets *targets) {
    if (change->address < FIRST_IPV6) {
        return change->address < SS_FIRST_STAND_IN &&
               ss_ranges_has(targets->ranges, (uint32_t)change->address);
    }
    return targets->stand_ins && ss_stand_in_of(targets->stand_ins, ipv6_of(diff, change));
}

static bool is_newest_history(json_object *metadata, const ss_digest *digest) {
    g_auto(GStrv) digests = metadata_inputs(metadata, "history", "blake2b_256");
    return digests[0] && g_str_equal(digests[g_strv_length(digests) - 1], digest->hex);
}

// Returns why a pair may be left in doubt.
static char *judge_by_metadata(ss_diff *diff, json_object *metadata, const ss_digest *old) {
    if (!metadata_flag(metadata, "complete")) {
        return g_strdup("the newer scan did not finish");
    }
    if (metadata_count(metadata, "total_shards") > 1) {
        return g_strdup("the newer scan is one shard of several");
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(ss_targets) targets = scanned_targets(metadata, &error);
    if (!targets) {
        return g_strdup_printf("the newer scan's targets are not known (%s)", error->message);
    }
    bool probed_history = is_newest_history(metadata, old) &&
                          g_strcmp0(metadata_text(metadata, "ended_by"), "done") == 0;
    json_object *ports = ss_json_get(metadata, "/ports", json_type_object);
    for (guint i = 0; i < diff->changes->len; i++) {
        ss_change *change = &g_array_index(diff->changes, ss_change, i);
        if (change->kind != SS_CHANGE_ABSENT || change->port == SS_BARE_ADDRESS) {
            continue;
        }
        char key[16];
        g_snprintf(key, sizeof key, "%u", change->port);
        json_object *port = json_object_object_get(ports, key);
        if (!port || !is_target(diff, change, targets)) {
            change->kind = SS_CHANGE_NOT_PROBED;
        } else if (probed_history || metadata_flag(port, "exhaustive")) {
            change->kind = SS_CHANGE_GONE;
        }
    }
    return g_strdup("the newer scan skipped pairs, and may have skipped these");
}

static bool has_doubt(const GArray *changes) {
    for (guint i = 0; i < changes->len; i++) {
        if (g_array_index(changes, ss_change, i).kind == SS_CHANGE_ABSENT) {
            return true;
        }
    }
    return false;
}

static bool find_changes(ss_diff *diff, const ss_diff_options *options, json_object *metadata,
                         GError **error) {
    const char *protocol = options->protocol
                               ? options->protocol
                               : ss_results_protocol(metadata_text(metadata, "probe_module"));
    g_autoptr(json_object) old_metadata =
        metadata_beside(ss_results_path(options->old_source), diff->sources);
    g_auto(pair_list) new = pair_list_new(metadata_only_port(metadata));
    g_auto(pair_list) old =
        pair_list_new(metadata_only_port(old_metadata ? old_metadata : metadata));
    if (!metadata) {
        new.bare_port = old.bare_port;
    }
    if (!load_pairs(&old, options->old_source, protocol, error) ||
        !load_pairs(&new, options->new_source, protocol, error)) {
        return false;
    }
    bool bare = old.has_bare || new.has_bare;
    if (bare && (old.has_ports || new.has_ports)) {
        return ss_fail(error, "%s lists addresses without a port; name it as PORT=FILE",
                       old.has_bare ? options->old_source : options->new_source);
    }
    compare_lists(diff, &old, &new);
    if (options->probe_log) {
        return judge_by_log(diff, options->probe_log, bare, error);
    }
    if (options->exhaustive) {
        relabel(diff->changes, SS_CHANGE_ABSENT, SS_CHANGE_GONE);
    } else if (has_doubt(diff->changes)) {
        diff->doubt = metadata ? judge_by_metadata(diff, metadata, &old.digest)
                               : g_strdup("nothing says what the newer scan probed");
    }
    if (!has_doubt(diff->changes)) {
        g_clear_pointer(&diff->doubt, g_free);
    }
    return true;
}

ss_diff *ss_diff_new(const ss_diff_options *options, GError **error) {
    g_autoptr(ss_diff) diff = g_new0(ss_diff, 1);
    diff->changes = g_array_new(FALSE, FALSE, sizeof(ss_change));
    diff->addresses6 = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    diff->sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    const char *inputs[][2] = {{"results", options->old_source},
                               {"results", options->new_source},
                               {"probe log", options->probe_log},
                               {"metadata", options->metadata}};
    unsigned from_stdin = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        if (inputs[i][1]) {
            ss_sources_add(diff->sources, inputs[i][0], ss_results_path(inputs[i][1]));
            from_stdin += g_str_equal(ss_results_path(inputs[i][1]), "-");
        }
    }
    if (from_stdin > 1) {
        ss_fail(error, "only one file can be read from standard input");
        return NULL;
    }
    g_autoptr(json_object) metadata =
        options->metadata ? metadata_load(options->metadata, error)
                          : metadata_beside(ss_results_path(options->new_source), diff->sources);
    return (metadata || !options->metadata) && find_changes(diff, options, metadata, error)
               ? g_steal_pointer(&diff)
               : NULL;
}

char *ss_diff_format_address(const ss_diff *diff, const ss_change *change, char *out) {
    return change->address < FIRST_IPV6 ? ss_address_format(out, (uint32_t)change->address)
                                        : ss_ipv6_format(out, ipv6_of(diff, change));
}

void ss_diff_free(ss_diff *diff) {
    g_array_unref(diff->addresses6);
    g_array_unref(diff->changes);
    g_array_unref(diff->sources);
    g_free(diff->doubt);
    g_free(diff);
}
