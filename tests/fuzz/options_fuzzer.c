// Output filters, lists of fields, and configuration files with the values that they give.
#include "cli/scan_settings.h"
#include "fuzz.h"
#include "net/settings.h"
#include "smartscan/scan/filter.h"
#include "smartscan/scan/replay.h"

// Below these, the first byte is the number of a probe module, and the rest a filter.
enum { FIELDS = 3, CONFIGURATION, KIND_COUNT };

static const ss_space *small_space(void) {
    static ss_space *space;
    return space = space ? space : make_space("192.0.2.0/24", "53,443");
}

static void read_filter(const char *text, const char *module) {
    GError *error = NULL;
    const ss_field *fields = ss_fields_of(module);
    g_autoptr(ss_filter) filter = ss_filter_parse(text, fields, &error);
    fuzz_check_outcome(filter, &error);
    if (!filter) {
        return;
    }
    g_autofree char *twice = g_strdup_printf("%s||%s", text, text);
    g_autoptr(ss_filter) same = ss_filter_parse(twice, fields, NULL);
    for (ss_reply_kind kind = 0; kind <= SS_REPLY_ECHO; kind++) {
        ss_row row = {.reply = ss_reply_on_record(1, 53)};
        row.reply.kind = kind;
        row.reply.time_us = kind;
        bool passes = ss_filter_passes(filter, &row);
        g_assert_true(same ? ss_filter_passes(same, &row) == passes : passes);
    }
}

static void write_row(const ss_output_options *options) {
    GError *error = NULL;
    g_autoptr(ss_output) output = ss_output_new(options, small_space(), &error);
    fuzz_check_outcome(output, &error);
    if (output) {
        ss_output_start(output, fuzz_output(), ss_output_holds_rows(output) ? fuzz_output() : NULL);
        ss_output_write_header(output);
        ss_output_add(output, &(ss_row){.reply = ss_reply_on_record(1, 53)});
    }
}

// No file that the configuration names is opened.
static void read_configuration(char *path) {
    GError *error = NULL;
    g_auto(scan_settings) settings = {0};
    bool ok = scan_settings_parse(&settings, 3, (char *[]){"scan", "-C", path, NULL}, &error);
    fuzz_check_outcome(ok, &error);
    const char *payload = settings.wire.probe_args;
    if (!ok || !settings.shards.value || (payload && g_str_has_prefix(payload, "file:"))) {
        return;
    }
    g_auto(ss_wire_settings) wire = {0};
    fuzz_check_outcome(ss_wire_settings_parse(&settings.wire, small_space(), &wire, &error),
                       &error);
    ss_wire_rate(&settings.wire, small_space());
    fuzz_check_outcome(scan_settings_budget(&settings, 512, &(uint64_t){0}, &error), &error);
    write_row(&settings.output);
}

void fuzz_one(const uint8_t *data, size_t size) {
    unsigned kind = *data++ % KIND_COUNT;
    g_autofree char *text = g_strndup((const char *)data, --size);
    if (kind == CONFIGURATION) {
        read_configuration(fuzz_file("scan.conf", data, size));
    } else if (kind == FIELDS) {
        write_row(&(ss_output_options){.format = size % 2 ? "csv" : "json", .fields = text});
    } else {
        read_filter(text, ss_probe_module_names()[kind]);
    }
}

void fuzz_make_seeds(void) {
    for (unsigned module = 0; module < FIELDS; module++) {
        fuzz_seed_texts(module,
                        (const char *[]){"success = 1 && (ttl > 50 || classification != rst)", " ",
                                         "((sport<=80)&&repeat=0)||saddr-raw>=1||ipid<2", NULL});
        for (const ss_field *field = ss_fields_of(ss_probe_module_names()[module]); field->name;
             field++) {
            g_autofree char *text =
                g_strconcat(field->name, field->type == SS_STRING ? "=icmp" : "=1", NULL);
            fuzz_seed_texts(module, (const char *[]){text, NULL});
        }
    }
    fuzz_seed_texts(FIELDS, (const char *[]){"*", "saddr, sport,control,answers-all", NULL});
    fuzz_seed_texts(
        CONFIGURATION,
        (const char *[]){
            "# note\ntarget-ports 80\nbandwidth = 10M\nblocklist-file \"a b\"\nquiet\n"
            "max-targets 5%\ncooldown-time 1.5\nshards 2\nshard 1\nseed 1\nprobes 2\n"
            "output-module json\noutput-filter 'success = 1'\nuser-metadata '{\"a\":1}'\n",
            "target-ports 53\nprobe-module udp\nprobe-args hex:00ff\nsource-port 4000-4010\n"
            "source-ip 192.0.2.1-192.0.2.4,2001:db8::1\ngateway-mac 02:00:00:00:00:01\nrate 10\n"
            "validate-source-port enable\nmax-sendto-failures -1\ndedup-method none\ntpr 0.9\n",
            "probe-module icmp_echoscan\nprobe-args text:a\nprobe-ttl 9\nlink xdp\nretries 1\n",
            NULL});
}
