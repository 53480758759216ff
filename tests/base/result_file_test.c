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
        "saddr,sport,success\n10.0.0.1,80.0,1.0\n10.0.0.3,,0.0\n10.0.0.2,443.0,1.0\n",
        "10.0.0.1,,,80\n2001:db8::1,,,80\n10.0.0.2,,,443\n",
        "saddr,sport\n10.0.0.1,80\nsport,saddr\n443,10.0.0.2\nsport,saddr\n",
        "classification,saddr,sport\nsynack,10.0.0.1,80\nrst,10.0.0.3,80\nicmp,10.0.0.4,\n"
        "synack,10.0.0.2,443\n",
        "IP,Port,Proto,State\n10.0.0.1,80,TCP,Open\n10.0.0.3,80,udp,open\n10.0.0.2,443,tcp,open\n"
        "10.0.0.4,80,tcp,open|filtered\n",
        // ZMap's json
        "{\"saddr\":\"10.0.0.1\",\"sport\":80,\"success\":true}\n"
        "{\"saddr\":\"10.0.0.3\",\"success\":false}\n{\"saddr\":\"10.0.0.2\",\n\"sport\":443}",
        // masscan's -oL, -oJ, old -oJ, -oD and -oG
        "#masscan\nopen tcp 80 10.0.0.1 1\nclosed tcp 80 10.0.0.3 1\nopen udp 80 10.0.0.4 1\n"
        "banner tcp 80 10.0.0.5 1 http x\nopen tcp 443 10.0.0.2 1\n# end\n",
        "[\n{\"ip\":\"10.0.0.1\",\"ports\":[{\"port\":80,\"proto\":\"tcp\",\"status\":\"open\"}]}\n"
        ",\n{\"ip\":\"10.0.0.3\",\"ports\":[{\"port\":80,\"service\":{}}]}\n,\n"
        "{\"ip\":\"10.0.0.2\",\"ports\":[{\"port\":443,\"status\":\"open\"}]},\n",
        "{\"ip\":\"10.0.0.1\",\"ports\":[{\"port\":80,\"status\":\"open\"}]},\n"
        "{\"ip\":\"10.0.0.2\",\"ports\":[{\"port\":443,\"status\":\"open\"}]},\n{finished: 1}\n",
        "{\"ip\":\"10.0.0.1\",\"port\":80,\"proto\":\"tcp\",\"data\":{\"status\":\"open\"}}\n"
        "{\"ip\":\"10.0.0.3\",\"port\":80,\"proto\":\"tcp\",\"data\":{\"status\":\"closed\"}}\n"
        "{\"ip\":\"10.0.0.4\",\"port\":80,\"rec_type\":\"banner\",\"data\":{}}\n"
        "{\"ip\":\"10.0.0.2\",\"port\":443,\"proto\":\"tcp\",\"data\":{\"status\":\"open\"}}\n",
        "Timestamp: 1\tHost: 10.0.0.1 ()\tPorts: 80/open/tcp//http//\n"
        "Host: 10.0.0.3 ()\tPort: 80\tService: x\tBanner: Ports: 80/open/tcp////\n"
        "Timestamp: 1\tHost: 10.0.0.2 ()\tPorts: 443/open/tcp//https//\n",
        // nmap's -oG and -oX
        "# Nmap\nHost: 10.0.0.1 (a)\tStatus: Up\nHost: 10.0.0.1 (a)\tPorts: 80/open/tcp//http//"
        "x, 443 y/, 443/open|filtered/tcp/////\tIgnored State: closed (9)\n"
        "Host: 10.0.0.2 ()\tPorts: 80/open/udp/////, 443/open/tcp/////\n",
        "<?xml version='1.0'?>\n<!DOCTYPE nmaprun>\n<nmaprun><host><address addr='10.0.0.1'/>\n"
        "<address addr='02:00:00:00:00:01' addrtype='mac'/><ports><extraports state='open'/><port\n"
        "protocol='tcp' portid='80'><state state='open'/></port><port protocol='tcp' portid='443'>"
        "<state state='closed'/></port></ports></host><host><address addr='10.0.0.2'/><ports>"
        "<port protocol='tcp' portid='443'><state state='open'/></port></ports></host></nmaprun>",
        // Censys, 2019 and current
        "{\"ip\":\"10.0.0.1\",\"ports\":[80]}\n{\"ip\":\"10.0.0.2\",\"protocols\":[\"443/https\"]}",
        "{\"ip\":\"10.0.0.1\",\"p80\":{\"http\":{}},\"p443\":null}\n"
        "{\"ip\":\"10.0.0.2\",\"ports\":[\"443\"]}",
        "{\"ip\":\"10.0.0.1\",\"services\":[{\"port\":80,\"transport_protocol\":\"TCP\"},"
        "{\"port\":443,\"transport_protocol\":\"QUIC\"}]}\n"
        "{\"host_identifier\":{\"ipv4\":\"10.0.0.2\"},\"services\":[{\"port\":\"443\"}]}",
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
        {"saddr,sport\n10.0.0.1,80\n10.0.0,80\n", "results:3: '10.0.0' is not an address"},
        {"10.0.0.1,http\n", "results:1: 'http' is not a port"},
        {"10.0.0.1\n", "PORT=FILE"},
        {"10.0.0.300,80\n10.0.0.1,80\n", "results:1: '10.0.0.300'"},
        {"10.0.0.1,65536\n", "is not a port"},
        {"Host: 10.0.0.1 ()\tPorts: 80/open/tcp/////\t443/open/tcp/////", "not a port's entry"},
        {"10.0.0.1,80,0\n", "add a header"},
        {"10.0.0.1,80\n10.0.0.2", "results:2: '' is not a port"},
        {"saddr,sport,success\n10.0.0.1,80\n", "success is ''"},
        {"open tcp 80 10.0.0.1 1\nopen tcp 80 10.0.0.2", "results:2: expected masscan's"},
        {"open udp 80 10.0.0.1 1\n", "are for udp"},
        {"Host: 10.0.0.1 ()\tPorts: 80/op", "cut short"},
        {"{\"saddr\":\"10.0.0.1\",", "cut short"},
        {"{\"ip\":\"10.0.0.1\"}", "no record has"},
        {"{\"version\":1}", "no \"saddr\""},
        {"<nmaprun><host>", "ends early"},
        {"<html></html>", "not the XML of nmap"},
        {"<!DOCTYPE nmaprun [<!ENTITY a 'b'>]><nmaprun>&a;</nmaprun>", "has declarations"},
        {"just words\n", "no rows"},
    };
    g_autoptr(ss_space) space = make_space("10.0.0.0/24", "80,443");
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        GError *error = NULL;
        assert_null(ss_results_load(scratch_file("results", CASES[i][0]), space, NULL, &error));
        assert_error_has(&error, CASES[i][1]);
    }
}

