// usage: make-manual TEMPLATE_DIR OUTPUT_DIR DATE
#include "manual.h"

#include <stdio.h>

typedef struct {
    const char *templates, *output, *date;
    GString *bash, *zsh;
} manual;

static bool save(const manual *work, const char *name, const GString *text, GError **error) {
    g_autofree char *path = g_build_filename(work->output, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    return (g_mkdir_with_parents(folder, 0777) == 0 ||
            ss_fail_errno(error, "cannot create %s", folder)) &&
           g_file_set_contents(path, text->str, (gssize)text->len, error);
}

static bool describe(const manual *work, const manual_topic *topic, GError **error) {
    manual_write_bash(work->bash, topic);
    manual_write_zsh(work->zsh, topic);
    g_autoptr(GString) page = g_string_new(NULL);
    manual_write_page(page, topic, work->date);
    g_autofree char *file = g_strdelimit(g_strdup_printf("man1/%s.1", topic->name), " ", '-');
    bool ok = save(work, file, page, error);
    for (const cli_command *const *member = topic->members; ok && member && *member; member++) {
        g_autofree char *name = g_strjoin(" ", topic->name, (*member)->name, NULL);
        manual_topic child = {name, (*member)->summary, (*member)->syntax, (*member)->members};
        ok = describe(work, &child, error);
    }
    return ok;
}

static bool fill_template(const manual *work, const char *template, const GString *table,
                          const char *name, GError **error) {
    g_autofree char *path = g_build_filename(work->templates, template, NULL);
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(path, &contents, NULL, error)) {
        return false;
    }
    g_autoptr(GString) text = g_string_new(contents);
    g_string_replace(text, "    # @TABLE@\n", table->str, 1);
    return save(work, name, text, error);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: make-manual TEMPLATE_DIR OUTPUT_DIR DATE\n", stderr);
        return EXIT_FAILURE;
    }
    g_autoptr(GString) bash = g_string_new(NULL);
    g_autoptr(GString) zsh = g_string_new(NULL);
    manual work = {argv[1], argv[2], argv[3], bash, zsh};
    manual_topic program = {"smartscan", SCAN_COMMAND.summary, SCAN_COMMAND.syntax, CLI_COMMANDS};
    g_autoptr(GError) error = NULL;
    if (!describe(&work, &program, &error) ||
        !fill_template(&work, "completion.bash.in", bash, "smartscan", &error) ||
        !fill_template(&work, "completion.zsh.in", zsh, "_smartscan", &error)) {
        fprintf(stderr, "make-manual: %s\n", error->message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
