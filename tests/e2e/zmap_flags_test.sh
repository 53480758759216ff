#!/usr/bin/env bash
# ZMap's flags, configuration and shards, through replays and dry runs.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

made_up_results 1 >truth.csv
replay=("$SMARTSCAN" -q -p "80,443" 10.0.0.0/16 --replay truth.csv -e 1)
probed() { "$SMARTSCAN" -q -d --probe-log - "$@"; }

same "a filter" "$(grep -c ',443$' truth.csv)" \
    "$("${replay[@]}" --no-header-row --output-filter 'sport = 22 || (sport > 80 && classification = synack)' | wc -l)"
same "rows for ZGrab2" "$("${replay[@]}" | sed 's/,/,,,/')" "$("${replay[@]}" -O zgrab)"
for filter in 'sport == 80' 'saddr > a' '(ttl = 1' 'ttl = 1 ttl' 'control = 1' 'sport = x'; do
    refuses "--output-filter" "${replay[@]:1}" --output-filter "$filter"
done
refuses "use --dryrun --probe-log" -p 80 10.0.0.1 --fast-dryrun
refuses "drop -p" -M icmp_echoscan -p 80 10.0.0.1 -d
refuses "go together" -p 80 10.0.0.1 -d --shards 2 --shard 1
refuses "not valid JSON" -p 80 10.0.0.1 -d --user-metadata '{'

"${replay[@]}" -o /dev/null -m m.json --notes $'a "note"\n' --user-metadata '{"run": 7}' -u status.csv -l log.txt
holds m.json '.notes == "a \"note\"\n" and .["user-metadata"].run == 7 and .allowlisted_networks == ["10.0.0.0/16"]'
same "status columns" 21 "$(head -n 1 status.csv | tr , '\n' | wc -l)"
grep -q 'sent 131072 probes' log.txt

# The command line wins over the configuration, but blocklists add up.
echo 10.0.0.1 >one.txt
echo 10.0.0.2 >two.txt
printf '# ours\r\ntarget-port 22\r\nblacklist-file "one.txt" # opt-outs\r\nbandwidth 1M\r\n' >my.conf
same "configured" "10.0.0.0,80 10.0.0.3,80" "$(probed -C my.conf -p 80 -r 5 --blacklist-file two.txt 10.0.0.0/30 | sort | xargs)"
echo 'rate fast' >>my.conf
refuses "my.conf:5: --rate takes a whole number" -C my.conf -d 10.0.0.1

# ZMap's installed files count, and are named; their reserved ranges follow our own rule.
mkdir -p etc/zmap
printf '10.0.0.0/8\n203.0.114.0/31\n' >etc/zmap/blocklist.conf
echo 'blocklist-file "/usr/local/etc/zmap/blocklist.conf"' >etc/zmap/zmap.conf
mount --bind etc /usr/local/etc
"$SMARTSCAN" -d -p 80 10.0.0.1 203.0.114.0/30 --probe-log - 2>notes.txt | sort | xargs >stock.txt
umount /usr/local/etc
same "with ZMap's blocklist" "10.0.0.1,80 203.0.114.2,80 203.0.114.3,80" "$(cat stock.txt)"
grep -q /usr/local/etc/zmap/blocklist.conf notes.txt

# Shards are disjoint, complete and balanced; in a dry run --tpr finds nothing, so skips nothing.
odd=(-p "80,443,22" 10.0.0.3-10.0.7.200 10.9.9.9 -e 4)
probed "${odd[@]}" | sort >whole.txt
for mode in "--tpr 1" "--tpr 0.9"; do
    read -ra options <<<"$mode"
    for count in 2 3 7; do
        for shard in $(seq 0 $((count - 1))); do
            probed "${odd[@]}" "${options[@]}" --shards $count --shard "$shard" -T $((shard + 1)) -m "shard$shard.json"
            holds "shard$shard.json" "(.pairs * $count / .total_pairs - 1 | fabs) < 0.07 and .probes == .pairs"
        done | sort | cmp - whole.txt
    done
    same "shards with no pairs" 1 "$(for shard in 0 1 2; do probed -p 80 10.0.0.1 -e 1 "${options[@]}" --shards 3 --shard $shard; done | wc -l)"
done
same "-n over all shards" 2 "$(for shard in 0 1 2; do probed "${odd[@]}" -n 2 --shards 3 --shard $shard; done | wc -l)"

# Tiny ranges, and one address on every port.
for seed in $(seq 4); do
    for length in 32 31 30; do
        same "/$length" $((1 << (32 - length))) "$(probed -p 80 10.0.0.0/$length -e "$seed" -T 4 --tpr 0.9 | wc -l)"
    done
done
same "every port" 65536 "$(probed -p '*' 10.0.0.1 | sort -u | wc -l)"
