#include "call.h"
#include "closing_table.h"
#include "smartscan/scan/replay.h"
#include "smartscan/scan/synthetic.h"

#include <inttypes.h>

typedef struct {
    cli_call call;
    cli_count seed;
} demo_settings;

static const cli_option OPTIONS[] = {
    {"seed", 'e', OPTION_COUNT, offsetof(demo_settings, seed), "N", "Make another network (0)"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan demo", NULL,
    "Scans a synthetic network held in memory. Sends nothing, and needs no root.\n\n"
    "  smartscan demo",
    OPTIONS};

static const double TPR = 0.95;

static bool demonstrate(void *context, GError **error) {
    const demo_settings *settings = context;
    if (settings->call.arguments) {
        return ss_fail(error, "the demo takes no target; for a real scan, leave out the word demo");
    }
    static const uint16_t PORTS[] = {80, 443, 22};
    uint64_t seed = settings->seed.value;
    g_autoptr(ss_ranges) ranges = ss_ranges_new();
    ss_ranges_add(ranges, ss_range_of_prefix(0x0a000000, 12));
    g_autoptr(ss_space) space = ss_space_new(ranges, PORTS, G_N_ELEMENTS(PORTS));
    g_autoptr(ss_pairset) responders = ss_synthetic_responders(space, seed, 1);
    g_autoptr(ss_geo) geo = ss_synthetic_geo(space, seed, 1);
    progress_line_hide(true);
    printf("This is a synthetic network, held in memory: no packet is sent.\n"
           "It has %" PRIu64 " addresses and %" PRIu64 " open ports. The scan is that of\n\n"
           "    smartscan -p 80,443,22 --tpr %g 10.0.0.0/12\n\n",
           space->address_count, responders->total, TPR);
    fflush(stdout);
    progress_line_set("scanning");

    ss_scan_options options = {.plan = {.space = space, .geo = geo, .seed = seed, .tpr = TPR},
                               .method = &SS_METHODS[0],
                               .control_key = ss_derive_key(seed, "control")};
    g_autoptr(ss_scan) scan = ss_scan_new(&options, error);
    ss_transport *transport = ss_replay_open(responders);
    bool ok = scan && ss_scan_run(scan, transport, &(ss_observer){0}, error);
    progress_line_stop();
    if (ok) {
        print_closing_table(stdout, ss_scan_outcome(scan), space->pair_count,
                            transport->traffic.port_packets, responders, ss_scan_found(scan));
        puts("\n\"saved\" is the share of probes not sent. \"recall\" is the scan's own estimate,\n"
             "\"at least\" its 95% bound, and \"true\" the real figure, which only a simulation\n"
             "can know. For a real scan, see smartscan -h.");
    }
    transport->close(transport);
    return ok;
}

static int demo_command(int argc, char **argv, GError **error) {
    return cli_run(&SYNTAX, demonstrate, &(demo_settings){0}, argc, argv, error);
}

const cli_command DEMO_COMMAND = {"demo", "Scan a synthetic network held in memory", &SYNTAX,
                                  .run = demo_command};
