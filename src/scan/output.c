#include "smartscan/scan/output.h"

#include "smartscan/base/address.h"

#include <string.h>

typedef struct {
    const char *name;
    bool has_header;
    const char *row_start, *row_end;
    // Writes a field and the comma after it, and returns the end.
    char *(*write_field)(char *out, const ss_field *field, const ss_value *value);
} output_format;

struct ss_output {
    const output_format *format;
    GPtrArray *fields;
    bool header, unique_successes, has_late_field;
    ss_output_file *file;
    FILE *waiting_rows;
    char *line;
};

static char *write_csv_field(char *out, const ss_field *field, const ss_value *value) {
    if (!value->null) {
        out = field->type == SS_STRING ? stpcpy(out, value->text)
                                       : ss_decimal_format(out, value->number);
    }
    return stpcpy(out, ",");
}

static char *write_json_field(char *out, const ss_field *field, const ss_value *value) {
    if (value->null) {
        return out;
    }
    out = stpcpy(stpcpy(stpcpy(out, "\""), field->name), "\":");
    if (field->type == SS_STRING) {
        out = stpcpy(stpcpy(stpcpy(out, "\""), value->text), "\"");
    } else if (field->type == SS_BOOLEAN) {
        out = stpcpy(out, value->number ? "true" : "false");
    } else {
        out = ss_decimal_format(out, value->number);
    }
    return stpcpy(out, ",");
}

static const output_format FORMATS[] = {
    {"csv", true, "", "\n", write_csv_field},
    {"json", false, "{", "}\n", write_json_field},
};

static bool choose_format(ss_output *output, const char *name, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (g_str_equal(FORMATS[i].name, name)) {
            output->format = &FORMATS[i];
            return true;
        }
    }
    return ss_fail(error, "there is no output format '%s'; use csv or json", name);
}

static void add_field(ss_output *output, const ss_field *field) {
    g_ptr_array_add(output->fields, (void *)field);
    output->has_late_field |= field->late;
    // Without one of these fields, a closed port or a repeat would look like a new responder.
    if (g_strv_contains((const char *[]){"success", "classification", "repeat", NULL},
                        field->name)) {
        output->unique_successes = false;
    }
}

static bool choose_fields(ss_output *output, const char *list, GError **error) {
    g_auto(GStrv) names = g_strsplit_set(list, ", ", -1);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, "*")) {
            for (const ss_field *field = ss_fields_of(NULL); !field->late; field++) {
                add_field(output, field);
            }
        } else if (**name) {
            const ss_field *field = ss_field_named(ss_fields_of(NULL), *name, error);
            if (!field) {
                return false;
            }
            add_field(output, field);
        }
    }
    return output->fields->len || ss_fail(error, "-f names no field; see --list-output-fields");
}

ss_output *ss_output_new(const ss_output_options *options, const ss_space *space, GError **error) {
    g_autoptr(ss_output) output = g_new0(ss_output, 1);
    output->fields = g_ptr_array_new();
    output->unique_successes = true;
    const char *usual_fields = space->port_count > 1 ? "saddr,sport" : "saddr";
    if (!choose_format(output, options->format ? options->format : "csv", error) ||
        !choose_fields(output, options->fields ? options->fields : usual_fields, error)) {
        return NULL;
    }
    output->header =
        output->format->has_header && !options->no_header && (options->format || options->fields);
    output->line = g_malloc((output->fields->len + 1) * 2 * SS_VALUE_TEXT);
    return g_steal_pointer(&output);
}

void ss_output_free(ss_output *output) {
    if (output->waiting_rows) {
        fclose(output->waiting_rows);
    }
    g_ptr_array_unref(output->fields);
    g_free(output->line);
    g_free(output);
}

bool ss_output_start(ss_output *output, ss_output_file *file, GError **error) {
    output->file = file;
    for (guint i = 0; output->header && i < output->fields->len; i++) {
        const char *name = ((const ss_field *)output->fields->pdata[i])->name;
        ss_output_file_write(file, name, strlen(name));
        ss_output_file_write(file, i + 1 < output->fields->len ? "," : "\n", 1);
    }
    output->waiting_rows = output->has_late_field ? tmpfile() : NULL;
    return !output->has_late_field || output->waiting_rows ||
           ss_fail_errno(error, "cannot create a temporary file");
}

static void write_row(ss_output *output, const ss_row *row) {
    char *out = stpcpy(output->line, output->format->row_start);
    for (guint i = 0; i < output->fields->len; i++) {
        ss_value value;
        ss_field_read(output->fields->pdata[i], row, &value);
        out = output->format->write_field(out, output->fields->pdata[i], &value);
    }
    out = stpcpy(out - (out[-1] == ','), output->format->row_end);
    ss_output_file_write(output->file, output->line, (size_t)(out - output->line));
}

bool ss_output_add(ss_output *output, const ss_row *row) {
    if (output->unique_successes && (!row->reply.success || row->repeat)) {
        return false;
    }
    if (output->waiting_rows) {
        fwrite_unlocked(row, sizeof *row, 1, output->waiting_rows);
    } else {
        write_row(output, row);
    }
    return true;
}

bool ss_output_finish(ss_output *output, ss_scan *scan, GError **error) {
    if (output->waiting_rows) {
        bool whole = fflush(output->waiting_rows) == 0 && !ferror(output->waiting_rows);
        if (!whole) {
            ss_fail_errno(error, "results are missing: cannot write a temporary file");
        }
        rewind(output->waiting_rows);
        for (ss_row row; fread_unlocked(&row, sizeof row, 1, output->waiting_rows);) {
            ss_scan_mark(scan, &row);
            write_row(output, &row);
        }
        if (!whole) {
            return false;
        }
    }
    return ss_output_file_flush(output->file, error);
}

void ss_probe_log_write(ss_output_file *file, const ss_probe *probes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char line[2 * SS_ADDRESS_TEXT];
        char *out = ss_address_format(line, probes[i].address);
        *out++ = ',';
        out = ss_decimal_format(out, probes[i].port);
        *out++ = '\n';
        ss_output_file_write(file, line, (size_t)(out - line));
    }
}
