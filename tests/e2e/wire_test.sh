#!/usr/bin/env bash
# The binary against a host that answers with a real TCP stack.
set -euo pipefail
export LC_ALL=C
# shellcheck source=tests/e2e/test_host.sh
source "$SOURCE/tests/e2e/test_host.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect WHAT VALUE LEAST [MOST]
expect() {
    echo "$1: $2"
    if ! [[ $2 =~ ^[0-9]+$ ]] || (($2 < $3 || $2 > ${4:-$3})); then
        echo "FAILED: expected $3${4:+ to $4}" >&2
        exit 1
    fi
}

# As on the Internet, servers crowd into a few blocks, and most have both ports or neither.
plant_responders() {
    python3 -c '
import random
draw = random.Random(1).random
for block in range(256):
    density = 0.7 if block % 16 == 5 else 0.002
    for last in range(256):
        if draw() < density:
            for port in (80, 443):
                if draw() < 0.999:
                    print(f"198.18.{block}.{last},{port}")' | sort >open.csv
}

# The order is seeded only so that the 5% of scans that may miss the recall cannot fail the test.
predictive_scan_keeps_its_promises() {
    local port open
    record_probes seen timeout 60 "$SMARTSCAN" -p 80,443 --tpr 0.99 198.18.0.0/16 \
        --seed 1 -m meta.json -o found.csv
    sort -o found.csv found.csv
    expect "closed or repeated rows" "$(comm -23 found.csv open.csv | wc -l)" 0
    for port in 80 443; do
        open=$(grep -c ",$port\$" open.csv)
        expect "found on port $port, of $open" "$(grep -c ",$port\$" found.csv)" \
            $(((open * 99 + 99) / 100)) "$open"
    done
    expect "probes in the metadata" "$(jq .probes meta.json)" "$(take_probe_count)"
    expect "most probes in a second" "$(busiest_second seen 0)" 1 10500
    expect "most probes in a second for one /24" "$(busiest_second seen 3)" 1 $((4 * 10000 / 256))
}

each_link_finds_everything_at_its_rate() {
    local link
    for link in sendmmsg xdp; do
        record_probes seen "$SMARTSCAN" -p 80,443 -r 50000 -c 1 -q --link "$link" 198.18.0.0/16 \
            -m meta.json -o found.csv
        [[ $(jq -r .link meta.json) == "$link" ]]
        expect "$link: wrong or missing rows" "$(sort found.csv | comm -3 - open.csv | wc -l)" 0
        expect "$link: probes at the host" "$(take_probe_count)" 131072
        expect "$link: probes in the metadata" "$(jq .probes meta.json)" 131072
        expect "$link: most probes in a second" "$(busiest_second seen 0)" 25000 52500
    done
}

# rate_holds PACKETS_A_SECOND OPTION...
rate_holds() {
    local rate=$1
    shift
    record_probes seen "$SMARTSCAN" -p 80 -c 1 -q "$@" -o found.csv
    expect "$*: most probes in a second" "$(busiest_second seen 0)" \
        $((rate * 80 / 100)) $((rate * 105 / 100))
}

plant_responders
start_listeners 80 443
answer_from open.csv

predictive_scan_keeps_its_promises
each_link_finds_everything_at_its_rate
rate_holds 1000 -r 1000 198.18.0.0/21
rate_holds $((3000000 / (8 * 90))) -B 3M 198.18.0.0/19
