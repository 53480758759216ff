#pragma once

#include "commands.h"

// For ss_mrt_options: prints the message, and sets the bool that `any_damage` points to.
static inline void cli_report_damage(void *any_damage, const char *message) {
    *(bool *)any_damage = true;
    cli_say("%s", message);
}
