#!/usr/bin/env bash
# The rate limit, as the test host sees it.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

# rate_holds PACKETS_A_SECOND ARGUMENT...: a busy machine may fall short of it, but never exceed it
rate_holds() {
    record_probes seen "$SMARTSCAN" -c 1 -q --seed 1 "${@:2}" -o found
    expect "${*:2}: most probes in a second" "$(busiest_second seen 0)" \
        $(($1 < 10000 ? $1 / 2 : 10000)) $(($1 * 105 / 100))
}

# Runs a scan that is stopped for three seconds.
scan_with_a_stall() {
    "$SMARTSCAN" -c 1 -q -p 80 -r 1000 --seed 1 198.18.0.0/20 -m meta.json -o found &
    sleep 1
    kill -STOP $!
    sleep 3
    kill -CONT $!
    wait $!
}
export -f scan_with_a_stall

on_host nft 'add table ip mute; add chain ip mute in { type filter hook input priority 0; }
    add rule ip mute in ip daddr & 0.0.0.255 != 0.0.0.1 drop'
rate_holds 1000 -p 80 -r 1000 198.18.0.0/21
rate_holds $((3000000 / (8 * 90))) -p 80 -B 3M 198.18.0.0/19
rate_holds 100000 -p 80-81 -r 100000 -T 4 --batch 7 198.18.0.0/16
rate_holds 500000 -p 80-88 -r 500000 198.18.0.0/16

record_probes seen "$SMARTSCAN" -c 1 -q -p 80 -r 2 -P 5 198.18.0.1
expect "copies" "$(wc -l <seen)" 5
expect "most copies in a second" "$(busiest_second seen 0)" 1 3
expect "milliseconds from first copy to last" \
    "$(awk 'NR == 1 { first = $1 } END { printf "%d", ($1 - first) * 1000 }' seen)" 1800 4000

record_probes seen bash -ec scan_with_a_stall
holds meta.json '.probes >= 4096'
expect "probes despite a stall" "$(wc -l <seen)" "$(jq .probes meta.json)"
expect "most probes in a second, after a stall" "$(busiest_second seen 0)" 500 1050
