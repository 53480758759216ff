// The table that a person sees when a scan ends.
#pragma once

#include "smartscan/scan/scan.h"

#include <stdio.h>

// `packets` is by port. `responders`, unless NULL, is the truth, and adds the true recall. Savings
// and recall are left out when every pair was probed, or nothing is known of the rest.
void print_closing_table(FILE *out, const ss_outcome *outcome, uint64_t pairs,
                         const uint64_t *packets, const ss_pairset *responders,
                         const ss_pairset *found);
