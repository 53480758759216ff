// Runs a detector on the features of each watched AS, and joins its alarming windows into alarms.
#pragma once

#include "smartscan/bgp/alarm.h"

typedef struct ss_feature_alarms ss_feature_alarms;

// For `count` ASes. `model` is as for ss_detector_new.
ss_feature_alarms *ss_feature_alarms_new(size_t count, const char *model,
                                         ss_alarm_listener listener, GError **error);
void ss_feature_alarms_free(ss_feature_alarms *alarms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_feature_alarms, ss_feature_alarms_free)

// `rows` has the ss_as_row of each AS, in the same order every time.
void ss_feature_alarms_step(ss_feature_alarms *alarms, int64_t window_end, const GArray *rows);

// Reports the alarms that are still open.
void ss_feature_alarms_finish(ss_feature_alarms *alarms);
