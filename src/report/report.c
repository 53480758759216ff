#include "figure.h"
#include "html.h"
#include "smartscan/base/output_file.h"

#include <inttypes.h>
#include <unistd.h>

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

// One of: text under an HTML tag, a table, or a plot.
typedef struct {
    const char *tag;
    char *text;
    ss_table *table;
    bool only_linked;
    ss_plot *plot;
} part;

struct ss_report {
    char *folder, *title, *command_line;
    uint64_t seed;
    const GArray *sources;
    GArray *parts;
};

typedef struct {
    char *path;
    GString *content;
} document;

static void clear_part(void *entry) {
    part *cleared = entry;
    g_free(cleared->text);
    ss_table_free(cleared->table);
    ss_plot_free(cleared->plot);
}

static char *join_for_shell(char **words) {
    GString *line = g_string_new(NULL);
    for (; words && *words; words++) {
        bool plain = **words && !(*words)[strspn(*words, PLAIN_CHARACTERS "/,:=+@%")];
        g_autofree char *word = plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
    return g_string_free(line, false);
}

ss_report *ss_report_new(const char *folder, const char *title, char **command_line, uint64_t seed,
                         const GArray *sources, GError **error) {
    if (g_mkdir_with_parents(folder, 0777) != 0 || eaccess(folder, W_OK | X_OK) != 0) {
        ss_fail_errno(error, "cannot write to the folder %s", folder);
        return NULL;
    }
    ss_report report = {.folder = g_strdup(folder),
                        .title = g_strdup(title),
                        .command_line = join_for_shell(command_line),
                        .seed = seed,
                        .sources = sources,
                        .parts = g_array_new(false, false, sizeof(part))};
    g_array_set_clear_func(report.parts, clear_part);
    return g_memdup2(&report, sizeof report);
}

void ss_report_free(ss_report *report) {
    if (report) {
        g_free(report->folder);
        g_free(report->title);
        g_free(report->command_line);
        g_array_unref(report->parts);
        g_free(report);
    }
}

static void add_part(ss_report *report, part added) {
    g_array_append_val(report->parts, added);
}

void ss_report_heading(ss_report *report, const char *text) {
    add_part(report, (part){.tag = "h2", .text = g_strdup(text)});
}

void ss_report_paragraph(ss_report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_part(report, (part){.tag = "p", .text = g_strdup_vprintf(format, arguments)});
    va_end(arguments);
}

ss_table *ss_report_table(ss_report *report, ss_table *table) {
    add_part(report, (part){.table = table});
    return table;
}

ss_table *ss_report_data(ss_report *report, ss_table *table) {
    add_part(report, (part){.table = table, .only_linked = true});
    return table;
}

ss_plot *ss_report_plot(ss_report *report, ss_plot *plot) {
    add_part(report, (part){.plot = plot});
    return plot;
}

static void clear_document(void *entry) {
    document *cleared = entry;
    g_free(cleared->path);
    g_string_free(cleared->content, true);
}

// Returns the content, for the caller to fill.
static GString *add_document(GArray *documents, const ss_report *report, const char *stem,
                             const char *extension) {
    g_autofree char *name = g_strconcat(stem, ".", extension, NULL);
    document added = {g_build_filename(report->folder, name, NULL), g_string_new(NULL)};
    g_array_append_val(documents, added);
    return added.content;
}

static bool render_part(const ss_report *report, const part *shown, GArray *documents,
                        GString *html, GError **error) {
    if (shown->tag) {
        ss_html_element(html, shown->tag, shown->text);
        return true;
    }
    // A name may hold outside text, which must not lead out of the folder.
    g_autofree char *stem = g_strdup(shown->table ? shown->table->name : shown->plot->name);
    g_strcanon(stem, PLAIN_CHARACTERS, '_');
    if (shown->table) {
        ss_table_csv(shown->table, add_document(documents, report, stem, "csv"));
        ss_table_markdown(shown->table, add_document(documents, report, stem, "md"));
        ss_table_latex(shown->table, add_document(documents, report, stem, "tex"));
        (shown->only_linked ? ss_html_table_links : ss_html_table)(html, shown->table, stem);
        return true;
    }
    GString *svg = add_document(documents, report, stem, "svg");
    GString *png = add_document(documents, report, stem, "png");
    int width;
    if (!ss_figure_render(shown->plot, svg, png, &width, error)) {
        return false;
    }
    ss_html_figure(html, shown->plot, stem, svg, png, width);
    return true;
}

static void render_provenance(const ss_report *report, GString *html) {
    g_autofree char *run =
        g_strdup_printf("smartscan " SMARTSCAN_VERSION ", seed %" PRIu64 ".", report->seed);
    ss_html_element(html, "h2", "How this report was made");
    ss_html_element(html, "p", run);
    ss_html_element(html, "pre", report->command_line);
    if (!report->sources || report->sources->len == 0) {
        return;
    }
    g_autoptr(ss_table) inputs = ss_table_new(
        "inputs", "Inputs", (const char *[]){"Role", "File", "BLAKE2b-256 of the content", NULL});
    for (guint i = 0; i < report->sources->len; i++) {
        const ss_source *source = &g_array_index(report->sources, ss_source, i);
        ss_table_text(inputs, "%s", source->role);
        ss_table_text(inputs, "%s", source->path);
        ss_table_text(inputs, "%s", source->digest.hex);
    }
    ss_html_table(html, inputs, NULL);
}

// Opens every file before it changes any, so that a refusal leaves the folder as it was.
static bool write_documents(const GArray *documents, const GArray *sources, GError **error) {
    g_autoptr(GPtrArray) files = ss_output_files_new();
    for (guint i = 0; i < documents->len; i++) {
        if (!ss_output_file_open(g_array_index(documents, document, i).path, sources, files,
                                 error)) {
            return false;
        }
    }
    for (guint i = 0; i < documents->len; i++) {
        const GString *content = g_array_index(documents, document, i).content;
        if (!ss_output_file_start(files->pdata[i], 0, error)) {
            return false;
        }
        ss_output_file_write(files->pdata[i], content->str, content->len);
        if (!ss_output_file_flush(files->pdata[i], error)) {
            return false;
        }
    }
    return true;
}

bool ss_report_write(const ss_report *report, GError **error) {
    g_autoptr(GArray) documents = g_array_new(false, false, sizeof(document));
    g_array_set_clear_func(documents, clear_document);
    GString *html = add_document(documents, report, "report", "html");
    ss_html_begin(html, report->title);
    for (guint i = 0; i < report->parts->len; i++) {
        if (!render_part(report, &g_array_index(report->parts, part, i), documents, html, error)) {
            return false;
        }
    }
    render_provenance(report, html);
    ss_html_end(html);
    return write_documents(documents, report->sources, error);
}
