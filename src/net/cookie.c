#include "cookie.h"

#include "bytes.h"

ss_secret ss_secret_new(void) {
    ss_secret secret;
    if (sodium_init() < 0) {
        g_error("libsodium cannot start");
    }
    crypto_shorthash_keygen(secret.bytes);
    return secret;
}

ss_cookie ss_cookie_of(const ss_secret *secret, ss_probe probe) {
    enum { PORT_COUNT = SS_SOURCE_PORT_LAST - SS_SOURCE_PORT_FIRST + 1 };
    uint8_t pair[6];
    ss_put32(pair, probe.address);
    ss_put16(pair + 4, probe.port);
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, pair, sizeof pair, secret->bytes);
    return (ss_cookie){
        .sequence = ss_get32(hash),
        .source_port = (uint16_t)(SS_SOURCE_PORT_FIRST + ss_get32(hash + 4) % PORT_COUNT),
    };
}
