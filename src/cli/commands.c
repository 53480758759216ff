#include "commands.h"

#include <stdio.h>

static const cli_command *const IPV6_MEMBERS[] = {
    &IPV6_GENERATE_COMMAND, &IPV6_EVAL_COMMAND, &IPV6_TRAIN_COMMAND, &IPV6_CLUSTERS_COMMAND, NULL};
static const cli_command IPV6_GROUP = {"ipv6", "Generate IPv6 targets from known addresses",
                                       .members = IPV6_MEMBERS};

static const cli_command *const BGP_MEMBERS[] = {&BGP_DUMP_COMMAND,
                                                 &BGP_FEATURES_COMMAND,
                                                 &BGP_DETECT_COMMAND,
                                                 &BGP_PREFIXES_COMMAND,
                                                 &BGP_TRAIN_COMMAND,
                                                 &BGP_EVAL_COMMAND,
                                                 NULL};
static const cli_command BGP_GROUP = {"bgp", "Read routing data, and raise alarms on it",
                                      .members = BGP_MEMBERS};

const cli_command *const CLI_COMMANDS[] = {
    &SCAN_COMMAND, &DEMO_COMMAND,      &DIFF_COMMAND, &MERGE_COMMAND, &TRAIN_COMMAND,
    &EVAL_COMMAND, &BLOCKLIST_COMMAND, &IPV6_GROUP,   &BGP_GROUP,     NULL};

static const cli_command *find(const cli_command *const *commands, const char *name) {
    while (*commands && g_strcmp0((*commands)->name, name) != 0) {
        commands++;
    }
    return *commands;
}

static int run_member(const cli_command *group, int argc, char **argv, GError **error) {
    const cli_command *command = find(group->members, argv[1]);
    if (command) {
        return command->run(argc - 1, argv + 1, error);
    }
    if (argc < 2 || (!g_str_equal(argv[1], "--help") && !g_str_equal(argv[1], "-h"))) {
        ss_fail(error, "%s needs one of its commands; see smartscan %s --help", group->name,
                group->name);
        return EXIT_FAILURE;
    }
    printf("Usage: smartscan %s COMMAND [OPTION...]\n%s. Each command has its own --help.\n\n",
           group->name, group->summary);
    for (const cli_command *const *member = group->members; *member; member++) {
        printf("  %-10s %s\n", (*member)->name, (*member)->summary);
    }
    return EXIT_SUCCESS;
}

int cli_dispatch(int argc, char **argv, GError **error) {
    const cli_command *command = find(CLI_COMMANDS, argv[1]);
    if (!command) {
        return SCAN_COMMAND.run(argc, argv, error);
    }
    return command->members ? run_member(command, argc - 1, argv + 1, error)
                            : command->run(argc - 1, argv + 1, error);
}
