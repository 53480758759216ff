#include "smartscan/bgp/detector_rule.h"

struct ss_detector {
    ss_rule *rule;
};

ss_detector *ss_detector_new(const char *const *names G_GNUC_UNUSED, size_t count,
                             const char *model, GError **error) {
    if (model) {
        ss_fail(error, "%s: this version reads no trained models", model);
        return NULL;
    }
    ss_detector *detector = g_new(ss_detector, 1);
    detector->rule = ss_rule_new(count, SS_DEFAULT_RULE);
    return detector;
}

void ss_detector_free(ss_detector *detector) {
    if (detector) {
        ss_rule_free(detector->rule);
        g_free(detector);
    }
}

ss_detection ss_detector_step(ss_detector *detector, const double *values) {
    return ss_rule_step(detector->rule, values);
}
