#!/usr/bin/env bash
# IPv6 without packets: hitlists, generators and their evaluation.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
probed() { "$SMARTSCAN" -q -p 80 --replay /dev/null -o /dev/null --probe-log - "$@" | cut -d, -f1 | sort | xargs; }

# Targets, in both families.
printf '10.0.0.1\r\n2001:DB8::1 # ours\r\n20010db8000000000000000000000002\r\nff02::1\r\nfe80::1\r\n2001:db8::7 - 2001:db8::8\r\n' >mixed.txt
echo 2001:db8::8/125 >blocked.txt
same "a mixed list" "10.0.0.1 2001:db8::1 2001:db8::2 2001:db8::7" "$(probed -I mixed.txt -b blocked.txt)"
same "a confined list" "2001:db8::1 2001:db8::2" "$(probed -I mixed.txt 2001:db8::/126)"
same "a small prefix" 256 "$(probed 2001:db8::/120 | wc -w)"
refuses "--seeds" -p 80 2001:db8::/64 --replay /dev/null
refuses "not an IPv6 address" -p 80 2001:db8:::1 --replay /dev/null

# A hitlist of 400 /64s, in which only every fourth /48 is still alive.
awk 'BEGIN {
    srand(1)
    for (site = 1; site <= 40; site++) for (subnet = 1; subnet <= 10; subnet++) for (host = 1; host <= 60; host++) {
        address = sprintf("2001:db8:%x:%x::%x", site, subnet, host)
        print address >"hitlist.txt"
        if (site % 4 == 0 && rand() < 0.6) print address
    }
}' | sort >alive.txt
replay=("$SMARTSCAN" -q -p 80 -I hitlist.txt --replay alive.txt -e 1)
"${replay[@]}" | sort | cmp - alive.txt
for shard in 0 1 2; do "${replay[@]}" --shards 3 --shard $shard; done | sort | cmp - alive.txt
"${replay[@]}" --tpr 0.9 -o whole.txt -m whole.json --probe-log whole.log
holds whole.json ".probes < 0.45 * .pairs and .success_unique >= 0.88 * $(wc -l <alive.txt)"
(ulimit -f 60 && ! "${replay[@]}" --tpr 0.9 -o out.txt --probe-log out.log --state state 2>/dev/null)
"${replay[@]}" --tpr 0.9 --state state
cmp whole.txt out.txt

# Generators, from a fifth of the live hosts.
awk 'NR % 5 == 0' alive.txt >seeds.txt
awk 'NR % 5' alive.txt >hidden.txt
echo 2001:db8:4::/48 >aliased.txt
for generator in ranked 6gen; do
    generate=("$SMARTSCAN" ipv6 generate -n 5000 --generator "$generator" --aliased aliased.txt)
    "${generate[@]}" --seeds seeds.txt >"$generator.txt"
    same "distinct addresses from $generator" 5000 "$(sort -u "$generator.txt" | wc -l)"
    same "seeds or aliased addresses from $generator" "" "$(sort "$generator.txt" | comm -12 - seeds.txt; grep '^2001:db8:4:' "$generator.txt")"
    tr a-f A-F <seeds.txt | sed 's/$/\r/' | tac | gzip | "${generate[@]}" --seeds - | cmp - "$generator.txt"
done
"$SMARTSCAN" -q -p 80 --seeds seeds.txt -n 5000 --replay hidden.txt -e 0 -m hunt.json | sort >found.txt
same "false hits" "" "$(comm -23 found.txt hidden.txt)"
holds hunt.json ".probes == 5000 and .success_unique > 0.6 * $(wc -l <hidden.txt) and .ports[\"80\"].recall_lower_bound == null"
refuses "give -n N" -p 80 --seeds seeds.txt --replay hidden.txt

{ head -n 3 seeds.txt && head -n 4 hidden.txt && head -n 1 hidden.txt && echo 2001:db8::dead; } >outside.txt
printf 'prefix,asn,name\n2001:db8::/32,64496,"A, B"\n' >asn.csv
"$SMARTSCAN" ipv6 eval -q --seeds seeds.txt hidden.txt -n 500,5000 --candidates other=outside.txt --asn asn.csv -o report >/dev/null
same "an outside generator" "other,500,5,4,1,1,3,0.875,0.5" "$(grep -m 1 ^other report/generators.csv | tr -d '\r')"
grep -q "^\"ranked, closed loop\",5000,5000,$(wc -l <found.txt)," report/generators.csv || fail "eval's closed loop is not the scanner's"
ls report/{hits,ases,subnets}.{svg,png} report/report.html >/dev/null
printf '%s,64496\n' 2001:db8::/32 192.0.2.0/24 2001:db8:1:: >damaged.csv
refuses "damaged.csv:3: expected prefix,asn" ipv6 eval --seeds seeds.txt hidden.txt --asn damaged.csv -o report
printf '2001:db8::/32,"64,496"\n' >grouped.csv
refuses "grouped.csv:1: expected prefix,asn" ipv6 eval --seeds seeds.txt hidden.txt --asn grouped.csv -o report
