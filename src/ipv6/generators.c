#include "smartscan/ipv6/generator.h"

const ss_generator_kind SS_GENERATORS[] = {
    {"ranked", ss_ranked_new},
    {"6gen", ss_6gen_new},
    {"6veclm", ss_6veclm_new},
    {0},
};

const ss_generator_kind *ss_generator_named(const char *name, GError **error) {
    for (const ss_generator_kind *kind = SS_GENERATORS; kind->name; kind++) {
        if (g_strcmp0(kind->name, name) == 0) {
            return kind;
        }
    }
    ss_fail(error, "there is no generator '%s'; use ranked, 6gen or 6veclm", name);
    return NULL;
}
