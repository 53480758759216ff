#include "probe_module.h"

#include "smartscan/net/wire.h"

static const char *const NAMES[] = {"tcp_synscan", "icmp_echoscan", "udp", NULL};
static const ss_probe_module *const MODULES[] = {&ss_tcp_syn_module, &ss_icmp_echo_module,
                                                 &ss_udp_module};

// ZMap's other modules.
static const struct {
    const char *name, *alternative;
} ABSENT[] = {
    {"dns", "-M udp with --probe-args=dns or --probe-args=file:FILE"},
    {"ntp", "-M udp with --probe-args=ntp or --probe-args=file:FILE"},
    {"upnp", "-M udp --probe-args=file:FILE"},
    {"bacnet", "-M udp --probe-args=file:FILE"},
    {"icmp_echo_time", "-M icmp_echoscan"},
    {"tcp_synackscan", "ZMap"},
    {"ipip", "ZMap"},
};

const char *const *ss_probe_module_names(void) {
    return NAMES;
}

const ss_probe_module *ss_probe_module_named(const char *name, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(MODULES); i++) {
        if (!name || g_str_equal(name, NAMES[i])) {
            return MODULES[i];
        }
    }
    const char *alternative = "tcp_synscan, icmp_echoscan or udp";
    for (size_t i = 0; i < G_N_ELEMENTS(ABSENT); i++) {
        if (g_str_equal(name, ABSENT[i].name)) {
            alternative = ABSENT[i].alternative;
        }
    }
    g_autofree char *shown = ss_printable(name);
    ss_fail(error, "there is no probe module '%s'; use %s", shown, alternative);
    return NULL;
}
