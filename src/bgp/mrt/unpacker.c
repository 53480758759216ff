#include "unpacker.h"

#include <sys/stat.h>

enum { BYTES_AHEAD = 16 << 20 };

struct unpacker {
    const char *path;
    ss_digest *digest;
    ss_input *input;
    GThread *thread;
    GBytes *lent; // to the reader

    GMutex lock; // guards the rest
    GCond changed;
    GQueue pieces;
    size_t bytes_waiting;
    bool finished, abandoned;
    GError *failure;
};

static bool read_directly(unpacker *file, const void **bytes, size_t *size, GError **error) {
    if (!file->input) {
        file->input = ss_input_open(file->path, file->digest, error);
    }
    return file->input && ss_input_read(file->input, bytes, size, error);
}

static bool hand_over(unpacker *file, GBytes *piece) {
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&file->lock);
    g_queue_push_tail(&file->pieces, piece);
    file->bytes_waiting += g_bytes_get_size(piece);
    g_cond_signal(&file->changed);
    while (file->bytes_waiting >= BYTES_AHEAD && !file->abandoned) {
        g_cond_wait(&file->changed, &file->lock);
    }
    return !file->abandoned;
}

static void *unpack(void *context) {
    unpacker *file = context;
    GError *failure = NULL;
    const void *bytes;
    size_t size;
    while (read_directly(file, &bytes, &size, &failure) && size &&
           hand_over(file, g_bytes_new(bytes, size))) {
    }
    g_mutex_lock(&file->lock);
    file->failure = failure;
    file->finished = true;
    g_cond_signal(&file->changed);
    g_mutex_unlock(&file->lock);
    return NULL;
}

// The content decides how a file is unpacked; its name only says whether a thread is worthwhile.
static bool is_named_compressed(const char *path) {
    return g_regex_match_simple("\\.(gz|bz2|xz|zst)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

unpacker *ss_unpacker_new(const char *path, ss_digest *digest) {
    unpacker *file = g_new0(unpacker, 1);
    file->path = path;
    file->digest = digest;
    g_mutex_init(&file->lock);
    g_cond_init(&file->changed);
    // A thread that waits on a pipe could not be stopped.
    struct stat status;
    if (!is_named_compressed(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return file;
    }
    if (status.st_size) {
        file->thread = g_thread_new("unpack", unpack, file);
    } else {
        ss_fail(&file->failure, "the file is empty, which no compressed file is");
        file->finished = true;
    }
    return file;
}

bool ss_unpacker_read(unpacker *file, const void **bytes, size_t *size, GError **error) {
    if (!file->thread && !file->finished) {
        return read_directly(file, bytes, size, error);
    }
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&file->lock);
    while (!file->pieces.length && !file->finished) {
        g_cond_wait(&file->changed, &file->lock);
    }
    g_bytes_unref(file->lent);
    file->lent = g_queue_pop_head(&file->pieces);
    *size = 0;
    *bytes = file->lent ? g_bytes_get_data(file->lent, size) : "";
    file->bytes_waiting -= *size;
    g_cond_signal(&file->changed);
    return file->lent || !file->failure || ss_fail(error, "%s", file->failure->message);
}

void ss_unpacker_free(unpacker *file) {
    if (file->thread) {
        g_mutex_lock(&file->lock);
        file->abandoned = true;
        g_cond_signal(&file->changed);
        g_mutex_unlock(&file->lock);
        g_thread_join(file->thread);
    }
    g_queue_clear_full(&file->pieces, (GDestroyNotify)g_bytes_unref);
    g_bytes_unref(file->lent);
    g_clear_pointer(&file->input, ss_input_free);
    g_clear_error(&file->failure);
    g_cond_clear(&file->changed);
    g_mutex_clear(&file->lock);
    g_free(file);
}
