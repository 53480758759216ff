#include "smartscan/study/disturbance.h"

#include "metadata.h"
#include "scanned_targets.h"

#include <string.h>

static bool overlaps_sending(const ss_alarm *alarm, const GArray *periods) {
    for (guint i = 0; i < periods->len; i++) {
        send_period period = g_array_index(periods, send_period, i);
        if (alarm->start <= period.end && (alarm->ongoing || alarm->end >= period.start)) {
            return true;
        }
    }
    return false;
}

static ss_ranges *ranges_of_as(const ss_geo *geo, uint32_t as_number) {
    g_autofree char *text = g_strdup_printf("%u", as_number);
    const char *interned = g_intern_string(text);
    ss_ranges *ranges = ss_ranges_new();
    for (guint i = 0; i < geo->segments->len; i++) {
        const ss_segment *segment = ss_geo_segment(geo, i);
        const ss_place *place = geo->places->pdata[segment->place];
        if (place->values[SS_AS_NUMBER] == interned) {
            ss_ranges_add(ranges, segment->range);
        }
    }
    ss_ranges_normalize(ranges);
    return ranges;
}

// The AS of an alarm about a prefix is the intruder, whose own networks are not disturbed.
static ss_ranges *ranges_of_alarm(const ss_alarm *alarm, const ss_ranges *targets,
                                  const ss_geo *geo) {
    if (alarm->kind == SS_ALARM_FEATURES) {
        return ranges_of_as(geo, alarm->as_number);
    }
    g_autoptr(ss_ranges) prefix = ss_ranges_new();
    if (!alarm->prefix.is_ipv6) {
        ss_ranges_add(prefix,
                      ss_range_of_prefix((uint32_t)alarm->prefix.address, alarm->prefix.length));
    }
    return ss_ranges_intersect(targets, prefix);
}

// Ends with "..." if there are more than `most`.
static char *list_prefixes(const ss_ranges *ranges, const char *separator, size_t most) {
    GString *list = g_string_new(NULL);
    size_t count = 0;
    for (guint i = 0; i < ranges->len; i++) {
        ss_range range = ss_ranges_at(ranges, i);
        for (char text[SS_PREFIX_TEXT]; count <= most && ss_range_take_prefix(&range, text);
             count++) {
            g_string_append_printf(list, "%s%s", count ? separator : "",
                                   count < most ? text : "...");
        }
    }
    return g_string_free(list, FALSE);
}

static char *summarize(const ss_disturbance *found, guint alarms, guint unplaced) {
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "%u of %u routing alarms touched scanned networks while they were probed "
                    "(%" G_GUINT64_FORMAT " addresses)",
                    found->hits->len, alarms, ss_ranges_count(found->networks));
    if (unplaced) {
        g_string_append_printf(
            text, "; placing %u more from that time needs an AS database (--mmdb)", unplaced);
    }
    return g_string_free(text, FALSE);
}

static ss_disturbance *find_disturbance(const char *path, const GArray *periods,
                                        const ss_ranges *targets, const ss_geo *geo,
                                        GArray *sources, GError **error) {
    enum { NAMED_NETWORKS = 3 };
    g_autoptr(GArray) alarms = ss_alarms_load(path, sources, error);
    if (!alarms) {
        return NULL;
    }
    ss_disturbance *found = g_new(ss_disturbance, 1);
    found->hits = g_array_new(FALSE, FALSE, sizeof(ss_alarm_hit));
    found->networks = ss_ranges_new();
    guint unplaced = 0;
    for (guint i = 0; i < alarms->len; i++) {
        const ss_alarm *alarm = &g_array_index(alarms, ss_alarm, i);
        if (!overlaps_sending(alarm, periods)) {
            continue;
        }
        unplaced += alarm->kind == SS_ALARM_FEATURES && !geo->has_field[SS_AS_NUMBER];
        g_autoptr(ss_ranges) ranges = ranges_of_alarm(alarm, targets, geo);
        if (ranges->len) {
            ss_alarm_hit hit = {*alarm, ss_ranges_count(ranges),
                                list_prefixes(ranges, " ", NAMED_NETWORKS)};
            g_array_append_val(found->hits, hit);
            g_array_append_vals(found->networks, ranges->data, ranges->len);
        }
    }
    ss_ranges_normalize(found->networks);
    found->summary = summarize(found, alarms->len, unplaced);
    return found;
}

