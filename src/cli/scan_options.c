#include "scan_settings.h"
#include "shared_options.h"

#define AT(member) offsetof(scan_settings, member)

static const cli_option OPTIONS[] = {
    {"target-ports", 'p', OPTION_TEXT, AT(ports), "PORTS", "Ports, as in 80,443,8000-8100"},
    {"tpr", 0, OPTION_REAL, AT(tpr), "T",
     "Find this share of each port's responders, and skip the rest (default: probe everything)"},
    {"output-file", 'o', OPTION_TEXT, AT(output_path), "FILE", "Write results here, not to stdout"},
    {"rate", 'r', OPTION_COUNT, AT(rate), "N", "Packets a second (10000; 0 is unlimited)"},
    {"allowlist-file", 'w', OPTION_LIST, AT(targets.allowlists), "FILE",
     "Scan the prefixes and addresses listed here"},
    {"blocklist-file", 'b', OPTION_LIST, AT(targets.blocklists), "FILE",
     "Never probe these; repeatable"},

    {.help = "Targets:"},
    {"list-of-ips-file", 'I', OPTION_TEXT, AT(targets.address_list), "FILE",
     "Scan only these addresses, such as an IPv6 hitlist"},
    {"ignore-blocklist-errors", 0, OPTION_FLAG, AT(targets.skip_errors), NULL,
     "Skip list entries that neither parse nor resolve"},
    {"seed", 'e', OPTION_COUNT, AT(seed), "N", "Key of the random order (default: random)"},
    {"shards", 0, OPTION_COUNT, AT(shards), "N", "Split the scan in N; needs --shard and --seed"},
    {"shard", 0, OPTION_COUNT, AT(shard), "I", "Run part I, from 0"},
    {"yes", 0, OPTION_FLAG, AT(consent), NULL,
     "With no target, consent to scanning the public Internet"},

    {.help = "Prediction:"},
    {"method", 0, OPTION_TEXT, AT(method), "NAME", "adaptive (default), sequential or parallel"},
    {"history", 0, OPTION_LIST, AT(history), "[PORT=]FILE",
     "Earlier results for these targets; repeatable, oldest first"},
    {"pooled", 0, OPTION_FLAG, AT(pooled), NULL, "Promise --tpr over all ports, not on each"},
    PLACE_OPTIONS(databases, ribs),
    {"model", 0, OPTION_TEXT, AT(model), "DIR", "Start from this trained bundle"},
    {"save-model", 0, OPTION_TEXT, AT(save_model), "DIR", "Keep what this scan learns"},

    {.help = "Finding IPv6 hosts:"},
    {"seeds", 0, OPTION_TEXT, AT(seeds), "FILE",
     "Generate -n targets from these known addresses, learning from the replies"},
    {"generator", 0, OPTION_TEXT, AT(generator), "NAME",
     "ranked (default), 6gen or 6veclm, which --model FILE implies"},
    {"spread", 0, OPTION_FLAG, AT(spread), NULL, "Trade hits for more networks"},
    {"aliased", 0, OPTION_LIST, AT(aliased), "FILE", "Prefixes known to answer for every address"},

    {.help = "Running:"},
    {"state", 0, OPTION_TEXT, AT(state), "DIR",
     "Checkpoint here; the same command continues an interrupted scan"},
    {"replay", 0, OPTION_LIST, AT(replay), "[PORT=]FILE",
     "Send nothing; take answers from result files"},
    {"dryrun", 'd', OPTION_FLAG, AT(dryrun), NULL, "Send nothing; print each packet"},
    {"bandwidth", 'B', OPTION_TEXT, AT(bandwidth), "BITS",
     "Bits a second, with K, M or G, instead of -r"},
    {"cooldown-time", 'c', OPTION_REAL, AT(cooldown), "SECONDS", "How long replies may take (8)"},
    {"max-targets", 'n', OPTION_TEXT, AT(max_targets), "N", "Probe at most N pairs, or N% of them"},
    {"max-results", 'N', OPTION_COUNT, AT(max_results), "N", "Stop after N rows"},
    {"max-runtime", 't', OPTION_REAL, AT(max_runtime), "SECONDS", "Stop sending after this long"},
    {"min-hitrate", 0, OPTION_REAL, AT(min_hit_rate), "PERCENT",
     "Fail after 5 s below this hit rate"},
    {"config", 'C', OPTION_TEXT, AT(config), "FILE",
     "Read options from here (default: ZMap's zmap.conf)"},

    {.help = "Probes:"},
    {"probe-module", 'M', OPTION_TEXT, AT(wire.probe_module), "NAME",
     "tcp_synscan (default), icmp_echoscan or udp"},
    {"probe-args", 0, OPTION_TEXT, AT(wire.probe_args), "ARGS",
     "A payload: text:S, hex:H, file:F, or dns, ntp or quic; TCP options: windows, linux, bsd or "
     "smallest-probes"},
    {"probes", 'P', OPTION_COUNT, AT(probes), "N", "Probes for each pair (1)"},
    {"probe-ttl", 0, OPTION_COUNT, AT(ttl), "N", "IP time to live (64)"},
    {"source-port", 's', OPTION_TEXT, AT(wire.source_ports), "N[-M]", "Source ports (32768-61000)"},
    {"source-ip", 'S', OPTION_TEXT, AT(wire.source_addresses), "A[-B]",
     "Source addresses (the interface's)"},
    {"validate-source-port", 0, OPTION_TEXT, AT(wire.validate_source_port), "enable|disable",
     "Whether a reply must come from the port probed"},
    {"list-probe-modules", 0, OPTION_FLAG, AT(list_probes), NULL, "Print the probe modules"},

    {.help = "The link:"},
    {"interface", 'i', OPTION_TEXT, AT(wire.interface), "NAME",
     "Send here (default: the targets' route)"},
    {"gateway-mac", 'G', OPTION_TEXT, AT(wire.gateway_mac), "MAC",
     "The gateway's hardware address"},
    {"source-mac", 0, OPTION_TEXT, AT(wire.source_mac), "MAC", "Our hardware address"},
    {"iplayer", 'X', OPTION_FLAG, AT(wire.ip_layer), NULL, "Send without an Ethernet header"},
    {"link", 0, OPTION_TEXT, AT(wire.link), "NAME", "sendmmsg or xdp (default: by the rate)"},
    {"batch", 0, OPTION_COUNT, AT(batch), "N", "Most packets in one system call"},
    {"retries", 0, OPTION_COUNT, AT(retries), "N", "Extra tries of a failed send (10)"},
    {"max-sendto-failures", 0, OPTION_TEXT, AT(max_failures), "N",
     "Fail above this many failed sends (-1: never)"},
    {"cores", 0, OPTION_TEXT, AT(cores), "LIST", "Run only on these processors"},

    {.help = "Output:"},
    {"output-module", 'O', OPTION_TEXT, AT(output.format), "FORMAT",
     "csv (default), json or zgrab"},
    {"output-fields", 'f', OPTION_TEXT, AT(output.fields), "FIELDS",
     "Fields, split by commas (saddr, and sport with several ports)"},
    {"output-filter", 0, OPTION_TEXT, AT(output.filter), "FILTER",
     "Rows to write (success = 1 && repeat = 0)"},
    {"no-header-row", 0, OPTION_FLAG, AT(output.no_header), NULL, "No csv header after -O or -f"},
    {"dedup-method", 0, OPTION_TEXT, AT(dedup), "NAME",
     "full (default), window or none; none writes every repeat, and the others are exact"},
    {"list-output-fields", 0, OPTION_FLAG, AT(list_fields), NULL, "Print the fields"},
    {"list-output-modules", 0, OPTION_FLAG, AT(list_formats), NULL, "Print the formats"},
    {"metadata-file", 'm', OPTION_TEXT, AT(metadata_path), "FILE",
     "Write the scan's settings, counts and recall as JSON"},
    {"notes", 0, OPTION_TEXT, AT(notes), "TEXT", "Copy this text into the metadata"},
    {"user-metadata", 0, OPTION_TEXT, AT(user_metadata), "JSON",
     "Copy this value into the metadata"},
    {"probe-log", 0, OPTION_TEXT, AT(probe_log_path), "FILE",
     "Write address,port for every packet sent"},
    {"status-updates-file", 'u', OPTION_TEXT, AT(status_path), "FILE",
     "Write a csv row of progress each second"},

    {.help = "Messages:"},
    {"quiet", 'q', OPTION_FLAG, AT(quiet), NULL, "Print only errors on stderr"},
    {"verbosity", 'v', OPTION_COUNT, AT(verbosity), "N", "0 to 5 (3); below 3, only errors"},
    {"log-file", 'l', OPTION_TEXT, AT(log_file), "FILE", "Write notes and errors here"},
    {"log-directory", 'L', OPTION_TEXT, AT(log_folder), "DIR",
     "Write notes and errors to a dated file here"},
    {"disable-syslog", 0, OPTION_FLAG, AT(no_syslog), NULL,
     "Keep a live scan's messages out of syslog"},

    // ZMap 2's names, and options that change nothing here.
    {"target-port", 0, OPTION_TEXT, AT(ports), "PORT", NULL},
    {"blacklist-file", 0, OPTION_LIST, AT(targets.blocklists), "FILE", NULL},
    {"whitelist-file", 0, OPTION_LIST, AT(targets.allowlists), "FILE", NULL},
    {"vpn", 0, OPTION_FLAG, AT(wire.ip_layer), NULL, NULL},
    {"ignore-invalid-hosts", 0, OPTION_FLAG, AT(targets.skip_errors), NULL, NULL},
    {"output-args", 0, OPTION_TEXT, AT(output_args), "ARGS", NULL},
    {"sender-threads", 'T', OPTION_IGNORED, 0, "N", NULL},
    {"dedup-window-size", 0, OPTION_IGNORED, 0, "N", NULL},
    {"summary", 0, OPTION_IGNORED, 0, NULL, NULL},
    {"fast-dryrun", 0, OPTION_REFUSED, 0, NULL, "use --dryrun --probe-log -"},
    {"netmap-wait-ping", 0, OPTION_REFUSED, 0, "ADDRESS",
     "wait for the link before starting the scan"},
    {0},
};

const cli_syntax SCAN_SYNTAX = {
    "smartscan",
    "-p PORTS [TARGET...]\nCOMMAND ...",
    "Finds the hosts that answer on some ports, and learns where not to look. Scan only networks "
    "that you have permission to scan.\n\n"
    "  sudo smartscan -p 22,80 192.168.0.0/24\n"
    "  sudo smartscan -p 80,443 --tpr 0.99 -w nets.txt -o open.csv\n"
    "  smartscan demo\n\n"
    "Other commands, each with its own --help: diff, merge, train, eval, blocklist, ipv6, bgp."
    "\vA TARGET is an address, a prefix (A/N), a range (A-B) or a host name. With no TARGET, -w or "
    "-I, the scan covers the public IPv4 Internet, and asks first. Sending needs root or "
    "CAP_NET_RAW.\n\n"
    "The exit status is 0 when the scan finished, with or without results, 1 after an error, and "
    "128 plus the number of a signal that interrupted it.",
    OPTIONS,
};
