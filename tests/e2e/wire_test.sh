#!/usr/bin/env bash
# The binary against a host that answers with a real TCP stack.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

# The order is seeded only so that the 5% of scans that may miss the recall cannot fail the test.
predictive_scan_keeps_its_promises() {
    local port open
    record_probes seen timeout 60 "$SMARTSCAN" -p 80,443 --tpr 0.99 198.18.0.0/16 \
        --seed 1 -c 1 -m meta.json -o found.csv
    sort -o found.csv found.csv
    holds meta.json '.method == "adaptive"'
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
            --seed 1 -m meta.json -o found.csv
        [[ $(jq -r .link meta.json) == "$link" ]]
        expect "$link: wrong or missing rows" "$(sort found.csv | comm -3 - open.csv | wc -l)" 0
        # A few more than the pairs, if responders were probed again after a silence.
        expect "$link: probes in the metadata" "$(jq .probes meta.json)" 131072 $((131072 + 64))
        expect "$link: probes at the host" "$(take_probe_count)" "$(jq .probes meta.json)"
        expect "$link: most probes in a second" "$(busiest_second seen 0)" 25000 52500
    done
}

plant_responders
start_listeners 80 443
answer_from open.csv

predictive_scan_keeps_its_promises
each_link_finds_everything_at_its_rate
