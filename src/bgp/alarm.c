#include "smartscan/bgp/alarm.h"

#include <string.h>

enum { ALARM_VERSION = 1, ALARM_LIMIT = 1 << 22 };

static const char *const KINDS[] = {[SS_ALARM_FEATURES] = "features",
                                    [SS_ALARM_NEW_ORIGIN] = "new_origin",
                                    [SS_ALARM_MORE_SPECIFIC] = "more_specific"};

static char *format_time(int64_t seconds) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
    return g_date_time_format_iso8601(time);
}

json_object *ss_alarm_json(const ss_alarm *alarm, json_object *evidence) {
    json_object *record = json_object_new_object();
    g_autofree char *start = format_time(alarm->start);
    g_autofree char *end = format_time(alarm->end);
    ss_json_put_count(record, "format_version", ALARM_VERSION);
    ss_json_put_text(record, "kind", KINDS[alarm->kind]);
    ss_json_put_text(record, "start", start);
    ss_json_put_text(record, "end", end);
    ss_json_put(record, "ongoing", json_object_new_boolean(alarm->ongoing));
    ss_json_put_count(record, "as", alarm->as_number);
    if (alarm->kind != SS_ALARM_FEATURES) {
        char prefix[SS_BGP_PREFIX_TEXT];
        ss_bgp_prefix_format(prefix, &alarm->prefix);
        ss_json_put_text(record, "prefix", prefix);
    }
    if (evidence) {
        json_object_object_foreach(evidence, key, value) {
            ss_json_put(record, key, json_object_get(value));
        }
    }
    return record;
}

char *ss_alarm_describe(const ss_alarm *alarm) {
    g_autofree char *start = format_time(alarm->start);
    if (alarm->kind == SS_ALARM_FEATURES) {
        return g_strdup_printf("features of AS%u at %s", alarm->as_number, start);
    }
    char prefix[SS_BGP_PREFIX_TEXT];
    ss_bgp_prefix_format(prefix, &alarm->prefix);
    return g_strdup_printf("%s %s from AS%u at %s", KINDS[alarm->kind], prefix, alarm->as_number,
                           start);
}

static bool read_time(json_object *record, const char *pointer, int64_t *seconds, GError **error) {
    g_autoptr(GDateTime) time =
        g_date_time_new_from_iso8601(ss_json_get_text(record, pointer), NULL);
    *seconds = time ? g_date_time_to_unix(time) : -1;
    return (*seconds >= 0 && *seconds <= 2 * (int64_t)UINT32_MAX) ||
           ss_fail(error, "'%s' is not a time such as 2008-02-24T18:47:57Z", pointer + 1);
}

static bool read_alarm(json_object *record, ss_alarm *alarm, GError **error) {
    int version = json_object_get_int(ss_json_get(record, "/format_version", json_type_int));
    if (version > ALARM_VERSION) {
        return ss_fail(error, "the alarm has a newer format; upgrade smartscan");
    }
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(KINDS) &&
           !g_str_equal(KINDS[kind], ss_json_get_text(record, "/kind"))) {
        kind++;
    }
    json_object *as = ss_json_get(record, "/as", json_type_int);
    int64_t as_number = as ? json_object_get_int64(as) : -1;
    if (kind == G_N_ELEMENTS(KINDS) || as_number < 0 || as_number > UINT32_MAX) {
        return ss_fail(error, "not an alarm of smartscan bgp detect: it needs a kind and an AS");
    }
    *alarm = (ss_alarm){
        (ss_alarm_kind)kind, .as_number = (uint32_t)as_number,
        .ongoing = json_object_get_boolean(ss_json_get(record, "/ongoing", json_type_boolean))};
    return read_time(record, "/start", &alarm->start, error) &&
           read_time(record, "/end", &alarm->end, error) &&
           (alarm->start <= alarm->end || ss_fail(error, "the alarm ends before it starts")) &&
           (kind == SS_ALARM_FEATURES ||
            ss_bgp_prefix_parse(ss_json_get_text(record, "/prefix"), &alarm->prefix) ||
            ss_fail(error, "'prefix' is not a prefix such as 192.0.2.0/24"));
}

typedef struct {
    GArray *alarms;
    GHashTable *counts; // description -> the number of alarms up to and with that one
} alarm_reader;

static bool read_line(void *context, char *line, uint64_t number G_GNUC_UNUSED, GError **error) {
    alarm_reader *reader = context;
    if (!*g_strstrip(line)) {
        return true;
    }
    g_autoptr(json_object) record = ss_json_parse(line, strlen(line), error);
    ss_alarm alarm = {0};
    if (!record || !read_alarm(record, &alarm, error)) {
        return false;
    }
    char *description = ss_alarm_describe(&alarm);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(reader->counts, description));
    count = count ? count : g_array_set_size(reader->alarms, reader->alarms->len + 1)->len;
    g_array_index(reader->alarms, ss_alarm, count - 1) = alarm;
    g_hash_table_insert(reader->counts, description, GUINT_TO_POINTER(count));
    return count <= ALARM_LIMIT || ss_fail(error, "more than %d alarms", ALARM_LIMIT);
}

GArray *ss_alarms_load(const char *path, GArray *sources, GError **error) {
    g_autoptr(GArray) alarms = g_array_new(FALSE, FALSE, sizeof(ss_alarm));
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return ss_read_lines(path, read_line, &(alarm_reader){alarms, counts},
                         ss_sources_add(sources, "alarms", path), error)
               ? g_steal_pointer(&alarms)
               : NULL;
}
