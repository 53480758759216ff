// The --state folder of a small replay. An input takes the place of one file, and the scan is then
// resumed. The journal's entries are packed here, so that their checksum is right.
#include "cli/scan_job.h"
#include "fuzz.h"
#include "made_up_bundle.h"

#include <sys/stat.h>
#include <zlib.h>

enum { RECORD, TARGETS, HELD, JOURNAL, FILE_COUNT, ENTRIES = FILE_COUNT, KIND_COUNT };
static const char *const NAMES[] = {"state/state.json", "state/targets", "state/held-rows",
                                    "state/journal"};
static GBytes *sound_files[FILE_COUNT];

static void parse_command(scan_settings *settings) {
    g_autofree char *line = g_strdup_printf(
        "scan -p 80,443 10.0.0.0/23 --seed 1 --tpr 0.8 -f saddr,control -o /dev/null -v 0 "
        "--disable-syslog -C /dev/null --state '%1$s/state' --model '%1$s/model' "
        "--replay '%1$s/open' --history '80=%1$s/history'",
        scratch_path(""));
    int count;
    g_auto(GStrv) words = NULL;
    g_assert_true(g_shell_parse_argv(line, &count, &words, NULL));
    g_assert_true(scan_settings_parse(settings, count, words, NULL));
}

static bool take_row(void *job, const ss_row *row) {
    return ss_output_add(((scan_job *)job)->output, row);
}

static bool run_scan(bool to_the_end, GError **error) {
    g_auto(scan_settings) settings = {0};
    g_auto(scan_job) job = {0};
    parse_command(&settings);
    if (!scan_job_prepare(&job, &settings, error) || !scan_job_start(&job, error)) {
        return false;
    }
    ss_observer observer = {take_row, .context = &job};
    if (!to_the_end) {
        return true;
    }
    bool ok = ss_scan_run(job.scan, job.transport, &observer, error) &&
              scan_job_checkpoint(&job, &ss_scan_outcome(job.scan)->tally, 0, error) &&
              ss_output_finish(job.output, job.scan, error);
    json_object_put(scan_metadata(&job, (char *[]){NULL}));
    return ok;
}

static void write_text(const char *name, const char *text) {
    fuzz_file(name, text, strlen(text));
}

static void make_sound_files(void) {
    if (*sound_files) {
        return;
    }
    mkdir(scratch_path("model"), 0700);
    g_autofree char *blocks = made_up_forest(BLOCK_WIDTH);
    g_autofree char *addresses = made_up_forest(ADDRESS_WIDTH);
    write_text("model/manifest.json",
               MANIFEST("adaptive", "\"feature_set\":1,\"files\":[" PRIOR_FILES "]"));
    write_text("model/prior-blocks.json", blocks);
    write_text("model/prior-addresses.json", addresses);
    write_text("history", "10.0.0.1\n");
    write_text("open", "10.0.0.1,80\n10.0.0.2,80\n10.0.1.9,443\n");
    g_assert_true(run_scan(true, NULL));
    for (int i = 0; i < FILE_COUNT; i++) {
        char *bytes;
        size_t size;
        g_assert_true(g_file_get_contents(scratch_path(NAMES[i]), &bytes, &size, NULL));
        sound_files[i] = g_bytes_new_take(bytes, size);
    }
}

static void write_checkpoint(const uint8_t *entries, size_t size) {
    uLongf packed = compressBound(size);
    g_autofree uint32_t *record = g_malloc(8 + packed);
    g_assert_true(compress2((uint8_t *)&record[2], &packed, entries, size, Z_NO_COMPRESSION) ==
                  Z_OK);
    record[0] = GUINT32_TO_LE((uint32_t)packed);
    record[1] = GUINT32_TO_LE((uint32_t)size);
    fuzz_file(NAMES[JOURNAL], record, 8 + packed);
}

// The record names files, and the scan must touch none outside the scratch folder.
static bool stays_inside(void) {
    scan_settings settings = {.state = scratch_path("state")};
    GError *error = NULL;
    state_folder *state = state_folder_open(&settings, &error);
    fuzz_check_outcome(state, &error);
    bool inside = state && g_strcmp0(settings.output_path, "/dev/null") == 0 &&
                  !settings.metadata_path && !settings.probe_log_path &&
                  !strstr(json_object_to_json_string(state->record), "..");
    g_clear_pointer(&state, state_folder_free);
    scan_settings_clear(&settings);
    return inside;
}

static bool journal_opens(void) {
    static ss_space *space;
    space = space ? space : make_space("10.0.0.0/23", "80,443");
    GError *error = NULL;
    ss_journal *journal = ss_journal_open(scratch_path(NAMES[JOURNAL]), space, &error);
    fuzz_check_outcome(journal, &error);
    bool has_note = journal && ss_journal_last_note(journal);
    g_clear_pointer(&journal, ss_journal_free);
    return has_note;
}

void fuzz_one(const uint8_t *data, size_t size) {
    make_sound_files();
    unsigned kind = *data % KIND_COUNT;
    for (unsigned i = 0; i < FILE_COUNT; i++) {
        fuzz_file_of(NAMES[i], sound_files[i]);
    }
    if (kind == ENTRIES) {
        write_checkpoint(data + 1, size - 1);
    } else {
        fuzz_file(NAMES[kind], data + 1, size - 1);
    }
    bool is_usable = kind == RECORD ? stays_inside() : kind < JOURNAL || journal_opens();
    if (is_usable && fuzz_sometimes(data, size, 4)) {
        GError *error = NULL;
        fuzz_check_outcome(run_scan(kind == HELD || fuzz_sometimes(data, size, 16), &error),
                           &error);
    }
}

void fuzz_make_seeds(void) {
    make_sound_files();
    size_t size;
    const uint8_t *bytes = NULL;
    for (unsigned i = 0; i < FILE_COUNT; i++) {
        bytes = g_bytes_get_data(sound_files[i], &size);
        fuzz_seed_of_kind(i, bytes, size);
    }
    uint8_t entries[4096];
    uLongf unpacked = sizeof entries;
    g_assert_true(uncompress(entries, &unpacked, bytes + 8, size - 8) == Z_OK);
    fuzz_seed_of_kind(ENTRIES, entries, unpacked);
    const uint8_t *note = memmem(entries, unpacked, "N{", 2);
    fuzz_seed_of_kind(ENTRIES, note, unpacked - (size_t)(note - entries));
}
