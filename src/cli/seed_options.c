#include "seed_options.h"

#include "smartscan/base/ipv6_lists.h"
#include "smartscan/base/stand_ins.h"

bool seed_inputs_load(seed_inputs *inputs, const seed_settings *settings, GArray *sources,
                      GError **error) {
    if (!settings->seeds) {
        return ss_fail(error, "name a file of known addresses with --seeds");
    }
    inputs->seeds = ss_ipv6_addresses_load(settings->seeds, "seeds", sources, error);
    g_autoptr(ss_ranges6) allowed =
        inputs->seeds
            ? ss_ipv6_ranges_load(settings->allowlists, "allowlist", false, sources, error)
            : NULL;
    g_autoptr(ss_ranges6) blocked =
        allowed ? ss_ipv6_ranges_load(settings->blocklists, "blocklist", true, sources, error)
                : NULL;
    g_autoptr(ss_ranges6) aliased =
        blocked ? ss_ipv6_ranges_load(settings->aliased, "aliased", true, sources, error) : NULL;
    if (!aliased) {
        return false;
    }
    g_autoptr(ss_ranges6) open = ss_ipv6_scope(inputs->seeds, allowed, blocked);
    inputs->scope = ss_ranges6_subtract(open, aliased);
    inputs->options =
        (ss_generator_options){inputs->seeds, inputs->scope, .seed = settings->seed.value,
                               .model = settings->model, .temperature = SS_DEFAULT_TEMPERATURE};
    return true;
}

void seed_inputs_clear(seed_inputs *inputs) {
    g_clear_pointer(&inputs->seeds, g_array_unref);
    g_clear_pointer(&inputs->scope, g_array_unref);
}

const ss_generator_kind *choose_generator(const char *name, const char *model, bool spread,
                                          GError **error) {
    const ss_generator_kind *kind = ss_generator_named(name    ? name
                                                       : model ? "6veclm"
                                                               : SS_GENERATORS[0].name,
                                                       error);
    const char *ignored = !kind                                     ? NULL
                          : model && kind->create != ss_6veclm_new  ? "--model"
                          : spread && kind->create != ss_ranked_new ? "--spread"
                                                                    : NULL;
    if (ignored) {
        ss_fail(error, "the generator %s has no use for %s", kind->name, ignored);
        return NULL;
    }
    return kind;
}

bool parse_budget(const char *text, uint64_t *budget, GError **error) {
    char *end = NULL;
    double value = text ? g_ascii_strtod(text, &end) : 0;
    if (!(value >= 1 && value <= SS_STAND_IN_LIMIT) || *end) {
        return ss_fail(error, "-n takes a number of addresses from 1 to %d, such as 1e6",
                       SS_STAND_IN_LIMIT);
    }
    *budget = (uint64_t)value;
    return true;
}
