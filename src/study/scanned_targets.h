// The addresses that a past scan was aimed at.
#pragma once

#include "smartscan/base/json.h"
#include "smartscan/base/ranges.h"

// Fails, naming the cause, when the metadata does not tell.
ss_ranges *scanned_targets(json_object *metadata, GError **error);
