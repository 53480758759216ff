#include "merged_metadata.h"

#include "metadata.h"
#include "smartscan/certify/bounds.h"
#include "smartscan/certify/merged_bound.h"

#include <math.h>

static const char *const SUMMED_COUNTS[] = {
    "pairs",         "probes",         "packets_sent",           "targets_scanned",
    "success_total", "success_unique", "success_cooldown_total", "success_cooldown_unique",
    "failure_total", "output_results", "send_to_failures",       "pcap_recv",
    "pcap_drop",     "pcap_ifdrop",    "validation_passed",      "validation_failed"};

static uint64_t sum_counts(const GPtrArray *records, const char *key) {
    uint64_t sum = 0;
    for (guint i = 0; i < records->len; i++) {
        sum += metadata_count(records->pdata[i], key);
    }
    return sum;
}

static double sum_numbers(const GPtrArray *records, const char *key) {
    double sum = 0;
    for (guint i = 0; i < records->len; i++) {
        sum += metadata_number(records->pdata[i], key);
    }
    return sum;
}

static void put_or_null(json_object *record, const char *key, double value) {
    ss_json_put(record, key, isfinite(value) ? ss_json_number(value) : NULL);
}

// A shard's bound leaves out responders that may yet prove to be middleboxes. Its bound and its
// percentile give back the number that it did count.
static double counted_responders(json_object *part, ss_control_count count) {
    double found = (double)metadata_count(part, "found");
    double bound = metadata_number(part, "recall_lower_bound");
    if (bound >= 1) {
        return found;
    }
    double missing = (double)ss_missing_bound(count.unreached, count.share);
    return fmin(found, round(missing * bound / (1 - bound)));
}

// A scan has at most 2^48 pairs to miss.
static bool is_possible(ss_control_count count) {
    return count.share > 0 && count.share <= 1 &&
           ((double)count.unreached + 1) / count.share <= 0x1p48;
}

static double lower_bound(const GPtrArray *parts) {
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(ss_control_count));
    double counted = 0;
    for (guint i = 0; i < parts->len; i++) {
        json_object *part = parts->pdata[i];
        ss_control_count count = {metadata_count(part, "control_unreached"),
                                  metadata_number(part, "control_fraction")};
        double bound = metadata_number(part, "recall_lower_bound");
        if (!(bound > 0)) {
            return isnan(bound) ? NAN : 0;
        }
        if (metadata_flag(part, "exhaustive")) {
            counted += (double)metadata_count(part, "found");
        } else if (is_possible(count)) {
            counted += counted_responders(part, count);
            g_array_append_val(counts, count);
        } else {
            return 0;
        }
    }
    double missing = (double)ss_merged_missing_bound((ss_control_count *)counts->data, counts->len);
    return missing > 0 ? counted / (counted + missing) : 1;
}

// `pointer` leads to a port, or to the pooled ports, in each record.
static json_object *merge_recall(const GPtrArray *records, const char *pointer) {
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    bool exhaustive = true;
    for (guint i = 0; i < records->len; i++) {
        json_object *part = ss_json_get(records->pdata[i], pointer, json_type_object);
        g_ptr_array_add(parts, part);
        exhaustive &= metadata_flag(part, "exhaustive");
    }
    json_object *whole = json_object_new_object();
    static const char *const SUMMED[] = {"probes", "found", "answers_all", "control_unreached"};
    for (size_t i = 0; i < G_N_ELEMENTS(SUMMED); i++) {
        ss_json_put_count(whole, SUMMED[i], sum_counts(parts, SUMMED[i]));
    }
    double responders = sum_numbers(parts, "responders_estimate");
    double found = (double)metadata_count(whole, "found");
    ss_json_put(whole, "exhaustive", json_object_new_boolean(exhaustive));
    ss_json_put(whole, "control_fraction", NULL);
    put_or_null(whole, "responders_estimate", responders);
    put_or_null(whole, "recall_estimate", responders == 0 ? 1 : found / responders);
    put_or_null(whole, "recall_lower_bound", lower_bound(parts));
    return whole;
}

static void copy_common_members(json_object *whole, const GPtrArray *records) {
    json_object_object_foreach(records->pdata[0], key, value) {
        bool common = true;
        for (guint i = 1; common && i < records->len; i++) {
            common = json_object_equal(value, json_object_object_get(records->pdata[i], key));
        }
        if (common) {
            ss_json_put(whole, key, json_object_get(value));
        }
    }
}

