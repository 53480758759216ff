#include "link.h"

#include "smartscan/base/error.h"

// Fastest first. AF_XDP bypasses tc and tcpdump, so it is kept for rates that need it.
static const ss_link_kind kinds[] = {
    {"xdp", 250000, ss_xdp_open},
    {"sendmmsg", 0, ss_sendmmsg_open},
};

const ss_link_kind *ss_link_kind_named(const char *name, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(name, kinds[i].name)) {
            return &kinds[i];
        }
    }
    g_autofree char *shown = ss_printable(name);
    ss_fail(error, "there is no link '%s'; --link takes sendmmsg or xdp", shown);
    return NULL;
}

static ss_link *open_kind(const ss_link_kind *kind, const ss_interface *interface,
                          size_t longest_frame, GError **error) {
    ss_link *link = kind->open(interface, longest_frame, error);
    if (link) {
        link->name = kind->name;
    }
    return link;
}

ss_link *ss_link_open(const ss_link_kind *kind, const ss_interface *interface, size_t longest_frame,
                      uint64_t rate, GError **error) {
    if (kind) {
        return open_kind(kind, interface, longest_frame, error);
    }
    const ss_link_kind *last_resort = &kinds[G_N_ELEMENTS(kinds) - 1];
    for (kind = kinds; kind < last_resort; kind++) {
        ss_link *link = !rate || rate >= kind->useful_from
                            ? open_kind(kind, interface, longest_frame, NULL)
                            : NULL;
        if (link) {
            return link;
        }
    }
    return open_kind(last_resort, interface, longest_frame, error);
}
