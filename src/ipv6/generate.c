#include "smartscan/ipv6/generator.h"

GArray *ss_generate(const ss_generator_kind *kind, const ss_generator_options *options,
                    GError **error) {
    ss_generator_options unanswered = *options;
    unanswered.one_shot = true;
    ss_generator *generator = kind->create(&unanswered, error);
    if (!generator) {
        return NULL;
    }
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(ss_ipv6));
    bool ok = generator->next(generator, options->budget, addresses, error);
    generator->free(generator);
    return ok ? g_steal_pointer(&addresses) : NULL;
}
