#include "commands.h"

#include <signal.h>

static const cli_command COMMANDS[] = {
    {.name = "scan", .run = scan_command},   {.name = "demo", .run = demo_command},
    {.name = "train", .run = train_command}, {.name = "blocklist", .run = blocklist_command},
    {.name = "merge", .run = merge_command}, {.name = "diff", .run = diff_command},
    {.name = "eval", .run = eval_command},   {.name = "ipv6", .run = ipv6_command},
    {.name = "bgp", .run = bgp_command},     {0},
};

static int dispatch(int argc, char **argv, GError **error) {
    const cli_command *command = cli_find_command(COMMANDS, argv[1]);
    return command ? command->run(argc - 1, argv + 1, error) : scan_command(argc, argv, error);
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
