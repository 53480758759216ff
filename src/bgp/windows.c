#include "smartscan/bgp/windows.h"

enum { LONGEST_FILLED_GAP = 24 * 3600, MOST_LATENESS = 3600 };

typedef struct {
    ss_mrt_visitor *on_event;
    ss_window_visitor *on_window;
    void *context;
    int64_t end; // of the open window; 0 before the first event
    bool in_table_dump;
} window_cutter;

static bool end_windows_before(window_cutter *cutter, int64_t time, GError **error) {
    while (cutter->end <= time) {
        if (cutter->end && !cutter->on_window(cutter->context, cutter->end, error)) {
            return false;
        }
        bool jumps = !cutter->end || time - cutter->end > LONGEST_FILLED_GAP;
        cutter->end = (jumps ? time - time % SS_WINDOW_SECONDS : cutter->end) + SS_WINDOW_SECONDS;
    }
    return true;
}

static bool cut_at_event(void *context, const ss_mrt_event *event, GError **error) {
    window_cutter *cutter = context;
    int64_t lateness = cutter->end - SS_WINDOW_SECONDS - event->time;
    if (lateness > MOST_LATENESS) {
        return ss_fail(error,
                       "a record is %" G_GINT64_FORMAT " minutes older than one before it; name "
                       "the files of one collector, oldest first",
                       lateness / 60);
    }
    bool continues_dump = cutter->in_table_dump && event->kind == SS_MRT_ROUTE;
    cutter->in_table_dump = event->kind == SS_MRT_ROUTE;
    return (continues_dump || end_windows_before(cutter, event->time, error)) &&
           cutter->on_event(cutter->context, event, error);
}

static void note_damage(void *messages, const char *message) {
    g_ptr_array_add(messages, g_strdup(message));
}

bool ss_windows_read(char **paths, ss_mrt_visitor *on_event, ss_window_visitor *on_window,
                     void *context, GError **error) {
    window_cutter cutter = {on_event, on_window, .context = context};
    g_autoptr(GPtrArray) damage = g_ptr_array_new_with_free_func(g_free);
    ss_mrt_options options = {.on_damage = note_damage, .damage_context = damage};
    if (!ss_mrt_read(paths, &options, cut_at_event, &cutter, error) ||
        (cutter.end && !on_window(context, cutter.end, error))) {
        return false;
    }
    if (damage->len > 1) {
        return ss_fail(error, "%u files are damaged, first %s", damage->len,
                       (char *)damage->pdata[0]);
    }
    return !damage->len || ss_fail(error, "%s", (char *)damage->pdata[0]);
}
