#include "bgp_events.h"
#include "sheet.h"

enum { MOST_EVENTS = 10000 };

static bool read_start(const sheet *row, double *start, GError **error) {
    const char *text = sheet_needed_cell(row, "start", error);
    if (!text) {
        return false;
    }
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    if (time) {
        *start = (double)g_date_time_to_unix(time);
        return true;
    }
    return sheet_number(row, "start", start, NULL) ||
           ss_fail(error,
                   "write the start \"%.40s\" as 2004-12-24T09:20:00Z, or as seconds since 1970",
                   text);
}

static bool read_event(void *context, const sheet *row, GError **error) {
    GArray *events = context;
    known_event event;
    double minutes;
    const char *name = sheet_needed_cell(row, "name", error);
    if (!name || !sheet_as_number(row, sheet_cell(row, "asn") ? "asn" : "as", &event.asn, error) ||
        !read_start(row, &event.start, error) || !sheet_number(row, "duration", &minutes, error)) {
        return false;
    }
    if (minutes <= 0) {
        return ss_fail(error, "the duration is in minutes, and must be above 0");
    }
    event.name = ss_printable(name);
    event.end = event.start + 60 * minutes;
    g_array_append_val(events, event);
    return events->len <= MOST_EVENTS || ss_fail(error, "more than %d events", MOST_EVENTS);
}

static void clear_event(void *event) {
    g_free(((known_event *)event)->name);
}

GArray *events_load(const char *path, GArray *sources, GError **error) {
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(known_event));
    g_array_set_clear_func(events, clear_event);
    return sheet_read(path, (const char *[]){"start", NULL}, "name,as,start,duration", read_event,
                      events, ss_sources_add(sources, "events", path), error)
               ? g_steal_pointer(&events)
               : NULL;
}

const known_event *events_find(const GArray *events, uint32_t asn, double time) {
    for (guint i = 0; i < events->len; i++) {
        const known_event *event = &g_array_index(events, known_event, i);
        if (event->asn == asn && event->start < time && time <= event->end) {
            return event;
        }
    }
    return NULL;
}
