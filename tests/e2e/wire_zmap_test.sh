#!/usr/bin/env bash
# The same command lines give the same rows as in ZMap.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

command -v zmap >/dev/null || exit 77

# matches_zmap FIELDS FILTER ARGUMENT...
matches_zmap() {
    local line=(-f "$1" --output-filter "$2" "${@:3}" -O csv -b blocklist -q -c 2 -r 2000 -e 1
        -i scan0 -G 02:00:00:00:00:02 -S 198.19.0.2 198.18.4.0/23)
    zmap "${line[@]}" -v 1 | sort >theirs
    "$SMARTSCAN" "${line[@]}" | sort >ours
    expect "$3 $4: rows" "$(wc -l <ours)" 150 512
    diff theirs ours || fail "the rows differ from ZMap's"
}

plant_responders
start_listeners 80
start_udp_echo 443
answer_from open.csv
echo 192.0.2.0/24 >blocklist

matches_zmap saddr,sport,daddr,ttl,classification,success 'repeat = 0' -M tcp_synscan -p 80
matches_zmap saddr,type,code,classification,success 'success = 1' -M icmp_echoscan
matches_zmap saddr,sport,classification,udp_pkt_size,data 'success = 1' \
    -M udp -p 443 --probe-args=text:hello
