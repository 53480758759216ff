#include "smartscan/bgp/feature_alarms.h"

#include "smartscan/bgp/detector.h"
#include "smartscan/bgp/windows.h"

#include <float.h>
#include <math.h>

typedef struct {
    ss_detector *detector;
    ss_alarm alarm;
    bool moved[SS_GRAPH_FEATURES];
    double peaks[SS_GRAPH_FEATURES]; // the deviation that was farthest from 0
} series;

struct ss_feature_alarms {
    ss_alarm_listener listener;
    size_t count;
    series all[];
};

ss_feature_alarms *ss_feature_alarms_new(size_t count, const char *model,
                                         ss_alarm_listener listener, GError **error) {
    g_autoptr(ss_feature_alarms) alarms =
        g_malloc0(sizeof(ss_feature_alarms) + count * sizeof(series));
    alarms->listener = listener;
    for (; alarms->count < count; alarms->count++) {
        series *next = &alarms->all[alarms->count];
        next->detector = ss_detector_new(SS_GRAPH_FEATURE_NAMES, SS_GRAPH_FEATURES, model, error);
        if (!next->detector) {
            return NULL;
        }
    }
    return g_steal_pointer(&alarms);
}

void ss_feature_alarms_free(ss_feature_alarms *alarms) {
    for (size_t i = 0; i < alarms->count; i++) {
        ss_detector_free(alarms->all[i].detector);
    }
    g_free(alarms);
}

static void tell(const ss_feature_alarms *alarms, const series *watched, bool begins) {
    g_autoptr(json_object) evidence = json_object_new_object();
    json_object *features = ss_json_put(evidence, "features", json_object_new_object());
    for (size_t i = 0; i < SS_GRAPH_FEATURES; i++) {
        if (watched->moved[i]) {
            ss_json_put_number(features, SS_GRAPH_FEATURE_NAMES[i],
                               CLAMP(round(watched->peaks[i] * 10) / 10, -FLT_MAX, FLT_MAX));
        }
    }
    alarms->listener.tell(alarms->listener.context, &watched->alarm, evidence, begins);
}

static void add_window(const ss_feature_alarms *alarms, series *watched, uint32_t as_number,
                       int64_t end, const ss_detection *detection) {
    bool begins = !watched->alarm.ongoing;
    if (begins) {
        *watched = (series){watched->detector, .alarm = {SS_ALARM_FEATURES, end - SS_WINDOW_SECONDS,
                                                         .ongoing = true, .as_number = as_number}};
    }
    watched->alarm.end = end;
    for (size_t i = 0; i < SS_GRAPH_FEATURES; i++) {
        watched->moved[i] |= detection->moved[i];
        if (fabs(detection->deviations[i]) > fabs(watched->peaks[i])) {
            watched->peaks[i] = detection->deviations[i];
        }
    }
    if (begins) {
        tell(alarms, watched, true);
    }
}

void ss_feature_alarms_step(ss_feature_alarms *alarms, int64_t window_end, const GArray *rows) {
    for (size_t i = 0; i < alarms->count; i++) {
        series *watched = &alarms->all[i];
        const ss_as_row *row = &g_array_index(rows, ss_as_row, i);
        ss_detection detection = ss_detector_step(watched->detector, row->features.values);
        if (detection.alarm) {
            add_window(alarms, watched, row->as_number, window_end, &detection);
        } else if (watched->alarm.ongoing) {
            watched->alarm.ongoing = false;
            tell(alarms, watched, false);
        }
    }
}

void ss_feature_alarms_finish(ss_feature_alarms *alarms) {
    for (size_t i = 0; i < alarms->count; i++) {
        if (alarms->all[i].alarm.ongoing) {
            tell(alarms, &alarms->all[i], false);
        }
    }
}
