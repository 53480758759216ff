#include "smartscan/study/corpus.h"

#include "metadata.h"
#include "smartscan/base/ports.h"
#include "smartscan/base/result_file.h"
#include "smartscan/plan/dataset.h"

#include <glib/gstdio.h>
#include <string.h>

#define DATE "(\\d{4})-?(0[1-9]|1[0-2])-?([0-3]\\d)"

enum { METADATA_LIMIT = 32 << 20 };

static bool shows_skipping(json_object *metadata) {
    bool skipped = json_object_get_int(json_object_object_get(metadata, "max_targets")) > 0;
    json_object *ports = ss_json_get(metadata, "/ports", json_type_object);
    if (ports) {
        json_object_object_foreach(ports, port, record) {
            skipped |=
                port && !json_object_get_boolean(json_object_object_get(record, "exhaustive"));
        }
    }
    return skipped;
}

static bool describes(json_object *metadata, const char *metadata_name, const char *results_name) {
    size_t stem = strlen(metadata_name) - strlen("json");
    return json_object_object_get(metadata, "packets_sent") &&
           (metadata_wrote(metadata, results_name) ||
            strncmp(metadata_name, results_name, stem) == 0);
}

// A scan's metadata is looked for in the results' folder.
static bool read_metadata(ss_corpus *corpus, const char *path, bool must_be_exhaustive,
                          GError **error) {
    bool timed = false;
    g_autofree char *folder_path = g_path_get_dirname(path);
    g_autofree char *results_name = g_path_get_basename(path);
    g_autoptr(GDir) folder = g_dir_open(folder_path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *candidate = g_build_filename(folder_path, name, NULL);
        GStatBuf status;
        if (!g_str_has_suffix(name, ".json") || g_stat(candidate, &status) != 0 ||
            !S_ISREG(status.st_mode) || status.st_size > METADATA_LIMIT) {
            continue;
        }
        g_autoptr(json_object) metadata = ss_json_load(candidate, SS_JSON_VALUE_LIMIT, "", NULL);
        if (!describes(metadata, name, results_name)) {
            continue;
        }
        timed |= metadata_add_send_period(metadata, corpus->send_periods);
        if (must_be_exhaustive && shows_skipping(metadata)) {
            return ss_fail(error,
                           "%s shows that the scan behind %s skipped pairs, so a missing row does "
                           "not mean closed; give its probe log with --probed",
                           candidate, path);
        }
    }
    corpus->untimed = timed ? corpus->untimed : g_intern_string(path);
    return true;
}

static ss_ranges *probed_addresses(const ss_pairset *probed) {
    const ss_space *space = probed->space;
    ss_ranges *ranges = ss_ranges_new();
    for (uint32_t block = 0; block < space->block_count; block++) {
        ss_mask everywhere = SS_MASK_FULL;
        for (uint32_t port = 0; port < space->port_count; port++) {
            everywhere = ss_mask_and(everywhere, ss_pairset_get(probed, block, port));
        }
        SS_MASK_FOR_EACH(bit, everywhere) {
            uint32_t address = space->prefixes[block] << 8 | bit;
            ss_ranges_add(ranges, (ss_range){address, address});
        }
    }
    ss_ranges_normalize(ranges);
    return ranges;
}

static ss_space *narrow_to_probed(const ss_space *universe, const char *log, GArray *sources,
                                  GError **error) {
    g_autoptr(ss_pairset) probed = ss_results_load(
        log, universe, ss_sources_add(sources, "probed", ss_results_path(log)), error);
    if (!probed) {
        return NULL;
    }
    g_autoptr(ss_ranges) ranges = probed_addresses(probed);
    if (!ranges->len || 2 * ss_ranges_count(ranges) * universe->port_count < probed->total) {
        ss_fail(error,
                "%s has few addresses that were probed on every port; sample addresses, not pairs "
                "(see docs/research.md)",
                log);
        return NULL;
    }
    return ss_space_new(ranges, universe->ports, universe->port_count);
}

