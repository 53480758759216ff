// The file is a run of checkpoints: packed size and unpacked size (32 bits each), then a zlib
// stream, whose checksum shows a torn write. Inside are entries; numbers are little-endian.
//
//   'S' /24's first address (32), port (16), mask (256)   these pairs are settled
//   'R' address (32), port (16)                           this pair answered
//   'N' JSON to the end                                   the note; always last
#include "journal_private.h"
#include "smartscan/base/input.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    HEADER = 8,
    PAIR_ENTRY = 7,
    SETTLED_ENTRY = PAIR_ENTRY + sizeof(ss_mask),
    CHECKPOINT_LIMIT = 1 << 30
};

static void put(uint8_t *out, uint64_t value, size_t size) {
    value = GUINT64_TO_LE(value);
    memcpy(out, &value, size);
}

static uint64_t get(const uint8_t *in, size_t size) {
    uint64_t value = 0;
    memcpy(&value, in, size);
    return GUINT64_FROM_LE(value);
}

static uint8_t *add_entry(ss_journal *journal, char kind, uint32_t address, uint16_t port,
                          guint size) {
    guint start = journal->pending->len;
    uint8_t *entry = g_byte_array_set_size(journal->pending, start + size)->data + start;
    entry[0] = (uint8_t)kind;
    put(entry + 1, address, 4);
    put(entry + 5, port, 2);
    return entry;
}

void journal_add_settled(ss_journal *journal, const ss_pick *pick) {
    const ss_space *space = journal->space;
    uint8_t *entry = add_entry(journal, 'S', space->prefixes[pick->block] << 8,
                               space->ports[pick->port], SETTLED_ENTRY);
    for (size_t i = 0; i < SS_MASK_WORDS; i++) {
        put(entry + PAIR_ENTRY + 8 * i, pick->mask.words[i], 8);
    }
}

// A reply shows that the path worked until now, and so vouches for the checkpoints before it.
void journal_add_responder(ss_journal *journal, uint32_t address, uint16_t port) {
    add_entry(journal, 'R', address, port, PAIR_ENTRY);
    journal->trusted_size = journal->size;
}

static bool read_entry(ss_journal *journal, const uint8_t *entry) {
    uint32_t address = (uint32_t)get(entry + 1, 4);
    ss_mask mask = ss_mask_of(address & 255);
    for (size_t i = 0; *entry == 'S' && i < SS_MASK_WORDS; i++) {
        mask.words[i] = get(entry + PAIR_ENTRY + 8 * i, 8);
    }
    uint32_t block =
        ss_space_block(journal->space, (address & ~255U) | (ss_mask_next(&mask, 0) & 255));
    uint32_t port = journal->space->port_indexes[get(entry + 5, 2)];
    if (block == SS_NONE || port == SS_NONE ||
        ss_mask_any(ss_mask_minus(mask, ss_space_targets(journal->space, block)))) {
        return false;
    }
    ss_pairset_add(*entry == 'S' ? journal->settled : journal->responders, block, port, mask);
    return true;
}

static bool read_entries(ss_journal *journal, const uint8_t *at, const uint8_t *end) {
    while (at < end && *at != 'N') {
        ptrdiff_t size = *at == 'S' ? SETTLED_ENTRY : PAIR_ENTRY;
        if ((*at != 'S' && *at != 'R') || end - at < size || !read_entry(journal, at)) {
            return false;
        }
        at += size;
    }
    json_object_put(journal->note);
    journal->note =
        at < end ? ss_json_parse((const char *)at + 1, (size_t)(end - at - 1), NULL) : NULL;
    return journal->note;
}

static bool read_checkpoints(ss_journal *journal, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(journal->descriptor, FALSE, error);
    if (!file) {
        return false;
    }
    const uint8_t *bytes = (const uint8_t *)g_mapped_file_get_contents(file);
    for (size_t left = g_mapped_file_get_length(file); left >= HEADER;) {
        const uint8_t *header = bytes + journal->size;
        size_t packed = get(header, 4);
        uLongf size = get(header + 4, 4);
        if (packed > left - HEADER || !size || size > CHECKPOINT_LIMIT ||
            ss_is_bomb(packed, size)) {
            break;
        }
        g_autofree uint8_t *entries = g_malloc(size);
        if (uncompress(entries, &size, header + HEADER, packed) != Z_OK) {
            break;
        }
        if (!read_entries(journal, entries, entries + size)) {
            return ss_fail(error,
                           "%s is not this scan's journal; remove the state folder to start again",
                           journal->path);
        }
        journal->size += (off_t)(HEADER + packed);
        left -= HEADER + packed;
    }
    journal->trusted_size = journal->size;
    return true;
}

static bool cut_to(ss_journal *journal, off_t size, GError **error) {
    journal->size = size;
    return (ftruncate(journal->descriptor, size) == 0 && fdatasync(journal->descriptor) == 0) ||
           ss_fail_errno(error, "cannot write %s", journal->path);
}

ss_journal *ss_journal_open(const char *path, const ss_space *space, GError **error) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        ss_fail_errno(error, "cannot write %s", path);
        return NULL;
    }
    ss_journal *journal = g_new(ss_journal, 1);
    *journal = (ss_journal){g_strdup(path),
                            descriptor,
                            space,
                            ss_pairset_new(space),
                            ss_pairset_new(space),
                            .pending = g_byte_array_new()};
    if (!read_checkpoints(journal, error) || !cut_to(journal, journal->size, error)) {
        g_clear_pointer(&journal, ss_journal_free);
    }
    return journal;
}

void ss_journal_free(ss_journal *journal) {
    close(journal->descriptor);
    g_free(journal->path);
    ss_pairset_free(journal->settled);
    ss_pairset_free(journal->responders);
    json_object_put(journal->note);
    g_byte_array_unref(journal->pending);
    g_free(journal);
}

json_object *ss_journal_last_note(const ss_journal *journal) {
    return journal->note;
}

const ss_pairset *ss_journal_responders(const ss_journal *journal) {
    return journal->responders;
}

bool ss_journal_checkpoint(ss_journal *journal, json_object *note, GError **error) {
    GByteArray *entries = journal->pending;
    guint without_note = entries->len;
    const char *text = json_object_to_json_string_ext(note, JSON_C_TO_STRING_PLAIN);
    g_byte_array_append(entries, (const uint8_t *)"N", 1);
    g_byte_array_append(entries, (const uint8_t *)text, (guint)strlen(text));
    uLongf packed = compressBound(entries->len);
    g_autofree uint8_t *record = g_malloc(HEADER + packed);
    bool ok =
        compress2(record + HEADER, &packed, entries->data, entries->len, Z_BEST_SPEED) == Z_OK;
    put(record, packed, 4);
    put(record + 4, entries->len, 4);
    for (size_t done = 0; ok && done < HEADER + packed;) {
        ssize_t count = pwrite(journal->descriptor, record + done, HEADER + packed - done,
                               journal->size + (off_t)done);
        ok = count > 0;
        done += ok ? (size_t)count : 0;
    }
    ok = (ok && fdatasync(journal->descriptor) == 0) ||
         ss_fail_errno(error, "cannot write %s", journal->path);
    journal->size += ok ? (off_t)(HEADER + packed) : 0;
    g_byte_array_set_size(entries, ok ? 0 : without_note);
    return ok;
}

bool ss_journal_distrust(ss_journal *journal, GError **error) {
    return cut_to(journal, journal->trusted_size, error);
}
