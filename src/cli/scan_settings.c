#include "scan_settings.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

enum { DEFAULT_RATE = 10000, DEFAULT_COOLDOWN_S = 8 };
static const double LONGEST_SECONDS = 1e9;

#define AT(member) offsetof(scan_settings, member)

static const cli_option OPTIONS[] = {
    {.help = "The common case:"},
    {"target-ports", 'p', OPTION_TEXT, AT(ports), "PORTS", "Ports, as in 80,443,8000-8100"},
    {"tpr", 0, OPTION_REAL, AT(tpr), "T",
     "Find at least this share of each port's responders, and skip the rest (default: probe "
     "everything)"},
    {"output-file", 'o', OPTION_TEXT, AT(output_path), "FILE", "Write results here, not to stdout"},
    {"rate", 'r', OPTION_COUNT, AT(rate), "N", "Packets a second (10000; 0 is unlimited)"},

    {.help = "Targets:"},
    {"allowlist-file", 'w', OPTION_LIST, AT(targets.allowlists), "FILE",
     "Scan these prefixes, addresses and ranges"},
    {"blocklist-file", 'b', OPTION_LIST, AT(targets.blocklists), "FILE",
     "Never probe these; repeatable"},
    {"list-of-ips-file", 'I', OPTION_TEXT, AT(targets.address_list), "FILE",
     "Scan only these addresses"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the random order (default: random)"},
    {"yes", 0, OPTION_FLAG, AT(consent), NULL,
     "With no target, consent to scanning the public Internet"},

    {.help = "Prediction:"},
    {"method", 0, OPTION_TEXT, AT(method), "NAME", "adaptive (default), sequential or parallel"},
    {"history", 0, OPTION_LIST, AT(history), "FILE",
     "Earlier results for these targets; repeatable, oldest first"},
    {"pooled", 0, OPTION_FLAG, AT(pooled), NULL,
     "Promise --tpr over all ports together, not on each"},
    {"mmdb", 0, OPTION_LIST, AT(databases), "FILE",
     "Location or AS database; repeatable (default: those in the GeoIP folders)"},
    {"model", 0, OPTION_TEXT, AT(model), "DIR", "Start from this trained bundle"},
    {"save-model", 0, OPTION_TEXT, AT(save_model), "DIR", "Keep what this scan learns"},

    {.help = "Sending:"},
    {"bandwidth", 'B', OPTION_TEXT, AT(bandwidth), "BITS",
     "Bits a second, with K, M or G, instead of -r"},
    {"cooldown-time", 'c', OPTION_REAL, AT(cooldown), "SECONDS", "How long replies may take (8)"},
    {"max-targets", 'n', OPTION_TEXT, AT(max_targets), "N", "Probe at most N pairs, or N% of them"},
    {"max-results", 'N', OPTION_COUNT, AT(max_results), "N", "Stop after N rows"},
    {"max-runtime", 't', OPTION_REAL, AT(max_runtime), "SECONDS", "Stop sending after this long"},
    {"interface", 'i', OPTION_TEXT, AT(wire.interface), "NAME",
     "Send here (default: the targets' route)"},
    {"gateway-mac", 'G', OPTION_TEXT, AT(wire.gateway_mac), "MAC",
     "The gateway's hardware address"},
    {"link", 0, OPTION_TEXT, AT(wire.link), "NAME", "sendmmsg or xdp (default: by the rate)"},
    {"replay", 0, OPTION_TEXT, AT(replay), "FILE", "Send nothing; take answers from a result file"},
    {"dryrun", 'd', OPTION_FLAG, AT(dryrun), NULL, "Send nothing; print each packet"},

    {.help = "Output:"},
    {"output-module", 'O', OPTION_TEXT, AT(output.format), "FORMAT", "csv (default) or json"},
    {"output-fields", 'f', OPTION_TEXT, AT(output.fields), "FIELDS",
     "Fields, split by commas (saddr, and sport with several ports)"},
    {"no-header-row", 0, OPTION_FLAG, AT(output.no_header), NULL, "No csv header after -O or -f"},
    {"list-output-fields", 0, OPTION_FLAG, AT(list_fields), NULL, "Print the fields"},
    {"metadata-file", 'm', OPTION_TEXT, AT(metadata_path), "FILE",
     "Write the scan's record as JSON"},
    {"probe-log", 0, OPTION_TEXT, AT(probe_log_path), "FILE",
     "Write address,port for every packet sent"},
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "Print only errors on stderr"},
    {0},
};

