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

ss_output_file *bgp_open_output(const char *path, char **inputs, const char *other_input,
                                GPtrArray *files, GError **error) {
    g_autoptr(GArray) sources = g_array_new(FALSE, TRUE, sizeof(ss_source));
    for (; inputs && *inputs; inputs++) {
        ss_sources_add(sources, "an MRT file", *inputs);
    }
    if (other_input) {
        ss_sources_add(sources, "named by an option", other_input);
    }
    return ss_output_file_open(path ? path : "-", sources, files, error);
}

bool bgp_start_output(ss_output_file *out, GError **error) {
    return out->started || ss_output_file_start(out, 0, error);
}
