// The other files that commands read: the BGP and 6VecLM models, scan metadata, edge lists, feature
// tables with their events, alarms, AS tables and banners.
#include "fuzz.h"
#include "ipv6/veclm/sampler.h"
#include "smartscan/bgp/alarm.h"
#include "smartscan/bgp/classify.h"
#include "smartscan/bgp/detector_rule.h"
#include "smartscan/bgp/graph.h"
#include "smartscan/study/bgp_windows.h"
#include "smartscan/study/merge.h"
#include "study/evaluation.h"
#include "study/ipv6_score.h"

#include <string.h>
#include <unistd.h>

enum { DIGEST_TEXT = sizeof(ss_digest) - 1 };
static const ss_ipv6 NETWORK = SS_IPV6(0x20010db800000000, 0);

static bool read_bgp_model(const uint8_t *data, size_t size, GError **error) {
    g_auto(GStrv) features = NULL;
    g_autoptr(ss_window_model) model =
        ss_window_model_load(fuzz_file("model", data, size), &features, error);
    if (model) {
        g_autofree double *row = g_new0(double, g_strv_length(features));
        ss_window_model_score(model, row);
        g_free(ss_window_model_features(model, features));
    }
    return model;
}

static void draw_addresses(const ss_veclm *model) {
    g_autoptr(ss_ranges6) scope = ss_ranges6_new();
    ss_ranges6_add(scope, ss_range6_of_prefix(NETWORK, 64));
    g_autoptr(GArray) drawn = g_array_new(FALSE, FALSE, sizeof(veclm_draw));
    veclm_sampler sampler = veclm_sampler_new(model, scope, 0.1);
    veclm_sample(&sampler, &(veclm_draw){NETWORK, 1, 2}, 1, 1, drawn);
    veclm_pass_free(sampler.pass);
    g_assert_true(drawn->len <= 2);
}

// The digest that ends the file is added here.
static bool read_veclm(const uint8_t *data, size_t size, GError **error) {
    g_autoptr(GByteArray) file = g_byte_array_append(g_byte_array_new(), data, (guint)size);
    g_byte_array_append(file, (const uint8_t *)ss_digest_of(data, size).hex, DIGEST_TEXT);
    g_autoptr(ss_veclm) model =
        ss_veclm_load(fuzz_file("model", file->data, file->len), NULL, error);
    if (model && fuzz_sometimes(data, size, 16)) {
        draw_addresses(model);
    }
    return model;
}

// Two shards. A path with a folder in it could lead out of the scratch folder.
static bool read_metadata(const uint8_t *data, size_t size, GError **error) {
    if (memchr(data, '/', size) || memmem(data, size, "\\u", 2)) {
        return true;
    }
    g_autofree char *start = g_get_current_dir();
    g_assert_true(chdir(scratch_path("")) == 0);
    fuzz_file("a", "saddr\n192.0.2.1\n", 16);
    fuzz_file("b", "", 0);
    g_autoptr(GPtrArray) parts = fuzz_split(data, size, 2);
    char *paths[] = {fuzz_file_of("0.json", parts->pdata[0]),
                     fuzz_file_of("1.json", parts->pdata[1]), NULL};
    g_autoptr(ss_merge) merge = ss_merge_new(paths, fuzz_sources(), error);
    g_assert_true(chdir(start) == 0);
    if (merge) {
        json_object_put(ss_merge_metadata(merge));
    }
    return merge && ss_merge_write_rows(merge, fuzz_output(), error);
}

static bool read_edges(const uint8_t *data, size_t size, GError **error) {
    g_autoptr(ss_graph) graph = ss_graph_load(fuzz_file("edges", data, size), error);
    return graph;
}

static bool read_windows(const uint8_t *data, size_t size, GError **error) {
    g_autoptr(GPtrArray) parts = fuzz_split(data, size, 2);
    ss_windows_options options = {(char *[]){fuzz_file_of("table", parts->pdata[0]), NULL},
                                  .events = g_bytes_get_size(parts->pdata[1])
                                                ? fuzz_file_of("events", parts->pdata[1])
                                                : NULL};
    g_autoptr(ss_windows) windows = ss_windows_load(&options, fuzz_sources(), error);
    return windows;
}

static bool read_alarms(const uint8_t *data, size_t size, GError **error) {
    g_autoptr(GArray) alarms =
        ss_alarms_load(fuzz_file("alarms", data, size), fuzz_sources(), error);
    for (guint i = 0; alarms && i < alarms->len; i++) {
        json_object_put(ss_alarm_json(&g_array_index(alarms, ss_alarm, i), NULL));
    }
    return alarms;
}

static bool read_as_table(const uint8_t *data, size_t size, GError **error) {
    g_autoptr(GArray) table = as_table_load(fuzz_file("table", data, size), fuzz_sources(), error);
    return table;
}

static bool read_banners(const uint8_t *data, size_t size, GError **error) {
    static ss_pairset *open;
    if (!open) {
        open = ss_pairset_new(make_space("192.0.2.0/24", "80,443"));
        ss_pairset_add(open, 0, 0, SS_MASK_FULL);
    }
    ss_banners *banners =
        banners_load((char *[]){fuzz_file("banners", data, size), NULL},
                     &(ss_sampling){.open = open, .active_share = 1}, NULL, error);
    bool ok = banners;
    g_clear_pointer(&banners, banners_free);
    return ok;
}

