#include "fuzz.h"

#include <fcntl.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

void fuzz_seed_of_kind(unsigned kind, const void *data, size_t size) {
    g_autoptr(GByteArray) seed = g_byte_array_new();
    g_byte_array_append(seed, &(uint8_t){(uint8_t)kind}, 1);
    g_byte_array_append(seed, data, (guint)size);
    fuzz_seed(seed->data, seed->len);
}

void fuzz_seed_texts(unsigned kind, const char *const *texts) {
    for (; *texts; texts++) {
        fuzz_seed_of_kind(kind, *texts, strlen(*texts));
    }
}

GPtrArray *fuzz_split(const uint8_t *data, size_t size, unsigned count) {
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (const uint8_t *end = data + size; parts->len < count;) {
        const uint8_t *stop = memchr(data, '\f', (size_t)(end - data));
        g_ptr_array_add(parts, g_bytes_new(data, (size_t)((stop ? stop : end) - data)));
        data = stop ? stop + 1 : end;
    }
    return parts;
}

// Not g_file_set_contents, which waits for the disk.
char *fuzz_file(const char *name, const void *data, size_t size) {
    const char *path = scratch_path(name);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    g_assert_true(!size || write(file, data, size) == (ssize_t)size);
    g_assert_true(ftruncate(file, (off_t)size) == 0 && close(file) == 0);
    return (char *)path;
}

char *fuzz_file_of(const char *name, GBytes *bytes) {
    return fuzz_file(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

GArray *fuzz_sources(void) {
    static GArray *sources;
    sources = sources ? sources : g_array_new(FALSE, TRUE, sizeof(ss_source));
    return g_array_set_size(sources, 0);
}

ss_output_file *fuzz_output(void) {
    static GPtrArray *files;
    if (!files) {
        files = ss_output_files_new();
        g_assert_nonnull(ss_output_file_open("/dev/null", NULL, files, NULL));
    }
    return files->pdata[0];
}

void fuzz_check_outcome(bool ok, GError **error) {
    g_assert_true(ok == !*error);
    g_assert_true(ok || *(*error)->message);
    g_clear_error(error);
}

// These stand in for the C library's resolver, which no parser may call.
#define FORBID(function, ...)                                                                      \
    function(__VA_ARGS__) {                                                                        \
        g_error("a parser called %s", __func__);                                                   \
    }
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
FORBID(int getaddrinfo, const char *name, const char *service, const struct addrinfo *hints,
       struct addrinfo **found)
FORBID(int getnameinfo, const struct sockaddr *address, socklen_t size, char *host,
       socklen_t host_size, char *service, socklen_t service_size, int flags)
FORBID(struct hostent *gethostbyname, const char *name)
FORBID(struct hostent *gethostbyname2, const char *name, int family)
// NOLINTEND(misc-unused-parameters)
