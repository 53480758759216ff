#include "commands.h"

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

static const cli_command PROGRAM = {"smartscan", .members = CLI_COMMANDS};

static const cli_command *find(const cli_command *const *commands, const char *name) {
    while (*commands && g_strcmp0((*commands)->name, name) != 0) {
        commands++;
    }
    return *commands;
}

static void print_members(const cli_command *group, FILE *stream) {
    fprintf(stream, "Usage: smartscan %s COMMAND [OPTION...]\n%s.\n\n", group->name,
            group->summary);
    for (const cli_command *const *member = group->members; *member; member++) {
        fprintf(stream, "  %-10s %s\n", (*member)->name, (*member)->summary);
    }
    fputs("\nEach command has its own --help.\n", stream);
}

static int fail_unknown(const cli_command *group, const char *word, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (const cli_command *const *member = group->members; *member; member++) {
        g_string_append_printf(names, "%s%s",
                               !names->len ? ""
                               : member[1] ? ", "
                                           : " and ",
                               (*member)->name);
    }
    ss_fail(error, "'%s' is not a command of %s; they are %s", word, group->name, names->str);
    return EXIT_FAILURE;
}

static bool asks_for_help(const char *word) {
    return word && g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, word);
}

// Prints the help of the command that `words` name within `command`.
static int help(const cli_command *command, char **words, GError **error) {
    for (; command->members && *words; words++) {
        const cli_command *member = find(command->members, *words);
        if (!member) {
            return fail_unknown(command, *words, error);
        }
        command = member;
    }
    if (command->members && command != &PROGRAM) {
        print_members(command, stdout);
    } else {
        cli_print_help(command->members ? SCAN_COMMAND.syntax : command->syntax, false, stdout);
    }
    return EXIT_SUCCESS;
}

static int run_member(const cli_command *group, int argc, char **argv, GError **error) {
    if (argc < 2) {
        print_members(group, stderr);
        return EXIT_FAILURE;
    }
    if (asks_for_help(argv[1])) {
        return help(group, argv + 2, error);
    }
    const cli_command *command = find(group->members, argv[1]);
    return command ? command->run(argc - 1, argv + 1, error) : fail_unknown(group, argv[1], error);
}

int cli_dispatch(int argc, char **argv, GError **error) {
    if (argc < 2) {
        cli_print_help(SCAN_COMMAND.syntax, true, stderr);
        return EXIT_FAILURE;
    }
    if (g_str_equal(argv[1], "help")) {
        return help(&PROGRAM, argv + 2, error);
    }
    const cli_command *command = find(CLI_COMMANDS, argv[1]);
    if (!command) {
        return SCAN_COMMAND.run(argc, argv, error);
    }
    return command->members ? run_member(command, argc - 1, argv + 1, error)
                            : command->run(argc - 1, argv + 1, error);
}
