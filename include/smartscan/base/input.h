// Files, read in pieces or in lines: plain, gzip, bzip2, xz or zstd, from a path or `-`.
#pragma once

#include "smartscan/base/digest.h"
#include "smartscan/base/error.h"

#include <stdint.h>

enum { SS_LINE_LIMIT = 16 << 20 };

#define SS_UTF8_MARK "\xef\xbb\xbf"
#define SS_NOT_TEXT "a NUL byte: the file is binary or UTF-16; save it as UTF-8 text"

// Whether data has grown further in unpacking than real data does.
bool ss_is_bomb(uint64_t packed_size, uint64_t size);

typedef struct ss_input ss_input;

// `digest`, unless NULL, gets the digest of the unpacked content when its end is read.
ss_input *ss_input_open(const char *path, ss_digest *digest, GError **error);

// The next piece of the unpacked content, valid until the next call. The last one is empty. An
// error does not name the file.
bool ss_input_read(ss_input *input, const void **bytes, size_t *size, GError **error);

void ss_input_free(ss_input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ss_input, ss_input_free)

// Gets a line without its ending or byte order mark, and may change it. An error that it sets
// is given the file's name and the line's number.
typedef bool ss_line_handler(void *context, char *line, uint64_t number, GError **error);

// `digest` is as for ss_input_open.
bool ss_read_lines(const char *path, ss_line_handler *handler, void *context, ss_digest *digest,
                   GError **error);
