#include "scan_settings.h"

#include "checks.h"
#include "commands.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

enum { DEFAULT_RATE = 10000, DEFAULT_COOLDOWN_S = 8 };
static const double LONGEST_SECONDS = 1e9;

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

static bool take_count(cli_count count, const char *name, unsigned least, unsigned most,
                       unsigned *value, GError **error) {
    *value = count.given ? (unsigned)count.value : 0;
    return check_count(count, name, least, most, error);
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
    wire->rate = count_or(settings->rate, DEFAULT_RATE);
    wire->cooldown_us =
        (int64_t)(G_USEC_PER_SEC *
                  (settings->cooldown.given ? settings->cooldown.value : DEFAULT_COOLDOWN_S));
    gint64 failures = -1;
    if (settings->max_failures &&
        !g_ascii_string_to_signed(settings->max_failures, 10, -1, INT32_MAX, &failures, NULL)) {
        return ss_fail(error, "--max-sendto-failures takes a whole number, or -1 for never");
    }
    wire->failures_to_end = (uint64_t)(failures + 1);
    bool ok =
        take_count(settings->ttl, "--probe-ttl", 1, UINT8_MAX, &wire->ttl, error) &&
        take_count(settings->probes, "-P", 1, UINT16_MAX, &wire->probes, error) &&
        take_count(settings->batch, "--batch", 1, UINT16_MAX, &wire->batch, error) &&
        take_count(settings->retries, "--retries", 0, UINT16_MAX, &wire->send_tries, error) &&
        (!settings->bandwidth || parse_bandwidth(settings->bandwidth, &wire->bandwidth, error));
    wire->send_tries += settings->retries.given;
    return ok;
}

static bool check_ports(scan_settings *settings, GError **error) {
    if (g_strcmp0(settings->wire.probe_module, "icmp6_echoscan") == 0) { // ZMapv6's name
        settings->wire.probe_module = "icmp_echoscan";
    }
    const char *module = settings->wire.probe_module;
    if (module && g_str_has_prefix(module, "icmp")) {
        if (settings->ports) {
            return ss_fail(error, "-M %s has no ports; drop -p", module);
        }
        settings->ports = "0";
    }
    return settings->ports ||
           ss_fail(error, "no port is named; give -p PORTS, or see smartscan --help");
}

// Any of these would be taken for a host's name, and scanned if it resolves.
static bool check_argument(const char *word, bool has_ports, GError **error) {
    for (const cli_command *const *command = CLI_COMMANDS; *command; command++) {
        if (g_str_equal(word, (*command)->name)) {
            return ss_fail(error, "'%s' is a command, and goes first: smartscan %s ...", word,
                           word);
        }
    }
    if (!has_ports && g_regex_match_simple("^(?!localhost$)[a-z][a-z0-9]*$", word, 0, 0)) {
        return ss_fail(error, "'%s' is not a command, and no port is named; see smartscan --help",
                       word);
    }
    if (g_regex_match_simple("^[0-9]{1,5}([-,][0-9]{1,5})*,?$", word, 0, 0)) {
        return ss_fail(error, "'%s' is not a target; ports follow -p, with commas and no spaces",
                       word);
    }
    return g_hostname_is_ip_address(word) || !g_file_test(word, G_FILE_TEST_IS_REGULAR) ||
           ss_fail(error,
                   "%s is a file; give a list of targets with -w, or end a host's name with a dot",
                   word);
}

static bool check_arguments(const scan_settings *settings, GError **error) {
    for (char **word = settings->targets.arguments; word && *word; word++) {
        if (!check_argument(*word, settings->ports || settings->wire.probe_module, error)) {
            return false;
        }
    }
    return true;
}

static bool check_shards(scan_settings *settings, GError **error) {
    if (settings->shard.given != settings->shards.given ||
        (settings->shards.value > 1 && !settings->seed.given)) {
        return ss_fail(error, "--shards, --shard and --seed go together, so that the shards fit");
    }
    settings->shards.value += !settings->shards.given;
    return check_count(settings->shards, "--shards", 1, UINT16_MAX, error) &&
           check_count(settings->shard, "--shard", 0, (unsigned)settings->shards.value - 1, error);
}

static bool complete_output(scan_settings *settings, GError **error) {
    settings->output.probe_module = settings->wire.probe_module;
    settings->output.keep_repeats = g_strcmp0(settings->dedup, "none") == 0;
    if (settings->dedup &&
        !g_strv_contains((const char *[]){"default", "none", "full", "window", NULL},
                         settings->dedup)) {
        return ss_fail(error, "--dedup-method takes default, none, full or window");
    }
    if (settings->log_file && settings->log_folder) {
        return ss_fail(error, "-l and -L both name the log; give one");
    }
    if (settings->user_metadata) {
        g_autoptr(json_object) parsed =
            ss_json_parse(settings->user_metadata, strlen(settings->user_metadata) + 1, error);
        if (!parsed) {
            g_prefix_error(error, "--user-metadata is ");
            return false;
        }
    }
    return check_count(settings->verbosity, "-v", 0, 5, error);
}

bool scan_settings_parse(scan_settings *settings, int argc, char **argv, GError **error) {
    if (!cli_parse(&SCAN_SYNTAX, argc, argv, settings, &settings->targets.arguments, error) ||
        !scan_settings_configure(settings, error)) {
        return false;
    }
    if (settings->list_fields || settings->list_probes || settings->list_formats) {
        return true;
    }
    settings->tpr.value += !settings->tpr.given;
    if (!check_tpr(settings->tpr.value, error) || !check_arguments(settings, error)) {
        return false;
    }
    if (!settings->seeds && (settings->generator || settings->spread || settings->aliased)) {
        return ss_fail(error, "--generator, --spread and --aliased need --seeds");
    }
    if (settings->replay && settings->dryrun) {
        return ss_fail(error, "--replay already sends nothing; drop --dryrun");
    }
    if (scan_is_live(settings) && settings->tpr.value < 1 && settings->cooldown.given &&
        settings->cooldown.value <= 0) {
        return ss_fail(error, "--tpr must wait for the replies to its sample; give -c more than 0");
    }
    if (!settings->seed.given) {
        // 53 bits survive every JSON reader, so the metadata's seed repeats the scan.
        randombytes_buf(&settings->seed.value, sizeof settings->seed.value);
        settings->seed.value >>= 11;
    }
    return check_ports(settings, error) && check_shards(settings, error) &&
           complete_wire(settings, error) && complete_output(settings, error);
}

void scan_settings_clear(scan_settings *settings) {
    cli_settings_clear(&SCAN_SYNTAX, settings);
    g_strfreev(settings->targets.arguments);
    g_strfreev(settings->targets.stock_blocklists);
}

bool scan_settings_budget(const scan_settings *settings, uint64_t pairs, uint64_t *limit,
                          GError **error) {
    const char *text = settings->max_targets ? settings->max_targets : "0";
    char *end;
    double value = g_ascii_strtod(text, &end);
    if (end == text || (*end && !g_str_equal(end, "%")) || !(value >= 0)) {
        return ss_fail(error, "-n takes a number or a percentage, such as 1e6 or 5%%, not '%s'",
                       text);
    }
    *limit =
        value > 0 ? (uint64_t)fmax(1, fmin(*end ? value * (double)pairs / 100 : value, 0x1p62)) : 0;
    return true;
}
