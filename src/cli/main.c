#include "commands.h"

#include <signal.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv, GError **error);
} COMMANDS[] = {
    {"scan", scan_command},
    {"demo", demo_command},
    {"merge", merge_command},
    {"diff", diff_command},
};

static int dispatch(int argc, char **argv, GError **error) {
    for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(argv[1], COMMANDS[i].name)) {
            return COMMANDS[i].run(argc - 1, argv + 1, error);
        }
    }
    return scan_command(argc, argv, error);
}

int main(int argc, char **argv) {
    // A closed pipe or a file size limit must be a write error, so that the metadata is written.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(GError) error = NULL;
    int status = dispatch(argc, argv, &error);
    if (error) {
        cli_say("%s", error->message);
    }
    return status;
}
