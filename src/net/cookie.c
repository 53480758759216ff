#include "cookie.h"

#include "bytes.h"

// Each port tried costs a hash, and makes a chance match likelier.
enum { MOST_PORTS_TRIED = 64 };

void ss_cookie_jar_draw_key(ss_cookie_jar *jar) {
    if (sodium_init() < 0) {
        g_error("libsodium cannot start");
    }
    crypto_shorthash_keygen(jar->key);
}

ss_cookie ss_cookie_of(const ss_cookie_jar *jar, ss_probe probe, unsigned copy) {
    uint8_t pair[6];
    ss_put32(pair, probe.address);
    ss_put16(pair + 4, probe.port);
    uint8_t hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, pair, sizeof pair, jar->key);
    uint32_t offset = (ss_get32(hash + 4) / 2 + copy) % jar->port_count; // halved: must not wrap
    return (ss_cookie){ss_get32(hash), (uint16_t)(jar->first_port + offset)};
}

bool ss_cookie_matches(const ss_cookie_jar *jar, ss_probe probe, ss_echo echo) {
    ss_cookie first = ss_cookie_of(jar, probe, 0);
    uint32_t copy = (jar->port_count + echo.source_port - first.source_port) % jar->port_count;
    return (uint32_t)(echo.source_port - jar->first_port) < jar->port_count && copy < jar->copies &&
           echo.sequence - first.sequence <= echo.slack;
}

bool ss_cookie_trace(const ss_cookie_jar *jar, ss_probe *probe, ss_echo echo) {
    const ss_space *space = jar->lenient_space;
    if ((!space || space->port_indexes[probe->port] != SS_NONE) &&
        ss_cookie_matches(jar, *probe, echo)) {
        return true;
    }
    if (!space || space->port_count > MOST_PORTS_TRIED) {
        return false;
    }
    unsigned matches = 0;
    for (uint32_t i = 0; i < space->port_count; i++) {
        if (ss_cookie_matches(jar, (ss_probe){probe->address, space->ports[i]}, echo)) {
            probe->port = space->ports[i];
            matches++;
        }
    }
    return matches == 1;
}
