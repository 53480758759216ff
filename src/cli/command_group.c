#include "commands.h"

#include <stdio.h>

const cli_command *cli_find_command(const cli_command *commands, const char *name) {
    while (commands->name && g_strcmp0(commands->name, name) != 0) {
        commands++;
    }
    return commands->name ? commands : NULL;
}

int cli_run_group(const char *group, const cli_command *commands, int argc, char **argv,
                  GError **error) {
    const cli_command *command = cli_find_command(commands, argv[1]);
    if (command) {
        return command->run(argc - 1, argv + 1, error);
    }
    if (argc < 2 || (!g_str_equal(argv[1], "--help") && !g_str_equal(argv[1], "-h"))) {
        ss_fail(error, "%s needs one of its commands; see smartscan %s --help", group, group);
        return EXIT_FAILURE;
    }
    printf("Usage: smartscan %s COMMAND [OPTION...]\nEach command has its own --help.\n\n", group);
    for (command = commands; command->name; command++) {
        printf("  %-10s %s\n", command->name, command->summary);
    }
    return EXIT_SUCCESS;
}
