// What the commands that read MRT files share.
#pragma once

#include "call.h"
#include "smartscan/bgp/windows.h"

#define DAMAGE_NOTE                                                                                \
    "\vA cut or damaged file gives its whole records, one message, and exit status 1."

#define STREAM_NOTE                                                                                \
    "\vName the files of one collector, oldest first; - is standard input. Start with a table "    \
    "dump (RIB): without one, only what changes is ever seen."

// The distinct AS numbers (uint32_t) in the values of --as, which may be NULL.
GArray *bgp_parse_ases(char **values, GError **error);

// As cli_open_output, and refuses the call's arguments too, and `other_input` unless that is NULL.
ss_output_file *bgp_open_output(const cli_call *call, const char *path, const char *other_input,
                                GError **error);

// For ss_mrt_options: prints the message, and sets the bool that `any_damage` points to.
void bgp_report_damage(void *any_damage, const char *message);

// Puts the record time that has been reached on the progress line.
void bgp_show_window(int64_t end);

// Names each AS of `rows` (of ss_as_row; may be NULL) that is not in the graph.
void bgp_note_absent(const cli_call *call, const GArray *rows);
