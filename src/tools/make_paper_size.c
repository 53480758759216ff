// Writes a made-up scan of the scanning paper's size into the current folder, for benchmarks:
// places.mmdb for all of IPv4, universe.txt with 17.5 million addresses, and results.csv, in which
// about a million of them answer on some of the ports 1 to 20.
#include "smartscan/base/address.h"
#include "smartscan/base/random.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

enum { DEPTH = 19, NETWORKS = 1 << DEPTH, NODES = NETWORKS - 1, SAMPLED = 39, PORTS = 20 };
enum { PLACES = 180000, SYSTEMS = 60000, CITIES = 3000, WORDS = 1000, HOST_KINDS = 6 };
enum { PLACE, SYSTEM, CITY, WORD, DENSITY, ACTIVE, KIND, PROFILE, OPEN }; // purposes of draws
enum {
    MMDB_TEXT = 2,
    MMDB_UINT16 = 5,
    MMDB_UINT32 = 6,
    MMDB_MAP = 7,
    MMDB_UINT64 = 9,
    MMDB_ARRAY = 11
};

typedef struct {
    uint32_t system, city, words[2];
} place;

static double draw(uint64_t purpose, uint64_t item) {
    return ss_uniform(ss_mix(purpose + 1), item);
}

// Low numbers are the common ones, more so at a higher power.
static uint32_t skewed(uint64_t purpose, uint64_t item, uint32_t count, double power) {
    return (uint32_t)(count * pow(draw(purpose, item), power));
}

static place place_numbered(uint32_t number) {
    uint32_t system = skewed(SYSTEM, number, SYSTEMS, 3);
    return (place){system,
                   skewed(CITY, number, CITIES, 3),
                   {skewed(WORD, 2 * system, WORDS, 3), skewed(WORD, 2 * system + 1, WORDS, 3)}};
}

static uint32_t place_of(uint32_t network) {
    return skewed(PLACE, network, PLACES, 1.5);
}

// Every size here is under 29, and so fits in the control byte.
static void put_control(GString *out, unsigned type, size_t size) {
    g_string_append_c(out, (char)((type > MMDB_MAP ? 0 : type << 5) | size));
    if (type > MMDB_MAP) {
        g_string_append_c(out, (char)(type - MMDB_MAP));
    }
}

static void put_bytes(GString *out, uint32_t value, unsigned size) {
    while (size--) {
        g_string_append_c(out, (char)(value >> 8 * size));
    }
}

static void put_text(GString *out, const char *text) {
    put_control(out, MMDB_TEXT, strlen(text));
    g_string_append(out, text);
}

static void put_field(GString *out, const char *key, const char *prefix, uint32_t number) {
    g_autofree char *text = g_strdup_printf("%s%u", prefix, number);
    put_text(out, key);
    put_text(out, text);
}

static void put_number(GString *out, const char *key, unsigned type, uint32_t value) {
    unsigned size = type == MMDB_UINT16 ? 2 : 4;
    put_text(out, key);
    put_control(out, type, size);
    put_bytes(out, value, size);
}

static void put_place(GString *out, place where) {
    g_autofree char *first_word = g_strdup_printf("w%u w", where.words[0]);
    put_control(out, MMDB_MAP, 6);
    put_field(out, "continent", "", where.city % 6);
    put_field(out, "country", "", where.city % 120);
    put_field(out, "region", "", where.city % 600);
    put_field(out, "city", "", where.city);
    put_field(out, "asn", "", where.system);
    put_field(out, "as_name", first_word, where.words[1]);
}

static void put_metadata(GString *out) {
    g_string_append(out, "\xab\xcd\xefMaxMind.com");
    put_control(out, MMDB_MAP, 9);
    put_number(out, "node_count", MMDB_UINT32, NODES);
    put_number(out, "record_size", MMDB_UINT16, 32);
    put_number(out, "ip_version", MMDB_UINT16, 4);
    put_number(out, "binary_format_major_version", MMDB_UINT16, 2);
    put_number(out, "binary_format_minor_version", MMDB_UINT16, 0);
    put_number(out, "build_epoch", MMDB_UINT64, 1);
    put_field(out, "database_type", "made-up-", 1);
    put_text(out, "languages");
    put_control(out, MMDB_ARRAY, 0);
    put_text(out, "description");
    put_control(out, MMDB_MAP, 0);
}

// The search tree is complete, with a leaf for each /19.
static void make_database(GString *out) {
    enum { SEPARATOR = 16 };
    g_autoptr(GString) records = g_string_new(NULL);
    g_autofree uint32_t *offsets = g_new(uint32_t, PLACES);
    for (uint32_t i = 0; i < PLACES; i++) {
        offsets[i] = (uint32_t)records->len;
        put_place(records, place_numbered(i));
    }
    for (uint32_t child = 1; child <= 2 * NODES; child++) {
        put_bytes(out, child < NODES ? child : NODES + SEPARATOR + offsets[place_of(child - NODES)],
                  4);
    }
    g_string_append_len(out, (char[SEPARATOR]){0}, SEPARATOR);
    g_string_append_len(out, records->str, (gssize)records->len);
    put_metadata(out);
}

// A host's kind depends on its AS, and its ports on its kind.
static void add_host(GString *results, uint32_t address, place where) {
    uint32_t kind = (where.words[0] + skewed(KIND, address, HOST_KINDS, 4)) % HOST_KINDS;
    char text[SS_ADDRESS_TEXT];
    ss_address_format(text, address);
    for (uint32_t port = 0; port < PORTS; port++) {
        double share =
            port % HOST_KINDS == kind ? 0.5 + draw(PROFILE, port) / 2 : 0.3 / (1 + port * port);
        if (draw(OPEN, (uint64_t)address * PORTS + port) < share) {
            g_string_append_printf(results, "%s,%u\n", text, port + 1);
        }
    }
}

static void make_scan(GString *universe, GString *results) {
    g_string_append(results, "saddr,sport\n");
    for (uint32_t network = NETWORKS / 256; network < NETWORKS / 8 * 7; network++) {
        uint32_t first = network << (32 - DEPTH);
        if (first >> 24 == 10 || first >> 24 == 127) {
            continue;
        }
        char ends[2][SS_ADDRESS_TEXT];
        ss_address_format(ends[0], first);
        ss_address_format(ends[1], first + SAMPLED - 1);
        g_string_append_printf(universe, "%s-%s\n", ends[0], ends[1]);
        place where = place_numbered(place_of(network));
        double density = 0.7 * pow(draw(DENSITY, where.system), 2) *
                         draw(DENSITY, SYSTEMS + where.city) *
                         draw(DENSITY, SYSTEMS + CITIES + where.words[1]);
        for (uint32_t address = first; address < first + SAMPLED; address++) {
            if (draw(ACTIVE, address) < density) {
                add_host(results, address, where);
            }
        }
    }
}

static bool save(const char *name, const GString *content, GError **error) {
    return g_file_set_contents(name, content->str, (gssize)content->len, error);
}

int main(void) {
    g_autoptr(GString) database = g_string_new(NULL);
    g_autoptr(GString) universe = g_string_new(NULL);
    g_autoptr(GString) results = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    make_database(database);
    make_scan(universe, results);
    if (!save("places.mmdb", database, &error) || !save("universe.txt", universe, &error) ||
        !save("results.csv", results, &error)) {
        fprintf(stderr, "make-paper-size: %s\n", error->message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