static const cli_syntax SYNTAX = {
    "smartscan",
    "-p PORTS [TARGET...]\ndemo",
    "Finds the hosts that answer on some ports, and learns where not to look.\n\n"
    "  smartscan -p 22,80 192.168.0.0/24            probe every pair\n"
    "  smartscan -p 80,443 --tpr 0.99 -w nets.txt   find 99% with fewer probes\n"
    "  smartscan demo                               try it on a synthetic network"
    "\vScan only networks that you may scan.",
    OPTIONS,
};

// As in ZMap, one letter is read, so "10Mbps" is 10M.
static bool parse_bandwidth(const char *text, uint64_t *bits, GError **error) {
    static const char SUFFIXES[] = "KMG";
    char *end;
    *bits = g_ascii_strtoull(text, &end, 10);
    const char *suffix = *end ? strchr(SUFFIXES, g_ascii_toupper(*end)) : NULL;
    bool valid = g_ascii_isdigit(*text) && *bits > 0 && (suffix || !*end);
    for (const char *step = SUFFIXES; valid && suffix && step <= suffix; step++) {
        valid = g_uint64_checked_mul(bits, *bits, 1000);
    }
    return valid ||
           ss_fail(error, "-B takes a whole number and K, M or G, as in 1500K, not '%s'", text);
}

static bool complete_wire(scan_settings *settings, GError **error) {
    if (settings->bandwidth && settings->rate.value) {
        return ss_fail(error, "-r and -B both set the rate; give one");
    }
    if (settings->cooldown.value > LONGEST_SECONDS ||
        settings->max_runtime.value > LONGEST_SECONDS) {
        return ss_fail(error, "-c and -t take at most %.0f seconds", LONGEST_SECONDS);
    }
    ss_wire_options *wire = &settings->wire;
    wire->rate = settings->rate.given ? settings->rate.value : DEFAULT_RATE;
    wire->cooldown_us =
        (int64_t)(G_USEC_PER_SEC *
                  (settings->cooldown.given ? settings->cooldown.value : DEFAULT_COOLDOWN_S));
    return !settings->bandwidth || parse_bandwidth(settings->bandwidth, &wire->bandwidth, error);
}

bool scan_settings_parse(scan_settings *settings, int argc, char **argv, GError **error) {
    if (!cli_parse(&SYNTAX, argc, argv, settings, &settings->targets.arguments, error)) {
        return false;
    }
    if (!settings->ports && !settings->list_fields) {
        return ss_fail(error, "no port is named; give -p PORTS, or see smartscan --help");
    }
    if (!settings->tpr.given) {
        settings->tpr.value = 1;
    }
    if (settings->tpr.value <= 0 || settings->tpr.value > 1) {
        return ss_fail(error, "--tpr is a share above 0 and at most 1, such as 0.99");
    }
    if (settings->replay && settings->dryrun) {
        return ss_fail(error, "--replay already sends nothing; drop --dryrun");
    }
    if (!settings->seed.given) {
        // 53 bits survive every JSON reader, so the metadata's seed repeats the scan.
        randombytes_buf(&settings->seed.value, sizeof settings->seed.value);
        settings->seed.value >>= 11;
    }
    return complete_wire(settings, error);
}

void scan_settings_clear(scan_settings *settings) {
    cli_settings_clear(&SYNTAX, settings);
    g_strfreev(settings->targets.arguments);
}

bool scan_settings_max_pairs(const scan_settings *settings, uint64_t pairs, uint64_t *limit,
                             GError **error) {
    const char *text = settings->max_targets ? settings->max_targets : "0";
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (end == text || (*end && !g_str_equal(end, "%")) || !(value >= 0)) {
        return ss_fail(error, "-n takes a number or a percentage, such as 1e6 or 5%%, not '%s'",
                       text);
    }
    double wanted = *end ? value * (double)pairs / 100 : value;
    *limit = value > 0 ? (uint64_t)fmax(1, fmin(wanted, 0x1p62)) : 0;
    return true;
}
