#include "digest_stream.h"

enum { DIGEST_BYTES = 32 };

ss_digest digest_finish(crypto_generichash_state *state) {
    unsigned char bytes[DIGEST_BYTES];
    ss_digest digest;
    crypto_generichash_final(state, bytes, sizeof bytes);
    sodium_bin2hex(digest.hex, sizeof digest.hex, bytes, sizeof bytes);
    return digest;
}

void digest_start(crypto_generichash_state *state) {
    // This selects the vector code; hashing works without it too.
    G_GNUC_UNUSED int status = sodium_init();
    crypto_generichash_init(state, NULL, 0, DIGEST_BYTES);
}

ss_digest ss_digest_of(const void *bytes, size_t size) {
    crypto_generichash_state state;
    digest_start(&state);
    crypto_generichash_update(&state, bytes, size);
    return digest_finish(&state);
}

ss_digest *ss_sources_add(GArray *sources, const char *role, const char *path) {
    ss_source source = {.role = role, .path = g_intern_string(path)};
    g_array_append_val(sources, source);
    return &g_array_index(sources, ss_source, sources->len - 1).digest;
}
