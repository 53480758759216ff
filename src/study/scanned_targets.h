// The addresses that a past scan was aimed at.
#pragma once

#include "smartscan/base/json.h"
#include "smartscan/base/targets.h"

// Gives `ranges` and `stand_ins`. Fails, naming the cause, when the metadata does not tell.
ss_targets *scanned_targets(json_object *metadata, GError **error);
