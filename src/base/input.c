#include "smartscan/base/input.h"

#include "digest_stream.h"

#include <archive.h>
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16, MAGIC_SIZE = 16, FREE_SIZE = 32 << 20, RATIO_LIMIT = 500 };

// zlib reads the file, because libarchive does not check gzip's CRC.
struct ss_input {
    gzFile file;
    struct archive *archive; // for bzip2, xz and zstd
    bool started;
    size_t waiting; // bytes in `buffer` that nobody has had yet
    uint64_t read_size, unpacked_size;
    ss_digest *digest;
    crypto_generichash_state hash;
    char buffer[CHUNK];
};

bool ss_is_bomb(uint64_t packed_size, uint64_t size) {
    return size > FREE_SIZE && size / RATIO_LIMIT > packed_size;
}

// Left to choose, libarchive unpacks layer within layer, which can run for hours without giving a
// byte. So each filter is offered only the start; one that fails on it has taken it too.
static int packing_of(const void *bytes, size_t size) {
    static const int FILTERS[] = {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ,
                                  ARCHIVE_FILTER_ZSTD};
    for (size_t i = 0; size && i < G_N_ELEMENTS(FILTERS); i++) {
        struct archive *archive = archive_read_new();
        archive_read_support_filter_by_code(archive, FILTERS[i]);
        archive_read_support_format_raw(archive);
        bool taken =
            archive_read_open_memory(archive, bytes, MIN(size, MAGIC_SIZE)) != ARCHIVE_OK ||
            archive_filter_count(archive) > 1;
        archive_read_free(archive);
        if (taken) {
            return FILTERS[i];
        }
    }
    return ARCHIVE_FILTER_NONE;
}

// Returns the cause of a failure, or NULL.
static const char *read_file(ss_input *input, const void **bytes, size_t *size) {
    int count = input->waiting ? (int)input->waiting : gzread(input->file, input->buffer, CHUNK);
    int status;
    gzerror(input->file, &status);
    *bytes = input->buffer;
    *size = (size_t)MAX(count, 0);
    input->waiting = 0;
    input->read_size += *size;
    // What came before a cut is delivered first; the next call finds the same status.
    return count > 0 || status == Z_OK ? NULL
           : status == Z_ERRNO         ? g_strerror(errno)
                                       : "gzip data is cut or damaged";
}

static la_ssize_t feed_archive(struct archive *archive, void *input, const void **bytes) {
    size_t size;
    const char *cause = read_file(input, bytes, &size);
    if (cause) {
        archive_set_error(archive, EIO, "%s", cause);
    }
    return cause ? -1 : (la_ssize_t)size;
}

static const char *archive_failure(struct archive *archive, int status) {
    const char *cause = archive_error_string(archive);
    return status == ARCHIVE_OK || status == ARCHIVE_EOF ? NULL
           : cause                                       ? cause
                                                         : "compressed data is cut or damaged";
}

static const char *read_archive(ss_input *input, const void **bytes, size_t *size) {
    la_int64_t offset;
    return archive_failure(input->archive,
                           archive_read_data_block(input->archive, bytes, size, &offset));
}

static const char *start_archive(ss_input *input, int filter, const void **bytes, size_t *size) {
    struct archive *archive = input->archive = archive_read_new();
    archive_read_append_filter(archive, filter);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    input->waiting = *size;
    input->read_size = *size = 0;
    struct archive_entry *entry;
    int status = archive_read_open(archive, input, NULL, feed_archive, NULL);
    // Data that fails at its very start passes for the empty format, and only the message tells.
    if (status != ARCHIVE_OK || archive_error_string(archive)) {
        return archive_failure(archive, ARCHIVE_FATAL);
    }
    status = archive_read_next_header(archive, &entry);
    return status == ARCHIVE_OK ? read_archive(input, bytes, size)
                                : archive_failure(archive, status);
}

static const char *read_first_piece(ss_input *input, const void **bytes, size_t *size) {
    input->started = true;
    const char *cause = read_file(input, bytes, size);
    int filter = packing_of(*bytes, *size);
    if (filter && gzdirect(input->file)) {
        cause = start_archive(input, filter, bytes, size);
        filter = cause ? ARCHIVE_FILTER_NONE : packing_of(*bytes, *size);
    }
    return filter ? "it is compressed twice; unpack it once first" : cause;
}

// zlib cannot tell how much it has taken from a pipe, and gives -1, which passes. Its format
// allows 1,032 to 1 at most.
static uint64_t packed_size(ss_input *input) {
    return gzdirect(input->file) ? input->read_size : (uint64_t)gzoffset(input->file);
}

ss_input *ss_input_open(const char *path, ss_digest *digest, GError **error) {
    gzFile file = g_str_equal(path, "-") ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!file) {
        ss_fail_errno(error, "cannot open %s", path);
        return NULL;
    }
    ss_input *input = g_aligned_alloc0(1, sizeof *input, _Alignof(ss_input));
    input->file = file;
    input->digest = digest;
    digest_start(&input->hash);
    return input;
}

bool ss_input_read(ss_input *input, const void **bytes, size_t *size, GError **error) {
    const char *cause = !input->started  ? read_first_piece(input, bytes, size)
                        : input->archive ? read_archive(input, bytes, size)
                                         : read_file(input, bytes, size);
    if (cause) {
        return ss_fail(error, "cannot read: %s", cause);
    }
    input->unpacked_size += *size;
    if (ss_is_bomb(packed_size(input), input->unpacked_size)) {
        return ss_fail(error,
                       "it unpacks to over %d times its size; if that is meant, unpack it first",
                       RATIO_LIMIT);
    }
    if (!*size) {
        *bytes = "";
    }
    if (input->digest && *size) {
        crypto_generichash_update(&input->hash, *bytes, *size);
    } else if (input->digest) {
        *input->digest = digest_finish(&input->hash);
    }
    return true;
}

void ss_input_free(ss_input *input) {
    archive_read_free(input->archive);
    gzclose(input->file);
    g_aligned_free(input);
}
