#include "smartscan/certify/certifier.h"
#include "support.h"

#include <unistd.h>

// Work that grew with the square of the ports would take minutes here.
static void every_port_of_a_short_scan_gets_its_figures(void **state G_GNUC_UNUSED) {
    enum { PORTS = 65535, PATIENCE_S = 30 };
    g_autofree uint16_t *ports = g_new(uint16_t, PORTS);
    for (unsigned i = 0; i < PORTS; i++) {
        ports[i] = (uint16_t)(i + 1);
    }
    g_autoptr(ss_ranges) ranges = ss_ranges_new();
    ss_ranges_add(ranges, ss_range_of_prefix(0x0a000000, 22));
    g_autoptr(ss_space) space = ss_space_new(ranges, ports, PORTS);
    g_autoptr(ss_pairset) none = ss_pairset_new(space);
    ss_certifier *certifier = ss_certifier_new(&(ss_certify_options){.tpr = 0.9}, none, none);
    for (ss_round *round; (round = ss_certifier_draw(certifier));) {
        ss_round_free(round);
    }
    ss_certifier_answered(certifier, ss_certifier_draws(certifier));
    ss_certifier_close(certifier);

    alarm(PATIENCE_S);
    for (uint32_t port = 0; port < PORTS; port++) {
        ss_recall recall = ss_certifier_recall(certifier, port);
        assert_true(recall.control_fraction > 0 && recall.recall_lower_bound == 0);
    }
    alarm(0);
    ss_certifier_free(certifier);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_port_of_a_short_scan_gets_its_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
