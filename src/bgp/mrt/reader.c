// Cuts files into records.
#include "records.h"
#include "unpacker.h"

#include <unistd.h>

enum { HEADER_SIZE = 12, RECORD_LIMIT = 16 << 20, MOST_UNPACKERS = 16 };

typedef struct {
    record_decoder *decoder;
    GByteArray *partial; // the start of a record that goes on in the next piece
    uint64_t offset;     // of the next record
    uint64_t skipped, first_skipped_offset;
    const char *first_damage;
} record_splitter;

// RFC 6396 also has records of other protocols. Any other type means that the framing is lost, and
// so does NULL, type 0, which nothing writes and a run of zeros would pass for.
static bool is_record_type(uint32_t type) {
    enum { ISIS = 32, ISIS_ET, OSPF3 = 48, OSPF3_ET };
    return (type && type <= TABLE_DUMP_V2) || type == BGP4MP || type == BGP4MP_ET || type == ISIS ||
           type == ISIS_ET || type == OSPF3 || type == OSPF3_ET;
}

// Decodes the whole records at the start of `bytes`. `*missing` is how many bytes the next one
// lacks, as far as is known.
static bool decode_records(record_splitter *splitter, cursor *bytes, size_t *missing,
                           GError **error) {
    record_decoder *decoder = splitter->decoder;
    while (bytes_left(bytes) >= HEADER_SIZE) {
        cursor rest = *bytes;
        mrt_record record = {.time = take_number(&rest, 4)};
        record.type = take_number(&rest, 2);
        record.subtype = take_number(&rest, 2);
        uint32_t size = take_number(&rest, 4);
        if (!is_record_type(record.type)) {
            return ss_fail(error, "%s (record type %u)",
                           splitter->offset ? "the data is damaged" : "this is not an MRT file",
                           record.type);
        }
        if (size > RECORD_LIMIT) {
            return ss_fail(error, "a record claims more than %d MiB", RECORD_LIMIT >> 20);
        }
        if (size > bytes_left(&rest)) {
            *missing = size - bytes_left(&rest);
            return true;
        }
        record.body = take_bytes(&rest, size);
        ss_record_decode(decoder, &record);
        if (decoder->stopped) {
            return false;
        }
        if (decoder->damage && !splitter->skipped++) {
            splitter->first_damage = decoder->damage;
            splitter->first_skipped_offset = splitter->offset;
        }
        splitter->offset += HEADER_SIZE + size;
        *bytes = rest;
    }
    *missing = HEADER_SIZE - bytes_left(bytes);
    return true;
}

// Copies only the records that straddle pieces.
static bool split_piece(record_splitter *splitter, cursor piece, GError **error) {
    GByteArray *partial = splitter->partial;
    size_t missing = 0;
    while (partial->len) {
        cursor held = {partial->data, partial->data + partial->len, false};
        if (!decode_records(splitter, &held, &missing, error)) {
            return false;
        }
        if (!bytes_left(&held)) {
            g_byte_array_set_size(partial, 0);
        } else if (bytes_left(&piece)) {
            cursor more = take_bytes(&piece, MIN(missing, bytes_left(&piece)));
            g_byte_array_append(partial, more.at, (guint)bytes_left(&more));
        } else {
            return true;
        }
    }
    if (!decode_records(splitter, &piece, &missing, error)) {
        return false;
    }
    g_byte_array_append(partial, piece.at, (guint)bytes_left(&piece));
    return true;
}

static bool split_file(record_splitter *splitter, unpacker *file, GError **error) {
    const void *bytes;
    size_t size;
    do {
        if (!ss_unpacker_read(file, &bytes, &size, error) ||
            !split_piece(splitter, (cursor){bytes, (const uint8_t *)bytes + size, false}, error)) {
            return false;
        }
    } while (size);
    return !splitter->partial->len || ss_fail(error, "the file is cut inside a record");
}

// Returns what is wrong with the file, or NULL.
static char *read_file(const char *path, unpacker *file, record_decoder *decoder) {
    g_autoptr(GByteArray) partial = g_byte_array_new();
    g_autoptr(GError) failure = NULL;
    record_splitter splitter = {.decoder = decoder, .partial = partial};
    bool is_whole = split_file(&splitter, file, &failure);
    if (decoder->stopped || (is_whole && !splitter.skipped)) {
        return NULL;
    }
    GString *message = g_string_new(path);
    if (splitter.skipped) {
        g_string_append_printf(
            message,
            ": offset %" G_GUINT64_FORMAT ": %s (damaged records skipped: %" G_GUINT64_FORMAT ")",
            splitter.first_skipped_offset, splitter.first_damage, splitter.skipped);
    }
    if (!is_whole) {
        g_string_append_printf(message, "%s offset %" G_GUINT64_FORMAT ": %s",
                               splitter.skipped ? ";" : ":", splitter.offset, failure->message);
    }
    return g_string_free(message, FALSE);
}

bool ss_mrt_read(char **paths, const ss_mrt_options *options, ss_mrt_visitor *visit, void *context,
                 GError **error) {
    for (char **path = paths; *path; path++) {
        if (!g_str_equal(*path, "-") && access(*path, R_OK) != 0) {
            return ss_fail_errno(error, "cannot open %s", *path);
        }
    }
    g_autoptr(record_decoder) decoder =
        ss_record_decoder_new(visit, context, options->with_sent, error);
    // One more than the cores, so that none idles while a file is being finished.
    size_t ahead = MIN(g_get_num_processors() + 1, MOST_UNPACKERS);
    GQueue files = G_QUEUE_INIT;
    size_t started = 0;
    bool ok = true;
    for (size_t i = 0; ok && paths[i]; i++) {
        for (; paths[started] && started < i + ahead; started++) {
            ss_digest *digest = options->digests ? &options->digests[started] : NULL;
            g_queue_push_tail(&files, ss_unpacker_new(paths[started], digest));
        }
        unpacker *file = g_queue_pop_head(&files);
        g_autofree char *damage = read_file(paths[i], file, decoder);
        ss_unpacker_free(file);
        if (damage && options->on_damage) {
            options->on_damage(options->damage_context, damage);
        } else {
            ok = damage ? ss_fail(error, "%s", damage) : !decoder->stopped;
        }
    }
    g_queue_clear_full(&files, (GDestroyNotify)ss_unpacker_free);
    return ok;
}