static ss_space *load_space(const ss_corpus_options *options, GArray *sources, GError **error) {
    if (!options->ports || !options->results ||
        (!options->universe.allowlists && !options->universe.address_list && !options->probed)) {
        ss_fail(error,
                "give the ports (-p), the addresses that were scanned (-w) and the result files");
        return NULL;
    }
    g_autoptr(GArray) ports = ss_ports_parse(options->ports, error);
    if (ports && ports->len > SS_CHAIN_PORTS) {
        ss_fail(error, "at most %d ports can be studied at once", SS_CHAIN_PORTS);
        return NULL;
    }
    ss_target_options universe = options->universe;
    universe.ipv4_only = true;
    char *everything[] = {"0.0.0.0/0", NULL};
    if (!universe.allowlists && !universe.address_list) {
        universe.arguments = everything;
    }
    g_autoptr(ss_targets) targets = ports ? ss_targets_resolve(&universe, sources, error) : NULL;
    if (!targets) {
        return NULL;
    }
    g_autoptr(ss_space) space =
        ss_space_new(targets->ranges, (const uint16_t *)ports->data, ports->len);
    return options->probed ? narrow_to_probed(space, options->probed, sources, error)
                           : g_steal_pointer(&space);
}

// The date typed before the source, which is then skipped, or else the last one in its path.
static char *take_date(const char **source) {
    g_autoptr(GRegex) pattern =
        g_regex_new("(?|^" DATE "(=)|.*(?<!\\d)" DATE "(?!\\d))", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, *source, 0, &match)) {
        return g_strdup("");
    }
    int end;
    if (g_match_info_get_match_count(match) == 5 && g_match_info_fetch_pos(match, 0, NULL, &end)) {
        *source += end;
    }
    return g_match_info_expand_references(match, "\\1-\\2-\\3", NULL);
}

static ss_pairset *snapshot_of(ss_corpus *corpus, const char *date) {
    guint index = 0;
    while (index < corpus->snapshots->len &&
           strcmp(ss_corpus_snapshot(corpus, index)->date, date) < 0) {
        index++;
    }
    if (index == corpus->snapshots->len ||
        !g_str_equal(ss_corpus_snapshot(corpus, index)->date, date)) {
        ss_snapshot snapshot = {g_strdup(date), ss_pairset_new(corpus->space)};
        g_array_insert_val(corpus->snapshots, index, snapshot);
    }
    return ss_corpus_snapshot(corpus, index)->open;
}

static bool load_snapshots(ss_corpus *corpus, const ss_corpus_options *options, GArray *sources,
                           GError **error) {
    for (char **typed = options->results; *typed; typed++) {
        const char *source = *typed;
        g_autofree char *date = take_date(&source);
        const char *path = ss_results_path(source);
        if (!read_metadata(corpus, path, !options->probed, error) ||
            !ss_results_add(snapshot_of(corpus, date), source,
                            ss_sources_add(sources, "results", path), error)) {
            return false;
        }
    }
    bool several = corpus->snapshots->len > 1;
    if (several && !*ss_corpus_snapshot(corpus, 0)->date) {
        return ss_fail(
            error, "some result files have a date and others none; write each as YYYY-MM-DD=FILE");
    }
    for (guint i = 0; i < corpus->snapshots->len; i++) {
        const ss_snapshot *snapshot = ss_corpus_snapshot(corpus, i);
        for (uint32_t port = 0; port < corpus->space->port_count; port++) {
            if (!snapshot->open->counts[port]) {
                return ss_fail(
                    error, "port %u has no rows within the universe%s%s; %s",
                    corpus->space->ports[port], several ? " on " : "",
                    several ? snapshot->date : "",
                    several ? "give the files of one snapshot the same date, as YYYY-MM-DD=FILE"
                            : "drop it from -p, or add its results");
            }
        }
    }
    return true;
}

ss_corpus *ss_corpus_load(const ss_corpus_options *options, GArray *sources, GError **error) {
    g_autoptr(ss_corpus) corpus = g_new0(ss_corpus, 1);
    corpus->snapshots = g_array_new(FALSE, FALSE, sizeof(ss_snapshot));
    corpus->send_periods = g_array_new(FALSE, FALSE, sizeof(send_period));
    corpus->space = load_space(options, sources, error);
    if (!corpus->space || !load_snapshots(corpus, options, sources, error)) {
        return NULL;
    }
    corpus->geo = ss_places_load(&options->places, corpus->space->ranges, sources, error);
    return corpus->geo ? g_steal_pointer(&corpus) : NULL;
}

void ss_corpus_free(ss_corpus *corpus) {
    for (guint i = 0; i < corpus->snapshots->len; i++) {
        g_free(ss_corpus_snapshot(corpus, i)->date);
        ss_pairset_free(ss_corpus_snapshot(corpus, i)->open);
    }
    g_array_unref(corpus->snapshots);
    g_array_unref(corpus->send_periods);
    g_clear_pointer(&corpus->geo, ss_geo_free);
    g_clear_pointer(&corpus->space, ss_space_free);
    g_free(corpus);
}
