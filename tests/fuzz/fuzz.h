// A harness, NAME_fuzzer.c, feeds one input to a family of parsers. libFuzzer drives it in
// scripts/fuzz, and replay.c in the ordinary tests.
#pragma once

#include "smartscan/base/output_file.h"
#include "support.h"

// Each harness defines these two. No input is empty, and a broken promise aborts.
void fuzz_one(const uint8_t *data, size_t size);
void fuzz_make_seeds(void);

// Each driver defines these two. Under libFuzzer, the second is true of one input in `period`, so
// that a slow step does not take all the time; in a replay it is always true.
void fuzz_seed(const void *data, size_t size);
bool fuzz_sometimes(const uint8_t *data, size_t size, unsigned period);

// A seed whose first byte, `kind`, says which parser gets the rest.
void fuzz_seed_of_kind(unsigned kind, const void *data, size_t size);
void fuzz_seed_texts(unsigned kind, const char *const *texts); // they end with NULL

// An input may hold several files, with a form feed between them. Returns `count` parts, of which
// the last may be empty.
GPtrArray *fuzz_split(const uint8_t *data, size_t size, unsigned count);

// Writes a file in a scratch folder, and returns its path.
char *fuzz_file(const char *name, const void *data, size_t size);
char *fuzz_file_of(const char *name, GBytes *bytes);

// An empty GArray of ss_source.
GArray *fuzz_sources(void);

// Writes to /dev/null.
ss_output_file *fuzz_output(void);

// Checks that a parser gave a message if, and only if, it failed; then clears it.
void fuzz_check_outcome(bool ok, GError **error);
