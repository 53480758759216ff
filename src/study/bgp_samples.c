// Gathers the windows of one event, or of all the others, for a classifier.
#include "smartscan/study/bgp_windows.h"

static ss_samples *gather(const ss_windows *windows, ss_scaling scaling, int event, bool others) {
    size_t capacity = 0;
    for (guint i = 0; i < windows->series->len; i++) {
        capacity += ((ss_series *)windows->series->pdata[i])->scaled[scaling]->rows;
    }
    ss_samples *all = ss_samples_new(capacity, g_strv_length(windows->features));
    for (guint i = 0; i < windows->series->len; i++) {
        const ss_series *series = windows->series->pdata[i];
        const ss_samples *part = series->scaled[scaling];
        bool wanted =
            others ? series->event != event && series->event != SS_QUIET : series->event == event;
        for (size_t row = 0; wanted && row < part->rows; row++) {
            ss_samples_add(all, ss_samples_row(part, row), part->labels[row]);
        }
    }
    return all;
}

ss_samples *ss_windows_of(const ss_windows *windows, ss_scaling scaling, int event) {
    return gather(windows, scaling, event, false);
}

ss_samples *ss_windows_without(const ss_windows *windows, ss_scaling scaling, int event) {
    return gather(windows, scaling, event, true);
}
