// ZMap's output filters, such as "success = 1 && (ttl > 50 || classification = rst)".
#pragma once

#include "smartscan/scan/fields.h"

typedef struct ss_filter ss_filter;

// An empty filter passes every row.
ss_filter *ss_filter_parse(const char *text, const ss_field *fields, GError **error);
void ss_filter_free(ss_filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_filter, ss_filter_free)

bool ss_filter_passes(const ss_filter *filter, const ss_row *row);
