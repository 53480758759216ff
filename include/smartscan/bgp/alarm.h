// Routing alarms, and their file of JSON lines. See docs/bgp.md.
#pragma once

#include "smartscan/base/input.h"
#include "smartscan/base/json.h"
#include "smartscan/bgp/mrt.h"

typedef enum { SS_ALARM_FEATURES, SS_ALARM_NEW_ORIGIN, SS_ALARM_MORE_SPECIFIC } ss_alarm_kind;

typedef struct {
    ss_alarm_kind kind;
    int64_t start, end;
    bool ongoing;         // `end` is only as far as it is known to last
    uint32_t as_number;   // the AS whose features moved, or the unexpected origin
    ss_bgp_prefix prefix; // not for SS_ALARM_FEATURES
} ss_alarm;

// Told of each alarm twice: when it begins, and when it or the input ends. `evidence` has the
// further members of its JSON line.
typedef struct {
    void (*tell)(void *context, const ss_alarm *alarm, json_object *evidence, bool begins);
    void *context;
} ss_alarm_listener;

// `evidence` may be NULL.
json_object *ss_alarm_json(const ss_alarm *alarm, json_object *evidence);

// Such as "more_specific 192.0.2.0/24 from AS64500 at 2008-02-24T18:47:57Z".
char *ss_alarm_describe(const ss_alarm *alarm);

// A GArray of ss_alarm. Of several lines for one alarm, the last counts. Appends to `sources`.
GArray *ss_alarms_load(const char *path, GArray *sources, GError **error);
