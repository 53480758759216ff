#!/usr/bin/env bash
# Shards of the closed loop probe different addresses, and merge into one result.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

awk 'BEGIN { for (net = 1; net <= 30; net++) for (host = 1; host <= 21; host++)
    printf "2001:db8:1:%x::%x\n", net, host }' >hosts.txt
awk 'NR % 3 == 0' hosts.txt >seeds.txt
hunt=(-q -p 80 --seeds seeds.txt -n 3001 --replay hosts.txt --seed 1 --shards 3)
for shard in 0 1 2; do
    "$SMARTSCAN" "${hunt[@]}" --shard $shard -o $shard.csv -m $shard.json --probe-log $shard.log
    [ -s $shard.csv ] || fail "shard $shard found nothing"
done
same "addresses probed twice" "" "$(sort ./?.log | uniq -d)"
same "the /64s of the middle shard" "$(printf '%x\n' {11..20} | sort)" "$(cut -d: -f4 1.csv | sort -u)"

jq '.aliased_prefixes = ["2001:db8:1:99::/64"]' 2.json >edited && mv edited 2.json
"$SMARTSCAN" merge -q ./?.json -o all.csv -m all.json
same "merged rows" "$(sort ./?.csv)" "$(sort all.csv)"
holds all.json ".probes == $(cat ./?.log | wc -l) and .probes <= 3001 and .pairs == .total_pairs"
holds all.json ".aliased_prefixes == [\"2001:db8:1:99::/64\"] and .alias_tests == $(jq -s 'map(.alias_tests) | add' ./?.json)"

"$SMARTSCAN" "${hunt[@]}" --shard 1 -o 1.csv -m 1.json 2001:db8:1::/60
refuses "not shards of one scan" merge ./?.json
refuses "the seeds lie in 30 /64s" "${hunt[@]}" --shards 31 --shard 0
