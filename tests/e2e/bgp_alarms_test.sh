#!/usr/bin/env bash
# --bgp-alarms on merge and eval.
# shellcheck source=tests/e2e/common.sh
source "$SOURCE/tests/e2e/common.sh"
made_up_results 1 | grep -E '^10\.0\.[0-7]\.' >world.csv
echo 10.0.0.0/21 >nets.txt

# scan NAME HOUR OPTION...: sends for an hour from HOUR UTC, in a zone one hour ahead
scan() {
    "$SMARTSCAN" -q --replay world.csv -p 80 -o "$1.csv" -m record "${@:3}"
    jq --arg from $(($2 + 1)) --arg to $(($2 + 2)) '.send_start_time = "2025-01-01T\($from):00:00+0100" |
        .send_end_time = "2025-01-01T\($to):00:00+0100"' record >"$1.json"
}

# alarm KIND AS PREFIX START END ONGOING
alarm() {
    printf '{"kind":"%s","as":%s,"prefix":"%s","start":"2025-01-01T%s:00Z","end":"2025-01-01T%s:00Z","ongoing":%s}\r\n' "$@"
}

{
    alarm new_origin 66 10.0.0.0/24 09:00 09:00 true
    alarm new_origin 66 10.0.0.0/24 09:00 09:59 false # ended before the scan after all
    alarm new_origin 66 10.0.1.0/24 08:00 08:30 true
    alarm more_specific 66 10.0.2.0/24 10:59 11:30 false
    alarm more_specific 66 10.0.3.0/24 12:00 13:00 false # between the shards
    alarm more_specific 66 10.0.4.0/22 14:10 14:20 false
    alarm more_specific 66 10.9.0.0/16 10:10 10:20 false
    alarm more_specific 66 ::/0 10:10 10:20 false
    alarm features 1221 "" 10:10 10:20 false
} >alarms
scan 0 10 --seed 1 --shards 2 --shard 0 10.0.0.0/22 10.0.5.0/24
scan 1 14 --seed 1 --shards 2 --shard 1 10.0.0.0/22 10.0.5.0/24
"$SMARTSCAN" merge {0,1}.json -o /dev/null -m merged --bgp-alarms alarms --rescan again.txt 2>said
same "networks" "10.0.1.0/24 10.0.2.0/24 10.0.5.0/24" "$(xargs <again.txt)"
grep -q '3 of 8 routing alarms' said || fail "no summary in: $(cat said)"
holds merged '[.bgp_alarms[].scanned_addresses] == [256, 256, 256]'
scan again 16 -w again.txt
holds again.json '.pairs == 768'

"$SMARTSCAN" merge -q again.json -o /dev/null --bgp-alarms /dev/null --rescan none.txt
refuses none.txt --replay world.csv -p 80 -w none.txt
jq 'del(.allowlisted_networks)' again.json >unlisted
refuses "targets as -w" merge unlisted --bgp-alarms alarms
"$SMARTSCAN" merge -q unlisted -o /dev/null --bgp-alarms alarms -w nets.txt --rescan listed.txt
same "networks by -w" 10.0.1.0/24 "$(cat listed.txt)"
refuses "also an input" merge again.json --bgp-alarms alarms --rescan alarms
refuses "need --bgp-alarms" merge again.json --rescan none.txt
refuses "world.csv:1" merge again.json --bgp-alarms world.csv

evaluate=(eval -q -p 80 -w nets.txt --runs 1 --bgp-alarms alarms -o report)
refuses "send times of world.csv" "${evaluate[@]}" world.csv
scan whole 10 -w nets.txt
"$SMARTSCAN" "${evaluate[@]}" 80=whole.csv >/dev/null
same "eval's networks" "10.0.1.0/24 10.0.2.0/24" "$(xargs <report/rescan.txt)"
grep -q 'more_specific 10.0.2.0/24 from AS66' report/report.html || fail "the report has no alarm"

database=$SHARED/data/mmdb/samples/GeoLite2-ASN-Test.mmdb
if [ -f "$database" ]; then
    scan border 10 1.127.255.0/24 1.128.0.0/24
    "$SMARTSCAN" merge -q border.json -o /dev/null --bgp-alarms alarms --mmdb "$database" --rescan as.txt
    same "networks of an AS" 1.128.0.0/24 "$(cat as.txt)"
else
    echo "skipped the alarm of an AS: no database"
fi
