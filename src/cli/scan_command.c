#include "commands.h"
#include "duration.h"
#include "progress_line.h"
#include "scan_job.h"

#include <inttypes.h>
#include <unistd.h>

static bool get_consent(const scan_job *job, GError **error) {
    if (!job->targets->whole_internet || job->transport->instant || job->settings->consent) {
        return true;
    }
    const char *cause = job->seeds ? "without -w, --seeds may lead anywhere on the public Internet"
                                   : "no target means the whole public Internet";
    const char *remedy = job->seeds ? "confine it with -w" : "name targets";
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO)) {
        return ss_fail(error, "%s; %s, or give --yes", cause, remedy);
    }
    const ss_plan_options *plan = &job->options.plan;
    uint64_t probes = plan->budget ? plan->budget : job->pairs;
    g_autofree char *duration =
        format_duration((double)probes / (double)(plan->rate ? plan->rate : 1000000));
    progress_line_hide(true);
    cli_say("%s", cause);
    fprintf(stderr, "Send up to %" PRIu64 " probes, over about %s%s? [y/N] ", probes, duration,
            plan->rate ? "" : " at a million a second");
    char answer[16];
    const char *said = fgets(answer, sizeof answer, stdin) ? g_strstrip(answer) : "";
    return g_ascii_strcasecmp(said, "y") == 0 || g_ascii_strcasecmp(said, "yes") == 0 ||
           ss_fail(error, "nothing was sent; %s to scan less", remedy);
}

static bool print_list(const scan_settings *settings) {
    static const char *const TYPES[] = {[SS_INTEGER] = "int",
                                        [SS_BOOLEAN] = "bool",
                                        [SS_STRING] = "string",
                                        [SS_BINARY] = "binary"};
    for (const ss_field *field = ss_fields_of(settings->wire.probe_module);
         settings->list_fields && field->name; field++) {
        printf("%-16s %6s: %s\n", field->name, TYPES[field->type], field->description);
    }
    const char *const *names = settings->list_probes    ? ss_probe_module_names()
                               : settings->list_formats ? SS_OUTPUT_FORMATS
                                                        : NULL;
    for (const char *const *name = names; name && *name; name++) {
        puts(*name);
    }
    return names || settings->list_fields;
}

static int scan_command(int argc, char **argv, GError **error) {
    // Parsing reorders argv.
    g_auto(GStrv) command_line = g_strdupv(argv);
    g_auto(scan_settings) settings = {0};
    if (!scan_settings_parse(&settings, argc, argv, error)) {
        return EXIT_FAILURE;
    }
    if (print_list(&settings)) {
        return EXIT_SUCCESS;
    }
    g_auto(scan_job) job = {0};
    // A dry run prints its packets from the start.
    if (!settings.quiet && !(settings.dryrun && isatty(STDOUT_FILENO))) {
        progress_line_start("reading the input");
    }
    int status = scan_job_prepare(&job, &settings, error) && get_consent(&job, error)
                     ? scan_job_run(&job, command_line, error)
                     : EXIT_FAILURE;
    progress_line_stop();
    if (*error) {
        scan_log_error(&job.log, *error);
    }
    return status;
}

const cli_command SCAN_COMMAND = {"scan", "Find the hosts that answer on some ports", &SCAN_SYNTAX,
                                  .run = scan_command};
