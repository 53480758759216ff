#include "smartscan/base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_file(void *entry) {
    ss_output_file *file = entry;
    if (file->stream != stdout) {
        fclose(file->stream);
    }
    if (file->created && !file->started) {
        unlink(file->name);
    }
    g_free(file);
}

GPtrArray *ss_output_files_new(void) {
    return g_ptr_array_new_with_free_func(close_file);
}

static bool same_regular_file(const struct stat *a, const struct stat *b) {
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool check_unshared(const ss_output_file *file, const GArray *sources,
                           const GPtrArray *others, GError **error) {
    struct stat own;
    struct stat other;
    if (fstat(fileno(file->stream), &own) != 0) {
        return ss_fail_errno(error, "cannot write %s", file->name);
    }
    for (guint i = 0; sources && i < sources->len; i++) {
        const ss_source *source = &g_array_index(sources, ss_source, i);
        int status = g_str_equal(source->path, "-") ? fstat(STDIN_FILENO, &other)
                                                    : stat(source->path, &other);
        if (status == 0 && same_regular_file(&own, &other)) {
            return ss_fail(error, "%s is also an input (%s); write to another file", file->name,
                           source->role);
        }
    }
    for (guint i = 0; i < others->len; i++) {
        FILE *stream = ((const ss_output_file *)others->pdata[i])->stream;
        if (stream != file->stream && fstat(fileno(stream), &other) == 0 &&
            same_regular_file(&own, &other)) {
            return ss_fail(error, "%s is named for two outputs; give each its own file",
                           file->name);
        }
    }
    return true;
}

ss_output_file *ss_output_file_open(const char *path, const GArray *sources, GPtrArray *others,
                                    GError **error) {
    ss_output_file opened = {.name = "standard output", .stream = stdout};
    if (!g_str_equal(path, "-")) {
        opened.name = g_intern_string(path);
        opened.created = !g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
        int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        opened.stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
        if (!opened.stream) {
            ss_fail_errno(error, "cannot write %s", path);
            return NULL;
        }
    }
    ss_output_file *file = g_memdup2(&opened, sizeof opened);
    g_ptr_array_add(others, file);
    return check_unshared(file, sources, others, error) ? file : NULL;
}

ss_output_file *ss_output_file_scratch(const char *path, GPtrArray *others, GError **error) {
    ss_output_file opened = {.name = path ? g_intern_string(path) : "a temporary file",
                             .stream = path ? fopen(path, "a+e") : tmpfile()};
    if (!opened.stream) {
        ss_fail_errno(error, "cannot write %s", opened.name);
        return NULL;
    }
    g_ptr_array_add(others, g_memdup2(&opened, sizeof opened));
    return others->pdata[others->len - 1];
}

static bool is_own_regular_file(const ss_output_file *file, struct stat *status) {
    return file->stream != stdout && fstat(fileno(file->stream), status) == 0 &&
           S_ISREG(status->st_mode);
}

bool ss_output_file_is_regular(const ss_output_file *file) {
    struct stat status;
    return is_own_regular_file(file, &status);
}

bool ss_output_file_start(ss_output_file *file, uint64_t size, GError **error) {
    struct stat status;
    file->started = true;
    if (!is_own_regular_file(file, &status)) {
        return true;
    }
    if ((uint64_t)status.st_size < size) {
        return ss_fail(
            error,
            "%s has lost rows since the scan wrote them; restore it, or remove the state folder",
            file->name);
    }
    return (ftruncate(fileno(file->stream), (off_t)size) == 0 &&
            fseeko(file->stream, 0, SEEK_END) == 0) ||
           ss_fail_errno(error, "cannot write %s", file->name);
}

void ss_output_file_write(ss_output_file *file, const char *bytes, size_t size) {
    if (!file->failure && fwrite_unlocked(bytes, 1, size, file->stream) != size) {
        file->failure = errno;
    }
}

bool ss_output_file_flush(ss_output_file *file, GError **error) {
    if (!file->failure && fflush(file->stream) != 0) {
        file->failure = errno;
    }
    errno = file->failure;
    return !file->failure || ss_fail_errno(error, "cannot write %s", file->name);
}

bool ss_output_file_sync(ss_output_file *file, uint64_t *size, GError **error) {
    struct stat status;
    *size = 0;
    if (!ss_output_file_flush(file, error)) {
        return false;
    }
    if (!is_own_regular_file(file, &status)) {
        return true;
    }
    *size = (uint64_t)status.st_size;
    return fdatasync(fileno(file->stream)) == 0 ||
           ss_fail_errno(error, "cannot write %s", file->name);
}
