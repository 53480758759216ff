#include "smartscan/base/result_file.h"
#include "support.h"

#include <zlib.h>

TEST(every_spelling_gives_the_same_pairs) {
    static const char *const FILES[] = {
        "saddr,sport\n10.0.0.1,80\n10.0.0.2,443\n",
        "10.0.0.1,80\n10.0.0.2,443",
        "\xef\xbb\xbf"
        "SPORT;Saddr\r\n80;10.0.0.1\r\n;\r\n\r\n443;10.0.0.2\r\n",
        "Weekly scan, final\n\n\"saddr\"\t\"sport\"\n\"10.0.0.1\"\t80\n10.0.0.2\t443\n",
        "saddr,sport,success\n10.0.0.1,80,1\n10.0.0.3,80,0\n10.0.0.2,443,1\n10.0.0.1,80,1\n",
        "10.0.0.1,80\n10.9.0.1,80\n10.0.0.1,22\n10.0.0.2,443\n",
    };
    g_autoptr(ss_space) space = make_space("10.0.0.0/24", "80,443");
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(ss_pairset) pairs =
            ss_results_load(scratch_file("results", FILES[i]), space, NULL, NULL);
        assert_non_null(pairs);
        assert_int_equal(pairs->total, 2);
        assert_int_equal(ss_pairset_get(pairs, 0, 0).words[0], 2);
        assert_int_equal(ss_pairset_get(pairs, 0, 1).words[0], 4);
    }
}

TEST(a_bad_row_is_named) {
    static const char *const CASES[][2] = {
        {"saddr,sport\n10.0.0.1,80\n10.0.0,80\n", "results:3: '10.0.0' is not an IPv4 address"},
        {"10.0.0.1,http\n", "results:1: 'http' is not a port"},
        {"10.0.0.1\n", "no port column"},
        {"just words\n", "no rows"},
    };
    g_autoptr(ss_space) space = make_space("10.0.0.0/24", "80,443");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        GError *error = NULL;
        assert_null(ss_results_load(scratch_file("results", CASES[i][0]), space, NULL, &error));
        assert_error_has(&error, CASES[i][1]);
    }
}

TEST(gzip_is_read_whole_or_refused) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/16", "80");
    const char *path = scratch_path("results.gz");
    gzFile file = gzopen(path, "wb");
    for (int i = 0; i < 65536; i++) {
        gzprintf(file, "10.0.%d.%d\n", i >> 8, i & 255);
    }
    gzclose(file);
    g_autoptr(ss_pairset) pairs = ss_results_load(path, space, NULL, NULL);
    assert_int_equal(pairs->total, 65536);

    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    bytes[size - 6] ^= 1; // the CRC
    for (size_t kept = size; kept > size / 3; kept /= 2) {
        GError *error = NULL;
        assert_true(g_file_set_contents(path, bytes, (gssize)kept, NULL));
        assert_null(ss_results_load(path, space, NULL, &error));
        assert_error_has(&error, "cut or damaged");
    }
}

RUN_TESTS(T(every_spelling_gives_the_same_pairs), T(a_bad_row_is_named),
          T(gzip_is_read_whole_or_refused))
