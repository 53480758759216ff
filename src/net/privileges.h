// Gives up what only opening the sockets needed, before any stranger's bytes are read.
#pragma once

#include "smartscan/base/error.h"

// Drops, in every thread and for good, all capabilities but those by which root reaches files.
bool ss_privileges_drop(GError **error);
