// MRT files, and what is made of their events: lines, the routed space and the graph.
#include "../bgp/mrt_cases.h"
#include "bgp/mrt/records.h"
#include "fuzz.h"
#include "smartscan/bgp/routed.h"
#include "smartscan/bgp/routes.h"

static bool check_event(void *routes, const ss_mrt_event *event, GError **error G_GNUC_UNUSED) {
    char text[SS_BGP_PREFIX_TEXT];
    ss_bgp_prefix parsed;
    ss_bgp_prefix_format(text, &event->prefix);
    g_assert_true(ss_bgp_prefix_parse(text, &parsed) && parsed.address == event->prefix.address);
    for (uint32_t i = 0; event->path && i < event->path->count; i++) {
        const ss_path_segment *segment = &event->path->segments[i];
        g_assert_true(segment->kind >= SS_AS_SET && segment->kind <= SS_CONFED_SET);
        g_assert_true(segment->count >= 1 && segment->count <= UINT8_MAX);
    }
    if (routes) {
        ss_routes_apply(routes, event);
    }
    return true;
}

// Each body is a heap block of its own, so that the sanitizer sees any read past it.
static void decode_records_apart(cursor rest) {
    static record_decoder *decoder;
    if (!decoder) {
        decoder = ss_record_decoder_new(check_event, NULL, true, NULL);
    }
    g_array_set_size(decoder->peers, 0);
    while (bytes_left(&rest)) {
        mrt_record record = {.time = take_number(&rest, 4)};
        record.type = take_number(&rest, 2);
        record.subtype = take_number(&rest, 2);
        size_t size = take_number(&rest, 4);
        cursor body = take_bytes(&rest, MIN(size, bytes_left(&rest)));
        g_autofree uint8_t *copy = g_memdup2(body.at, bytes_left(&body));
        if (copy) {
            record.body = (cursor){copy, copy + bytes_left(&body), false};
            ss_record_decode(decoder, &record);
        }
    }
}

static void ignore_damage(void *context G_GNUC_UNUSED, const char *message) {
    g_assert_nonnull(strstr(message, "offset "));
}

static void read_as_file(char **paths) {
    const ss_mrt_options options = {.on_damage = ignore_damage, .with_sent = true};
    GError *error = NULL;
    g_autoptr(ss_routes) routes = ss_routes_new();
    fuzz_check_outcome(ss_mrt_read(paths, &(ss_mrt_options){0}, check_event, routes, &error),
                       &error);
    ss_graph_free(ss_routes_graph(routes));

    for (int is_ipv6 = 0; is_ipv6 < 2; is_ipv6++) {
        g_autoptr(GArray) routed = ss_routed_load(paths, is_ipv6, &options, fuzz_sources(), &error);
        fuzz_check_outcome(routed && ss_routed_write(routed, fuzz_output(), &error), &error);
    }
    g_assert_true(ss_mrt_dump(paths, &options, fuzz_output(), NULL));
}

void fuzz_one(const uint8_t *data, size_t size) {
    decode_records_apart((cursor){data, data + size, false});
    if (fuzz_sometimes(data, size, 64)) {
        read_as_file((char *[]){fuzz_file("records", data, size), NULL});
    }
}

void fuzz_make_seeds(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GByteArray) bytes = bytes_of(CASES[i].records);
        fuzz_seed(bytes->data, bytes->len);
    }
    g_autoptr(GByteArray) clipped = clipped_record();
    fuzz_seed(clipped->data, clipped->len);
}
