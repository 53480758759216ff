#!/usr/bin/env bash
# The promise holds when 2% of pairs are lost and every reply is 300 ms late.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

plant_responders
start_listeners 80 443
answer_from open.csv
on_host nft insert rule ip test_host input jhash ip daddr . tcp dport mod 100 seed 1 lt 2 drop
relay_replies 0.3 1

"$SMARTSCAN" -p 80,443 -q -c 3 -r 20000 198.18.0.0/16 | sort >all
open=$(wc -l <open.csv)
expect "found by an exhaustive scan, of $open" "$(wc -l <all)" $((open * 97 / 100)) \
    $((open * 99 / 100))
"$SMARTSCAN" -p 80,443 -q -c 3 --tpr 0.95 --seed 1 198.18.0.0/16 -m meta.json -o found
for port in 80 443; do
    grep ",$port\$" all >truth
    grep ",$port\$" found >found_on_port
    finds_most "port $port" found_on_port truth
done
holds meta.json '.probes < .pairs * 0.7'
