// Target lists, seed lists and ports. A target input is an allowlist, a blocklist and an address
// list, which are then combined and cut into shards.
#include "fuzz.h"
#include "smartscan/base/ipv6_lists.h"
#include "smartscan/base/ports.h"
#include "smartscan/base/shards.h"
#include "smartscan/base/target_list.h"
#include "smartscan/base/targets.h"

enum { LISTS, LENIENT_LISTS, ARGUMENT, SEED_LIST, PORTS, KIND_COUNT };
enum { ALLOWLIST, BLOCKLIST, ADDRESS_LIST, LIST_COUNT };
enum { SMALL = 1 << 12, SHARDS = 3 };

// Names are only recorded by the parser, and looked up later. Large IPv6 sets are only slow.
static bool is_fit_to_combine(const ss_target_list *list) {
    uint64_t count = ss_ranges6_count(list->ranges6);
    return !list->names->len && (count <= SMALL || count > SS_STAND_IN_LIMIT * (uint64_t)SMALL);
}

static void check_shards(const ss_ranges *ranges) {
    g_autoptr(ss_ranges) joined = ss_ranges_new();
    for (uint32_t shard = 0; shard < SHARDS; shard++) {
        g_autoptr(ss_ranges) own = ss_shard_ranges(ranges, shard, SHARDS);
        g_array_append_vals(joined, own->data, own->len);
    }
    g_assert_true(ss_ranges_count(joined) == ss_ranges_count(ranges));
    ss_ranges_normalize(joined);
    g_assert_cmpstr(ss_ranges_digest(joined).hex, ==, ss_ranges_digest(ranges).hex);
}

static void check_not_blocked(const ss_targets *targets, ss_target_list *blocked) {
    ss_ranges_normalize(blocked->ranges);
    ss_ranges6_normalize(blocked->ranges6);
    g_autoptr(ss_space) space = ss_space_new(targets->ranges, &(uint16_t){80}, 1);
    for (uint64_t rank = 0; rank < space->address_count; rank += 1 + rank / 4) {
        uint32_t address = ss_space_address(space, rank);
        g_assert_false(address < SS_FIRST_STAND_IN
                           ? ss_ranges_has(blocked->ranges, address)
                           : ss_ranges6_has(blocked->ranges6,
                                            ss_stand_in_address(targets->stand_ins, address)));
    }
}

static void read_lists(const uint8_t *data, size_t size, bool skip_errors) {
    static const char *const NAMES[] = {"allowlist", "blocklist", "address-list"};
    g_autoptr(GPtrArray) parts = fuzz_split(data, size, LIST_COUNT);
    g_autoptr(GPtrArray) lists =
        g_ptr_array_new_with_free_func((GDestroyNotify)ss_target_list_free);
    char *paths[LIST_COUNT][2] = {0};
    GError *error = NULL;
    for (unsigned i = 0; i < LIST_COUNT; i++) {
        ss_target_list *list = ss_target_list_new();
        g_ptr_array_add(lists, list);
        list->blocks = i == BLOCKLIST;
        list->skip_errors = skip_errors;
        if (g_bytes_get_size(parts->pdata[i])) {
            *paths[i] = fuzz_file_of(NAMES[i], parts->pdata[i]);
            bool ok = ss_read_lines(*paths[i], ss_target_list_add_line, list, NULL, &error);
            fuzz_check_outcome(ok, &error);
            if (!ok || !is_fit_to_combine(list)) {
                return;
            }
        }
    }
    ss_target_options options = {.allowlists = paths[ALLOWLIST],
                                 .blocklists = paths[BLOCKLIST],
                                 .address_list = *paths[ADDRESS_LIST],
                                 .skip_errors = skip_errors};
    g_autoptr(ss_targets) targets = ss_targets_resolve(&options, fuzz_sources(), &error);
    fuzz_check_outcome(targets, &error);
    if (targets && ss_ranges_count(targets->ranges) <= 1 << 20 && fuzz_sometimes(data, size, 16)) {
        check_not_blocked(targets, lists->pdata[BLOCKLIST]);
        check_shards(targets->ranges);
    }
}

static void read_seeds(char *path) {
    GError *error = NULL;
    g_autoptr(ss_ranges6) prefixes =
        ss_ipv6_ranges_load((char *[]){path, NULL}, "aliased", false, fuzz_sources(), &error);
    fuzz_check_outcome(prefixes, &error);
    g_autoptr(GArray) seeds = ss_ipv6_addresses_load(path, "seeds", fuzz_sources(), &error);
    fuzz_check_outcome(seeds, &error);
    if (seeds) {
        g_autoptr(ss_ranges6) scope = NULL;
        g_autoptr(ss_targets) targets =
            ss_targets_reserve(&(ss_target_options){0}, seeds, 100, &scope, fuzz_sources(), &error);
        fuzz_check_outcome(targets, &error);
    }
}

void fuzz_one(const uint8_t *data, size_t size) {
    unsigned kind = *data++ % KIND_COUNT;
    g_autofree char *text = g_strndup((const char *)data, --size);
    GError *error = NULL;
    if (kind == PORTS) {
        // Each range may take 65,536 steps.
        g_autoptr(GArray) ports = ss_ports_parse(size < 40 ? text : "", &error);
        fuzz_check_outcome(ports, &error);
    } else if (kind == ARGUMENT) {
        g_autoptr(ss_target_list) list = ss_target_list_new();
        list->is_argument = true;
        fuzz_check_outcome(ss_target_list_add_line(list, text, 1, &error), &error);
    } else if (kind == SEED_LIST) {
        read_seeds(fuzz_file("seeds", data, size));
    } else {
        read_lists(data, size, kind == LENIENT_LISTS);
    }
}

void fuzz_make_seeds(void) {
    static const char *const TEXTS[] = {
        "\xef\xbb\xbfIP addresses,comment\n10.0.0.0/20 office # a\r\n10.1.0.1 - 10.1.0.9\n"
        "10.2.0.1 to 10.2.0.5\r10.3.0.1\xe2\x80\x93"
        "10.3.0.2\xc2\xa0\n; remark\n\f10.0.1.0/24 also 10.0.2.7\n",
        "198.18.0.0/16\n2001:db8::/120\f2001:db8::8-2001:db8::f\n198.18.0.2\f"
        "198.18.0.1,198.18.0.2\n2001:db8::9\n20010db8000000000000000000000001\n10.0.0.1\n",
        "\f0.0.0.0/1\n128.0.0.0-223.255.250.0\n",
        "2001:db8::/32\n",
        "host.example\nlocalhost\n10.0.0.0 255.0.0.0\n",
        NULL};
    fuzz_seed_texts(LISTS, TEXTS);
    fuzz_seed_texts(LENIENT_LISTS, TEXTS);
    fuzz_seed_texts(ARGUMENT, (const char *[]){"host", "10.0.0.0/8,::1 - ::2", NULL});
    fuzz_seed_texts(SEED_LIST, (const char *[]){"address\n2001:db8::1\nfd00::2 note\n::1\n",
                                                "2001:db8::/48\nhost.example\n", NULL});
    fuzz_seed_texts(PORTS, (const char *[]){"80, 443,8000-8100", "*", NULL});
}
