// Prints the results of a synthetic network, for benchmarks.
//
//   make-synthetic PORTS DENSITY now|earlier [TARGET]
#include "smartscan/base/ports.h"
#include "smartscan/base/targets.h"
#include "smartscan/scan/output.h"
#include "smartscan/scan/synthetic.h"

enum { SEED = 1 };

static bool print_pairs(const ss_pairset *pairs, GError **error) {
    const ss_space *space = pairs->space;
    ss_output_file out = {.name = "standard output", .stream = stdout};
    for (uint32_t block = 0; block < space->block_count; block++) {
        for (uint32_t port = 0; port < space->port_count; port++) {
            ss_mask open = ss_pairset_get(pairs, block, port);
            SS_MASK_FOR_EACH(bit, open) {
                ss_probe_log_write(
                    &out, space, &(ss_probe){space->prefixes[block] << 8 | bit, space->ports[port]},
                    1);
            }
        }
    }
    return ss_output_file_flush(&out, error);
}

static bool make(char **arguments, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    g_autoptr(GArray) ports = ss_ports_parse(arguments[0], error);
    g_autoptr(ss_targets) targets =
        ports ? ss_targets_resolve(&(ss_target_options){.arguments = arguments + 3}, sources, error)
              : NULL;
    if (!targets) {
        return false;
    }
    g_autoptr(ss_space) space =
        ss_space_new(targets->ranges, (const uint16_t *)ports->data, ports->len);
    g_autoptr(ss_pairset) now =
        ss_synthetic_responders(space, SEED, g_ascii_strtod(arguments[1], NULL));
    g_autoptr(ss_pairset) earlier =
        g_str_equal(arguments[2], "earlier") ? ss_synthetic_churn(now, SEED) : NULL;
    return print_pairs(earlier ? earlier : now, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if (argc < 4 || !make(argv + 1, &error)) {
        fprintf(stderr, "%s\n",
                error ? error->message
                      : "usage: make-synthetic PORTS DENSITY now|earlier [TARGET]");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
