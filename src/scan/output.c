#include "smartscan/scan/output.h"

#include "smartscan/base/address.h"
#include "smartscan/base/ports.h"
#include "smartscan/scan/filter.h"

#include <sodium.h>
#include <string.h>

// A held row is "address port ", then its line with one of these for each late field's value.
enum { CONTROL_MARK = 1, ANSWERS_ALL_MARK = 2 };

typedef struct {
    bool has_header, has_keys;
    const char *row_start, *separator, *row_end;
    const char *truth[2];
    const char *only_fields; // set in a format that takes no -f
} output_format;

const char *const SS_OUTPUT_FORMATS[] = {"csv", "json", "zgrab", NULL};

static const output_format FORMATS[] = {
    {true, false, "", ",", "\n", {"0", "1"}, NULL},
    {false, true, "{", ",", "}\n", {"false", "true"}, NULL},
    // ZGrab2 reads address,domain,tag,port.
    {false, false, "", ",,,", "\n", {"0", "1"}, "saddr,sport"},
};

struct ss_output {
    const output_format *format;
    const ss_field *known_fields;
    GPtrArray *fields;
    ss_filter *filter; // NULL: unique successes
    bool header, keep_repeats, has_late_field, shows_failures;
    ss_output_file *file, *held;
    char *line;
};

static bool choose_format(ss_output *output, const ss_output_options *options, GError **error) {
    const char *name = options->format ? options->format : "csv";
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (g_str_equal(SS_OUTPUT_FORMATS[i], name)) {
            output->format = &FORMATS[i];
            return !FORMATS[i].only_fields || !options->fields ||
                   ss_fail(error, "-O %s has fixed fields; drop -f", name);
        }
    }
    ss_fail(error, "there is no output format '%s'; use csv, json or zgrab", name);
    return false;
}

static void add_field(ss_output *output, const ss_field *field) {
    g_ptr_array_add(output->fields, (void *)field);
    output->has_late_field |= field->late;
    // Without one of these fields, a closed port or a repeat would look like a new responder.
    output->shows_failures |=
        g_strv_contains((const char *[]){"success", "classification", "repeat", NULL}, field->name);
}

static bool choose_fields(ss_output *output, const char *list, GError **error) {
    g_auto(GStrv) names = g_strsplit_set(list, ", ", -1);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, "*")) {
            for (const ss_field *field = output->known_fields; !field->late; field++) {
                add_field(output, field);
            }
        } else if (**name) {
            const ss_field *field = ss_field_named(output->known_fields, *name, error);
            if (!field) {
                return false;
            }
            add_field(output, field);
        }
    }
    return output->fields->len || ss_fail(error, "-f names no field; see --list-output-fields");
}

static size_t longest_line(const GPtrArray *fields) {
    size_t size = 2 * SS_VALUE_TEXT;
    for (guint i = 0; i < fields->len; i++) {
        size += 2 * SS_VALUE_TEXT +
                (((const ss_field *)fields->pdata[i])->type == SS_BINARY ? 2U * UINT16_MAX : 0U);
    }
    return size;
}

ss_output *ss_output_new(const ss_output_options *options, const ss_space *space, GError **error) {
    g_autoptr(ss_output) output = g_new0(ss_output, 1);
    output->fields = g_ptr_array_new();
    output->known_fields = ss_fields_of(options->probe_module);
    output->keep_repeats = options->keep_repeats;
    if (!choose_format(output, options, error)) {
        return NULL;
    }
    const char *usual = space->port_count > 1 ? "saddr,sport" : "saddr";
    const char *fields = options->fields ? options->fields : output->format->only_fields;
    if (!choose_fields(output, fields ? fields : usual, error)) {
        return NULL;
    }
    if (options->filter || output->shows_failures) {
        output->filter =
            ss_filter_parse(options->filter ? options->filter : "", output->known_fields, error);
        if (!output->filter) {
            return NULL;
        }
    }
    output->header = output->format->has_header && !options->no_header &&
                     (options->format || options->fields || options->filter);
    output->line = g_malloc(longest_line(output->fields));
    return g_steal_pointer(&output);
}

void ss_output_free(ss_output *output) {
    g_clear_pointer(&output->filter, ss_filter_free);
    g_ptr_array_unref(output->fields);
    g_free(output->line);
    g_free(output);
}

bool ss_output_holds_rows(const ss_output *output) {
    return output->has_late_field;
}

void ss_output_start(ss_output *output, ss_output_file *file, ss_output_file *held) {
    output->file = file;
    output->held = held;
}