static ss_ranges *targets_of_shard(json_object *record, char **allowlists, GArray *sources,
                                   GError **error) {
    if (allowlists) {
        g_autoptr(ss_targets) targets = ss_targets_resolve(
            &(ss_target_options){.allowlists = allowlists, .ipv4_only = true}, sources, error);
        return targets ? g_array_ref(targets->ranges) : NULL;
    }
    g_autoptr(ss_targets) targets = scanned_targets(record, error);
    if (!targets) {
        g_prefix_error(error, "--bgp-alarms needs the scan's IPv4 targets as -w, since ");
        return NULL;
    }
    return g_array_ref(targets->ranges);
}

ss_disturbance *ss_disturbance_of_merge(const ss_merge *merge,
                                        const ss_disturbance_options *options, GArray *sources,
                                        GError **error) {
    g_autoptr(GPtrArray) records = ss_merge_shard_records(merge);
    g_autoptr(GArray) periods = g_array_new(FALSE, FALSE, sizeof(send_period));
    for (guint i = 0; i < records->len; i++) {
        if (!metadata_add_send_period(records->pdata[i], periods)) {
            ss_fail(error, "--bgp-alarms needs send times, which shard %u's metadata lacks", i);
            return NULL;
        }
    }
    g_autoptr(ss_ranges) targets =
        targets_of_shard(records->pdata[0], options->allowlists, sources, error);
    g_autoptr(ss_geo) geo =
        targets ? ss_places_load(&options->places, targets, sources, error) : NULL;
    return geo ? find_disturbance(options->alarms, periods, targets, geo, sources, error) : NULL;
}

ss_disturbance *ss_disturbance_of_corpus(const ss_corpus *corpus, const char *alarms,
                                         GArray *sources, GError **error) {
    if (corpus->untimed) {
        ss_fail(error,
                "--bgp-alarms needs the send times of %s; put its scan's metadata (-m) beside it, "
                "as a .json file",
                corpus->untimed);
        return NULL;
    }
    return find_disturbance(alarms, corpus->send_periods, corpus->space->ranges, corpus->geo,
                            sources, error);
}

void ss_disturbance_free(ss_disturbance *disturbance) {
    for (guint i = 0; i < disturbance->hits->len; i++) {
        g_free(g_array_index(disturbance->hits, ss_alarm_hit, i).networks);
    }
    g_array_unref(disturbance->hits);
    g_array_unref(disturbance->networks);
    g_free(disturbance->summary);
    g_free(disturbance);
}

bool ss_disturbance_write_networks(const ss_disturbance *disturbance, ss_output_file *out,
                                   GError **error) {
    if (!ss_output_file_start(out, 0, error)) {
        return false;
    }
    g_autofree char *list = list_prefixes(disturbance->networks, "\n", SIZE_MAX);
    ss_output_file_write(out, list, strlen(list));
    ss_output_file_write(out, "\n", *list ? 1 : 0);
    return ss_output_file_flush(out, error);
}

json_object *ss_disturbance_json(const ss_disturbance *disturbance) {
    json_object *array = json_object_new_array();
    for (guint i = 0; i < disturbance->hits->len; i++) {
        const ss_alarm_hit *hit = &g_array_index(disturbance->hits, ss_alarm_hit, i);
        json_object *record = ss_alarm_json(&hit->alarm, NULL);
        ss_json_put_count(record, "scanned_addresses", hit->addresses);
        json_object_array_add(array, record);
    }
    return array;
}

void ss_disturbance_report(const ss_disturbance *disturbance, ss_report *report) {
    ss_report_heading(report, "Routing alarms");
    ss_report_paragraph(report, "%s. A live host there may have looked dead.",
                        disturbance->summary);
    ss_table *table = ss_report_table(
        report, ss_table_new("bgp-alarms", "Alarms during the scans, and the networks concerned.",
                             (const char *[]){"alarm", "addresses", "networks", NULL}));
    for (guint i = 0; i < disturbance->hits->len; i++) {
        const ss_alarm_hit *hit = &g_array_index(disturbance->hits, ss_alarm_hit, i);
        g_autofree char *description = ss_alarm_describe(&hit->alarm);
        ss_table_text(table, "%s", description);
        ss_table_number(table, (double)hit->addresses, 0);
        ss_table_text(table, "%s", hit->networks);
    }
}