TEST(a_source_names_the_port_and_a_scan_the_protocol) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/24", "80,443");
    g_autofree char *source = g_strconcat("443=", scratch_file("bare", "saddr\n10.0.0.1\n"), NULL);
    g_autoptr(ss_pairset) pairs = ss_results_load(source, space, NULL, NULL);
    assert_int_equal(pairs->counts[0], 0);
    assert_int_equal(pairs->counts[1], 1);
    const char *mixed = scratch_file("mixed", "open udp 80 10.0.0.1 1\nopen tcp 80 10.0.0.2 1\n");
    assert_true(ss_results_add_for(pairs, "udp", mixed, NULL, NULL));
    assert_int_equal(ss_pairset_get(pairs, 0, 0).words[0], 2);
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

TEST(brackets_count_against_the_limit_only_outside_a_banner) {
    g_autoptr(ss_space) space = make_space("10.0.0.0/24", "80");
    g_autofree char *brackets = g_strnfill(300000, '[');
    g_autofree char *text =
        g_strdup_printf("{\"saddr\":\"10.0.0.1\",\"sport\":80,\"body\":\"\\\"/%s\"}\n", brackets);
    g_autoptr(ss_pairset) read =
        ss_results_load(scratch_file("banner.json", text), space, NULL, NULL);
    assert_non_null(read);
    assert_int_equal(read->total, 1);

    g_autoptr(GString) hidden = g_string_new("{/* \" */ \"a\":[");
    for (int i = 0; i < 200000; i++) {
        g_string_append(hidden, "[],");
    }
    GError *error = NULL;
    assert_null(ss_results_load(scratch_file("hidden.json", hidden->str), space, NULL, &error));
    assert_error_has(&error, "JSON objects and arrays");
}

RUN_TESTS(T(brackets_count_against_the_limit_only_outside_a_banner),
          T(every_spelling_gives_the_same_pairs), T(a_bad_row_is_named),
          T(a_source_names_the_port_and_a_scan_the_protocol), T(gzip_is_read_whole_or_refused))
