#include "smartscan/learn/confusion.h"

#include "smartscan/base/sort.h"

#include <math.h>

static double share(size_t part, size_t rest) {
    return part + rest ? (double)part / (double)(part + rest) : NAN;
}

double ss_accuracy(const ss_confusion *confusion) {
    return share(confusion->counts[0][0] + confusion->counts[1][1],
                 confusion->counts[0][1] + confusion->counts[1][0]);
}

double ss_recall(const ss_confusion *confusion) {
    return share(confusion->counts[1][1], confusion->counts[1][0]);
}

double ss_precision(const ss_confusion *confusion) {
    return share(confusion->counts[1][1], confusion->counts[0][1]);
}

double ss_false_alarm_rate(const ss_confusion *confusion) {
    return share(confusion->counts[0][1], confusion->counts[0][0]);
}

double ss_balanced_accuracy(const ss_confusion *confusion) {
    return (ss_recall(confusion) + 1 - ss_false_alarm_rate(confusion)) / 2;
}

double ss_f1(const ss_confusion *confusion) {
    return share(2 * confusion->counts[1][1], confusion->counts[0][1] + confusion->counts[1][0]);
}

double ss_roc(const double *scores, const bool *labels, size_t count, GArray *false_rates,
              GArray *true_rates) {
    g_autofree uint32_t *order = g_new(uint32_t, count);
    ss_confusion passed = {0};
    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
        passed.counts[labels[i]][false]++;
    }
    ss_sort_by_falling_weight(order, count, scores);
    double area = 0, last_x = 0, last_y = 0;
    for (size_t i = 0; i <= count; i++) {
        if (i == 0 || i == count || scores[order[i]] != scores[order[i - 1]]) {
            double x = ss_false_alarm_rate(&passed), y = ss_recall(&passed);
            area += (x - last_x) * (y + last_y) / 2;
            last_x = x;
            last_y = y;
            if (false_rates) {
                g_array_append_val(false_rates, x);
                g_array_append_val(true_rates, y);
            }
        }
        if (i < count) {
            passed.counts[labels[order[i]]][false]--;
            passed.counts[labels[order[i]]][true]++;
        }
    }
    return area;
}