void ss_output_write_header(ss_output *output) {
    for (guint i = 0; output->header && i < output->fields->len; i++) {
        const char *name = ((const ss_field *)output->fields->pdata[i])->name;
        ss_output_file_write(output->file, name, strlen(name));
        ss_output_file_write(output->file, i + 1 < output->fields->len ? "," : "\n", 1);
    }
}

static char *write_value(const output_format *format, char *out, const ss_field *field,
                         const ss_value *value) {
    if (field->late) {
        *out++ = g_str_equal(field->name, "control") ? CONTROL_MARK : ANSWERS_ALL_MARK;
        return out;
    }
    if (field->type == SS_BOOLEAN) {
        return stpcpy(out, format->truth[value->number != 0]);
    }
    if (field->type == SS_INTEGER) {
        return ss_decimal_format(out, value->number);
    }
    const char *quote = format->has_keys ? "\"" : "";
    out = stpcpy(out, quote);
    if (field->type == SS_BINARY) {
        out = sodium_bin2hex(out, 2 * value->number + 1, value->bytes, value->number) +
              2 * value->number;
    } else {
        out = stpcpy(out, value->text);
    }
    return stpcpy(out, quote);
}

static char *write_row(const ss_output *output, char *out, const ss_row *row) {
    const output_format *format = output->format;
    const char *separator = "";
    out = stpcpy(out, format->row_start);
    for (guint i = 0; i < output->fields->len; i++) {
        const ss_field *field = output->fields->pdata[i];
        ss_value value;
        ss_field_read(field, row, &value);
        if (value.null && format->has_keys) {
            continue;
        }
        out = stpcpy(out, separator);
        separator = format->separator;
        if (format->has_keys) {
            out = stpcpy(stpcpy(stpcpy(out, "\""), field->name), "\":");
        }
        out = value.null ? out : write_value(format, out, field, &value);
    }
    return stpcpy(out, format->row_end);
}

static char *write_port(char *out, uint16_t port, char separator, char end) {
    *out++ = separator;
    out = ss_decimal_format(out, port);
    *out++ = end;
    return out;
}

bool ss_output_add(ss_output *output, const ss_row *row) {
    ss_row first_time;
    if (row->repeat && output->keep_repeats) {
        first_time = *row;
        first_time.repeat = false;
        row = &first_time;
    }
    if (output->filter ? !ss_filter_passes(output->filter, row)
                       : !row->reply.success || row->repeat) {
        return false;
    }
    char *out = output->line;
    if (output->held) {
        out =
            write_port(ss_address_format(out, row->reply.target), row->reply.target_port, ' ', ' ');
    }
    out = write_row(output, out, row);
    ss_output_file_write(output->held ? output->held : output->file, output->line,
                         (size_t)(out - output->line));
    return true;
}

static bool release_row(const ss_output *output, ss_scan *scan, char *line) {
    ss_row row = {0};
    const char *address = strsep(&line, " ");
    const char *port = strsep(&line, " ");
    if (!line || !ss_address_parse(address, &row.reply.target) ||
        !ss_port_parse(port, &row.reply.target_port) || !ss_scan_mark(scan, &row)) {
        return false;
    }
    for (;;) {
        size_t length = strcspn(line, (const char[]){CONTROL_MARK, ANSWERS_ALL_MARK, 0});
        ss_output_file_write(output->file, line, length);
        if (!line[length]) {
            return true;
        }
        const char *truth =
            output->format->truth[line[length] == CONTROL_MARK ? row.control : row.answers_all];
        ss_output_file_write(output->file, truth, strlen(truth));
        line += length + 1;
    }
}

bool ss_output_finish(ss_output *output, ss_scan *scan, GError **error) {
    bool whole = !output->held || ss_output_file_flush(output->held, error);
    if (output->held) {
        rewind(output->held->stream);
        g_autofree char *line = NULL;
        size_t capacity = 0;
        for (ssize_t length; (length = getline(&line, &capacity, output->held->stream)) > 0;) {
            if ((line[length - 1] != '\n' || !release_row(output, scan, line)) && whole) {
                whole = ss_fail(error, "%s is damaged; results are missing", output->held->name);
            }
        }
    }
    return ss_output_file_flush(output->file, whole ? error : NULL) && whole;
}

void ss_probe_log_write(ss_output_file *file, const ss_space *space, const ss_probe *probes,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        char line[2 * SS_IPV6_TEXT];
        char *end =
            write_port(ss_space_format(space, line, probes[i].address), probes[i].port, ',', '\n');
        ss_output_file_write(file, line, (size_t)(end - line));
    }
}