// An input is kept when every shard read the same content in its role, by whatever path.
static json_object *common_inputs(const GPtrArray *records) {
    json_object *common = json_object_new_array();
    json_object *inputs = ss_json_get(records->pdata[0], "/inputs", json_type_array);
    for (size_t i = 0; inputs && i < json_object_array_length(inputs); i++) {
        json_object *input = json_object_array_get_idx(inputs, i);
        const char *role = metadata_text(input, "role");
        g_auto(GStrv) first = metadata_inputs(records->pdata[0], role, "blake2b_256");
        bool same = true;
        for (guint j = 1; same && j < records->len; j++) {
            g_auto(GStrv) other = metadata_inputs(records->pdata[j], role, "blake2b_256");
            same = g_strv_equal((const char *const *)first, (const char *const *)other);
        }
        if (same) {
            json_object_array_add(common, json_object_get(input));
        }
    }
    return common;
}

// `direction` is -1 for the earliest, and 1 for the latest.
static void put_time(json_object *whole, const GPtrArray *records, const char *key, int direction) {
    int64_t best = INT64_MIN;
    for (guint i = 0; i < records->len; i++) {
        int64_t time = metadata_time(records->pdata[i], key);
        if (time != INT64_MIN && direction * time > best) {
            best = direction * time;
            ss_json_put_text(whole, key, metadata_text(records->pdata[i], key));
        }
    }
}

static void put_totals(json_object *whole, const GPtrArray *records) {
    for (size_t i = 0; i < G_N_ELEMENTS(SUMMED_COUNTS); i++) {
        ss_json_put_count(whole, SUMMED_COUNTS[i], sum_counts(records, SUMMED_COUNTS[i]));
    }
    uint64_t addresses = metadata_address_count(records->pdata[0]);
    ss_json_put_count(whole, "blocklist_total_allowed", addresses);
    ss_json_put_count(whole, "blocklist_total_not_allowed", (UINT64_C(1) << 32) - addresses);
    put_or_null(whole, "planning_secs", sum_numbers(records, "planning_secs"));
    put_or_null(whole, "sender_idle_secs", sum_numbers(records, "sender_idle_secs"));
    put_or_null(whole, "hitrate",
                100.0 * (double)metadata_count(whole, "success_unique") /
                    (double)MAX(1, metadata_count(whole, "targets_scanned")));
    put_time(whole, records, "send_start_time", -1);
    put_time(whole, records, "recv_start_time", -1);
    put_time(whole, records, "send_end_time", 1);
    put_time(whole, records, "recv_end_time", 1);
    for (guint i = 0; i < records->len; i++) {
        const char *ending = metadata_text(records->pdata[i], "ended_by");
        if (i == 0 || g_strcmp0(ending, "done") != 0) {
            ss_json_put_text(whole, "ended_by", ending);
        }
    }
}

// The shards of a closed loop each find their own.
static void put_aliases(json_object *whole, const GPtrArray *records) {
    json_object *all = ss_json_put(whole, "aliased_prefixes", json_object_new_array());
    for (guint i = 0; i < records->len; i++) {
        json_object *own = ss_json_get(records->pdata[i], "/aliased_prefixes", json_type_array);
        for (size_t j = 0; own && j < json_object_array_length(own); j++) {
            json_object_array_add(all, json_object_get(json_object_array_get_idx(own, j)));
        }
    }
    ss_json_put_count(whole, "alias_tests", sum_counts(records, "alias_tests"));
}

json_object *merged_metadata(const GPtrArray *records) {
    // A shard without pairs has nothing to add, and must not make settings look different.
    g_autoptr(GPtrArray) working = g_ptr_array_new();
    for (guint i = 0; i < records->len; i++) {
        if (metadata_count(records->pdata[i], "pairs") ||
            (i + 1 == records->len && !working->len)) {
            g_ptr_array_add(working, records->pdata[i]);
        }
    }
    json_object *whole = json_object_new_object();
    copy_common_members(whole, working);
    json_object_object_del(whole, "output_filename");
    put_totals(whole, working);
    if (json_object_object_get(working->pdata[0], "aliased_prefixes")) {
        put_aliases(whole, working);
    }
    ss_json_put(whole, "inputs", common_inputs(working));
    ss_json_put_count(whole, "shard_num", 0);
    ss_json_put_count(whole, "total_shards", 1);
    ss_json_put_count(whole, "merged_shards", records->len);
    json_object *ports = ss_json_put(whole, "ports", json_object_new_object());
    json_object_object_foreach(json_object_object_get(working->pdata[0], "ports"), port, first) {
        (void)first;
        g_autofree char *pointer = g_strconcat("/ports/", port, NULL);
        ss_json_put(ports, port, merge_recall(working, pointer));
    }
    if (json_object_object_get(working->pdata[0], "pooled")) {
        ss_json_put(whole, "pooled", merge_recall(working, "/pooled"));
    }
    return whole;
}
