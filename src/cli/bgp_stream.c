#include "bgp_stream.h"

#include "smartscan/base/address.h"

GArray *bgp_parse_ases(char **values, GError **error) {
    g_autoptr(GArray) ases = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autofree char *joined = values ? g_strjoinv(",", values) : g_strdup("");
    g_auto(GStrv) words = g_strsplit(joined, ",", 0);
    for (char **word = words; *word; word++) {
        uint32_t number;
        if (!ss_as_number_parse(g_strstrip(*word), &number) || !number) {
            ss_fail(error, "--as takes an AS number such as 64500, not '%s'", *word);
            return NULL;
        }
        if (g_hash_table_add(seen, GUINT_TO_POINTER(number))) {
            g_array_append_val(ases, number);
        }
    }
    return g_steal_pointer(&ases);
}

ss_output_file *bgp_open_output(const cli_call *call, const char *path, const char *other_input,
                                GError **error) {
    for (char **input = call->arguments; input && *input; input++) {
        ss_sources_add(call->sources, "an MRT file", *input);
    }
    if (other_input) {
        ss_sources_add(call->sources, "named by an option", other_input);
    }
    return cli_open_output(call, path, error);
}

void bgp_report_damage(void *any_damage, const char *message) {
    *(bool *)any_damage = true;
    cli_say("%s", message);
}

void bgp_show_window(int64_t end) {
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(end);
    g_autofree char *text = g_date_time_format(time, "%F %R");
    progress_line_set("reached %s UTC", text);
}

void bgp_note_absent(const cli_call *call, const GArray *rows) {
    for (guint i = 0; rows && i < rows->len; i++) {
        const ss_as_row *row = &g_array_index(rows, ss_as_row, i);
        if (!row->present) {
            cli_note(call, "AS%u is on no path at the end of the input", row->as_number);
        }
    }
}
