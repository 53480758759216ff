// Trains the adaptive method's prior: give a school to replayed scans of several networks, and it
// keeps their examples.
#pragma once

#include "smartscan/plan/bundle.h"

typedef struct ss_school ss_school;

ss_school *ss_school_new(void);
void ss_school_free(ss_school *school);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_school, ss_school_free)

// Ends one scan's examples, thinning them so that no network outweighs the others.
void ss_school_end_scan(ss_school *school);

// A bundle that holds only a prior.
ss_bundle *ss_school_train(const ss_school *school, GError **error);
