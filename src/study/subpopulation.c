// The responders that another file singles out.
#include "smartscan/study/corpus.h"

#include "smartscan/base/result_file.h"

typedef struct {
    const ss_pairset *open;
    ss_pairset *members;
} subpopulation;

static bool add_member(void *context, uint32_t address, uint32_t number,
                       GError **error G_GNUC_UNUSED) {
    const subpopulation *into = context;
    const ss_space *space = into->open->space;
    uint32_t block = ss_space_block(space, address);
    for (uint32_t port = 0; block != SS_NONE && port < space->port_count; port++) {
        if (number == SS_BARE_ADDRESS || number == space->ports[port]) {
            ss_pairset_add(
                into->members, block, port,
                ss_mask_and(ss_mask_of(address & 255), ss_pairset_get(into->open, block, port)));
        }
    }
    return true;
}

ss_pairset *ss_subpopulation_load(const char *source, const ss_pairset *open, GArray *sources,
                                  GError **error) {
    g_autoptr(ss_pairset) members = ss_pairset_new(open->space);
    const char *path = ss_results_path(source);
    bool ok =
        ss_results_visit(source, "tcp", add_member, &(subpopulation){open, members},
                         ss_sources_add(sources, "subpopulation", path), error) &&
        (members->total || ss_fail(error, "%s lists none of the responders in the results", path));
    return ok ? g_steal_pointer(&members) : NULL;
}
