#pragma once

#include "smartscan/base/json.h"
#include "smartscan/base/output_file.h"

// Writes the record as one line, and flushes.
bool write_json_line(ss_output_file *file, json_object *record, GError **error);