enum { BGP_MODEL, VECLM, METADATA, EDGES, WINDOWS, ALARMS, AS_TABLE, BANNERS, KIND_COUNT };
static bool (*const READERS[])(const uint8_t *, size_t, GError **) = {
    read_bgp_model, read_veclm,  read_metadata, read_edges,
    read_windows,   read_alarms, read_as_table, read_banners};

void fuzz_one(const uint8_t *data, size_t size) {
    GError *error = NULL;
    fuzz_check_outcome(READERS[*data % KIND_COUNT](data + 1, size - 1, &error), &error);
}

static void seed_sound(unsigned kind, const char *data, size_t size) {
    GError *error = NULL;
    READERS[kind]((const uint8_t *)data, size, &error);
    g_assert_no_error(error);
    fuzz_seed_of_kind(kind, data, size);
}

static void seed_text(unsigned kind, const char *text) {
    seed_sound(kind, text, strlen(text));
}

static void seed_bgp_models(void) {
    g_autoptr(ss_samples) samples = ss_samples_new(6, 2);
    for (int i = 0; i < 6; i++) {
        ss_samples_add(samples, (double[]){i, i % 2}, i > 2);
    }
    for (size_t i = 0; i < SS_CLASSIFIER_COUNT; i++) {
        const ss_classifier *classifier = SS_CLASSIFIERS[i];
        g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
        ss_window_model model = {classifier, 2, {0, 1}, numbers, .parameters = *classifier->grid};
        g_assert_true(!classifier->prepare || classifier->prepare(NULL));
        classifier->train(samples, model.parameters, 1, numbers);
        g_autoptr(json_object) file = ss_window_model_json(&model, (char *[]){"a", "b", NULL});
        seed_text(BGP_MODEL, json_object_to_json_string_ext(file, JSON_C_TO_STRING_PLAIN));
    }
}

static void seed_veclm(void) {
    g_autoptr(GArray) seeds = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    for (unsigned i = 0; i < SS_VECLM_LEAST_SEEDS; i++) {
        g_array_append_vals(seeds, &(ss_ipv6){NETWORK + i}, 1);
    }
    ss_veclm_settings settings = {2, 1, 1, 2, .word_steps = 1, .batch = 1};
    g_autoptr(ss_veclm) model = ss_veclm_new(&settings, seeds, NULL);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    g_assert_true(ss_veclm_save(model, scratch_path("saved"), NULL) &&
                  g_file_get_contents(scratch_path("saved"), &bytes, &size, NULL));
    seed_sound(VECLM, bytes, size - DIGEST_TEXT);
}

static void seed_windows(void) {
    g_autoptr(GString) labelled = g_string_new("Title\nevent,category,window,label,a,b\n");
    g_autoptr(GString) timed = g_string_new("time;asn;a\n");
    for (int i = 0; i < SS_WARM_UP_WINDOWS + 2; i++) {
        g_string_append_printf(labelled, "e,c,%d,%d,%d,0.5\n", i, i % 2, i % 3);
        g_string_append_printf(timed, "%d;7;%d\n", i, i % 3);
    }
    g_string_append(timed, "\fname,as,start,duration\ne,AS7,1,1\nf,8,2020-01-01T00:00:00Z,2\n");
    seed_text(WINDOWS, labelled->str);
    seed_text(WINDOWS, timed->str);
}

#define RECALL                                                                                     \
    "{\"found\":90,\"exhaustive\":false,\"control_unreached\":2,\"control_fraction\":0.5,"         \
    "\"responders_estimate\":95,\"recall_lower_bound\":0.9}"
#define SHARD(number, file, rows)                                                                  \
    "{\"format_version\":1,\"shard_num\":" number ",\"total_shards\":2,\"scan_id\":\"x\","         \
    "\"complete\":true,\"pairs\":9,\"output_filename\":\"" file "\",\"output_results\":" rows      \
    ",\"send_start_time\":\"2020-01-01T00:00:00Z\",\"ended_by\":\"done\",\"inputs\":[{\"role\":"   \
    "\"model\",\"blake2b_256\":\"0\"}],\"ports\":{\"80\":" RECALL "},\"pooled\":" RECALL "}"
#define ALARM(kind)                                                                                \
    "{\"format_version\":1,\"kind\":\"" kind "\",\"as\":7,\"start\":\"2020-01-01T00:00:00Z\","     \
    "\"end\":\"2020-01-01T00:01:00Z\",\"ongoing\":true,\"prefix\":\"2001:db8::/32\"}\n"

void fuzz_make_seeds(void) {
    seed_bgp_models();
    seed_veclm();
    seed_windows();
    seed_text(METADATA, SHARD("0", "a", "1") "\f" SHARD("1", "b", "0"));
    seed_text(EDGES, "from,to\n1 2\nAS2|3|-1 # note\n3,3\n");
    seed_text(ALARMS, ALARM("features") ALARM("new_origin") ALARM("new_origin"));
    seed_text(AS_TABLE, "prefix,asn\n2001:db8::/32,AS7\n2001:db8:1::/48;\"8\";x\n");
    seed_text(BANNERS,
              "{\"ip\":\"192.0.2.1\",\"data\":{\"http\":{\"port\":80,\"a\":[\"b c\",1]}}}\n"
              "{\"ip\":\"192.0.2.2\",\"services\":[{\"port\":80,\"a\":\"b\"}],\"p80\":{}}\n");
}
