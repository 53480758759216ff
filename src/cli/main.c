#include "commands.h"

#include <signal.h>

int main(int argc, char **argv) {
    // A closed pipe or a file size limit must be a write error, so that the metadata is written.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // Threads are told to drop their privileges by this signal, which a launcher may have blocked.
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGRTMAX);
    sigprocmask(SIG_UNBLOCK, &wanted, NULL);
    g_autoptr(GError) error = NULL;
    int status = cli_dispatch(argc, argv, &error);
    if (error) {
        cli_say("%s", error->message);
    }
    return status;
}
