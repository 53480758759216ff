// One file's content. A compressed file is unpacked by a thread of its own, a bounded way ahead of
// its reader, so that several files are unpacked while one is read.
#pragma once

#include "smartscan/base/input.h"

typedef struct unpacker unpacker;

// Opens nothing yet unless the file is compressed. `digest` is as for ss_input_open.
unpacker *ss_unpacker_new(const char *path, ss_digest *digest);

// As ss_input_read.
bool ss_unpacker_read(unpacker *file, const void **bytes, size_t *size, GError **error);

void ss_unpacker_free(unpacker *file);
