// Result files of every format. The first byte chooses the protocol, and whether a port is named.
#include "fuzz.h"
#include "smartscan/base/result_file.h"

#include <string.h>
#include <zlib.h>

static const char *const SEEDS[] = {
    "192.0.2.1\n192.0.2.2\r\n# note\n2001:db8::1\n",
    "\xef\xbb\xbfMy title\n\nsaddr,sport\n192.0.2.1,80\n\"192.0.2.2\";443.0\nsaddr,sport\n",
    "192.0.2.1,,,80\r192.0.2.2,,,443",
    "ip port\n192.0.2.1 80\n",
    "sport;saddr;classification;success\n80;\"192.0.2.1\";synack;1\n80;192.0.2.2;rst;false\n"
    "saddr|state|proto\n192.0.2.3|open|udp\n192.0.2.4|closed|tcp\n",
    "{\"saddr\":\"192.0.2.1\",\"sport\":80,\"success\":true,\"classification\":\"synack\"}\n",
    "[\n{\"ip\":\"192.0.2.1\",\"ports\":[{\"port\":80,\"proto\":\"tcp\",\"status\":\"open\"},\n"
    "{\"port\":22,\"service\":{\"name\":\"ssh\"}}]},\n{finished: 1}\n{\"finished\":1}]\n",
    "{\"ip\":\"192.0.2.1\",\"port\":80,\"proto\":\"tcp\",\"rec_type\":\"status\","
    "\"data\":{\"status\":\"open\"}}\n",
    "{\"host_identifier\":{\"ipv4\":\"192.0.2.1\",\"ipv6\":\"2001:db8::1\"},\"services\":"
    "[{\"port\":443,\"transport_protocol\":\"QUIC\"},{\"port\":\"80\",\"transport\":\"TCP\"}]}\n",
    "{\"ip\":\"192.0.2.1\",\"protocols\":[\"80/http\",\"53/dns\",443]}\n"
    "{\"ip\":\"192.0.2.2\",\"p80\":{\"http\":{}},\"443\":{}}\n",
    "#masscan\nopen tcp 80 192.0.2.1 1700000000\nbanner tcp 80 192.0.2.1 1 http x\n"
    "closed udp 53 2001:db8::1 1\n# end\n",
    "# Nmap\nHost: 192.0.2.1 (a.example)\tStatus: Up\nHost: 192.0.2.1 ()\tPorts: "
    "80/open/tcp//http//a, b/, 53/closed/udp//domain///\tIgnored State: closed (9)\n"
    "Timestamp: 1\tHost: 192.0.2.2 ()\tPorts: 443/open/tcp//https//\n",
    "<?xml version=\"1.0\"?>\n<!DOCTYPE nmaprun>\n<nmaprun><host>\n"
    "<address addr=\"192.0.2.1\" addrtype=\"ipv4\"/><address addr=\"02:00\" addrtype=\"mac\"/>\n"
    "<ports><port protocol=\"tcp\" portid=\"80\"><state state=\"open\"/></port></ports>\n"
    "</host></nmaprun>\n",
    "<!DOCTYPE nmaprun [<!ENTITY a \"b\">]><nmaprun>&a;</nmaprun>\n",
    NULL,
};

static bool check_row(void *context G_GNUC_UNUSED, uint32_t address G_GNUC_UNUSED, uint32_t port,
                      GError **error G_GNUC_UNUSED) {
    g_assert_true(port <= SS_BARE_ADDRESS);
    return true;
}

void fuzz_one(const uint8_t *data, size_t size) {
    static ss_space *space;
    space = space ? space : make_space("192.0.2.0/24", "80,443");
    const char *protocol = data[0] & 1 ? "udp" : "tcp";
    g_autofree char *source =
        g_strconcat(data[0] & 2 ? "80=" : "", fuzz_file("results", data + 1, size - 1), NULL);
    g_autoptr(ss_pairset) pairs = ss_pairset_new(space);
    GError *error = NULL;
    fuzz_check_outcome(data[0] & 4
                           ? ss_results_visit(source, protocol, check_row, NULL, NULL, &error)
                           : ss_results_add_for(pairs, protocol, source, NULL, &error),
                       &error);
}

void fuzz_make_seeds(void) {
    fuzz_seed_texts(2, SEEDS);
    fuzz_seed_texts(5, SEEDS);
    gzFile packing = gzopen(scratch_path("packed"), "wb");
    gzputs(packing, SEEDS[1]);
    gzclose(packing);
    g_autofree char *packed = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(scratch_path("packed"), &packed, &size, NULL));
    fuzz_seed_of_kind(0, packed, size);
}
