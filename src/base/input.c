#include "smartscan/base/input.h"

#include <archive.h>
#include <errno.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16, DIGEST_BYTES = 32 };

// zlib feeds libarchive, because libarchive does not check gzip's CRC.
struct ss_input {
    gzFile gzip;
    struct archive *archive; // NULL until the first read
    ss_digest *digest;
    crypto_generichash_state hash;
    char buffer[CHUNK];
};

typedef struct {
    ss_line_handler *handler;
    void *context;
    GString *pending;
    uint64_t number;
    bool after_return;
} line_splitter;

static ss_digest finish_digest(crypto_generichash_state *state) {
    unsigned char bytes[DIGEST_BYTES];
    ss_digest digest;
    crypto_generichash_final(state, bytes, sizeof bytes);
    sodium_bin2hex(digest.hex, sizeof digest.hex, bytes, sizeof bytes);
    return digest;
}

static void start_digest(crypto_generichash_state *state) {
    // This selects the vector code; hashing works without it too.
    G_GNUC_UNUSED int status = sodium_init();
    crypto_generichash_init(state, NULL, 0, DIGEST_BYTES);
}

ss_digest ss_digest_of(const void *bytes, size_t size) {
    crypto_generichash_state state;
    start_digest(&state);
    crypto_generichash_update(&state, bytes, size);
    return finish_digest(&state);
}

ss_digest *ss_sources_add(GArray *sources, const char *role, const char *path) {
    ss_source source = {.role = role, .path = g_intern_string(path)};
    g_array_append_val(sources, source);
    return &g_array_index(sources, ss_source, sources->len - 1).digest;
}

static la_ssize_t read_source(struct archive *archive, void *context, const void **bytes) {
    ss_input *source = context;
    int count = gzread(source->gzip, source->buffer, sizeof source->buffer);
    int status;
    gzerror(source->gzip, &status);
    // What came before a cut is delivered first; the next call finds the same status.
    if (count <= 0 && status != Z_OK) {
        archive_set_error(archive, EIO, "%s",
                          status == Z_ERRNO ? g_strerror(errno) : "gzip data is cut or damaged");
        return -1;
    }
    *bytes = source->buffer;
    return count;
}

ss_input *ss_input_open(const char *path, ss_digest *digest, GError **error) {
    gzFile gzip = g_str_equal(path, "-") ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rbe");
    if (!gzip) {
        ss_fail_errno(error, "cannot open %s", path);
        return NULL;
    }
    ss_input *input = g_aligned_alloc(1, sizeof *input, _Alignof(ss_input));
    input->gzip = gzip;
    input->archive = NULL;
    input->digest = digest;
    start_digest(&input->hash);
    return input;
}

static int start_archive(ss_input *input) {
    struct archive *archive = input->archive = archive_read_new();
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    struct archive_entry *entry;
    int status = archive_read_open(archive, input, NULL, read_source, NULL);
    return status == ARCHIVE_OK ? archive_read_next_header(archive, &entry) : status;
}

bool ss_input_read(ss_input *input, const void **bytes, size_t *size, GError **error) {
    int status = input->archive ? ARCHIVE_OK : start_archive(input);
    la_int64_t offset;
    if (status == ARCHIVE_OK) {
        status = archive_read_data_block(input->archive, bytes, size, &offset);
    }
    if (status == ARCHIVE_OK) {
        if (input->digest) {
            crypto_generichash_update(&input->hash, *bytes, *size);
        }
        return true;
    }
    *bytes = "";
    *size = 0;
    if (status != ARCHIVE_EOF) {
        const char *cause = archive_error_string(input->archive);
        return ss_fail(error, "cannot read: %s",
                       cause ? cause : "compressed data is cut or damaged");
    }
    if (input->digest) {
        *input->digest = finish_digest(&input->hash);
    }
    return true;
}

void ss_input_free(ss_input *input) {
    archive_read_free(input->archive);
    gzclose(input->gzip);
    g_aligned_free(input);
}

static bool end_line(line_splitter *splitter, GError **error) {
    char *line = splitter->pending->str;
    bool marked = *line & 0x80; // spares most lines the comparisons
    if (marked && (g_str_has_prefix(line, "\xff\xfe") || g_str_has_prefix(line, "\xfe\xff"))) {
        return ss_fail(error, "the file is UTF-16; save it as UTF-8");
    }
    if (strlen(line) != splitter->pending->len) {
        return ss_fail(error, "a NUL byte: the file is binary or UTF-16; save it as UTF-8 text");
    }
    // Files joined with cat have a mark at each joint.
    line += marked && g_str_has_prefix(line, "\xef\xbb\xbf") ? 3 : 0;
    if (!splitter->handler(splitter->context, line, splitter->number, error)) {
        return false;
    }
    splitter->number++;
    g_string_truncate(splitter->pending, 0);
    return true;
}

// Lines end with LF, CRLF or CR.
static bool split_lines(line_splitter *splitter, const char *at, const char *end, GError **error) {
    while (at < end) {
        at += splitter->after_return && *at == '\n';
        const char *stop = at;
        while (stop < end && *stop != '\n' && *stop != '\r') {
            stop++;
        }
        g_string_append_len(splitter->pending, at, stop - at);
        if (splitter->pending->len > SS_LINE_LIMIT) {
            return ss_fail(error, "the line is longer than %d MiB", SS_LINE_LIMIT >> 20);
        }
        splitter->after_return = stop < end && *stop == '\r';
        if (stop == end) {
            break;
        }
        if (!end_line(splitter, error)) {
            return false;
        }
        at = stop + 1;
    }
    return true;
}

bool ss_read_lines(const char *path, ss_line_handler *handler, void *context, ss_digest *digest,
                   GError **error) {
    g_autoptr(ss_input) input = ss_input_open(path, digest, error);
    if (!input) {
        return false;
    }
    line_splitter splitter = {handler, context, g_string_new(NULL), .number = 1};
    const void *bytes;
    size_t size;
    bool ok;
    do {
        ok = ss_input_read(input, &bytes, &size, error) &&
             split_lines(&splitter, bytes, (const char *)bytes + size, error);
    } while (ok && size);
    ok = ok && (!splitter.pending->len || end_line(&splitter, error));
    if (!ok) {
        g_prefix_error(error, "%s:%" G_GUINT64_FORMAT ": ", path, splitter.number);
    }
    g_string_free(splitter.pending, TRUE);
    return ok;
}
