#include "smartscan/plan/planner.h"

const ss_method SS_METHODS[] = {
    {"adaptive", ss_adaptive_new, true},
    {"sequential", ss_sequential_new, false},
    {"parallel", ss_parallel_new, false},
    {0},
};

const ss_method *ss_method_named(const char *name) {
    for (const ss_method *method = SS_METHODS; method->name; method++) {
        if (g_str_equal(method->name, name)) {
            return method;
        }
    }
    return NULL;
}
