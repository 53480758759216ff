#!/usr/bin/env bash
# bgp features and bgp detect, on MRT files that are written here in hex.
# shellcheck source=tests/e2e/common.sh
source "$SOURCE/tests/e2e/common.sh"
midnight=1203811200 # 2008-02-24

# record SECOND TYPE SUBTYPE BODY
record() {
    local hex
    printf -v hex '%08x%04x%04x%08x%s' $((midnight + $1)) "$2" "$3" $((${#4} / 2)) "$4"
    printf '%s' "${hex^^}" | basenc -d --base16
}

# The start of a BGP4MP body. Peer N is AS N, at 192.0.2.N.
from_peer() { printf '%04x000100000001c00002%02xc00002fe' "$1" "$1"; }

# attributes AS...
attributes() {
    printf '%04x40010100400304c00002014002%02x02%02x' $((16 + 2 * $#)) $((2 + 2 * $#)) $#
    printf '%04x' "$@"
}

nlri() {
    local parts
    IFS=./ read -ra parts <<<"$1"
    printf '%02x' "${parts[4]}" "${parts[@]:0:(parts[4] + 7) / 8}"
}

# update SECOND PEER BODY
update() {
    record "$1" 16 1 "$(from_peer "$2")ffffffffffffffffffffffffffffffff$(printf %04x $((19 + ${#3} / 2)))02$3"
}

# announce SECOND PREFIX PEER AS...
announce() { update "$1" "$3" "0000$(attributes "${@:3}")$(nlri "$2")"; }

# withdraw SECOND PREFIX PEER
withdraw() {
    local prefix
    prefix=$(nlri "$2")
    update "$1" "$3" "$(printf %04x $((${#prefix} / 2)))${prefix}0000"
}

# disconnect SECOND PEER
disconnect() { record "$1" 16 0 "$(from_peer "$2")00060001"; }

# table_entry SECOND PREFIX PEER AS...
table_entry() {
    local parts
    IFS=./ read -ra parts <<<"$2"
    record "$1" 12 1 "00000000$(printf %02x "${parts[@]}")0100000000$(printf c00002%02x%04x "$3" "$3")$(attributes "${@:3}")"
}

{
    table_entry 299 10.1.0.0/16 1 20 30 30
    table_entry 301 10.1.0.0/16 2 20 30
    table_entry 301 10.1.9.0/24 2 20 40
} >rib
{
    announce 600 10.2.0.0/16 1 30 50
    disconnect 1200 2
    withdraw 1500 10.2.0.0/16 1
} >updates
"$SMARTSCAN" bgp features rib updates --as AS20,50 -o features.csv
same header time,asn,degree_centrality "$(head -1 features.csv | cut -d, -f1-3)"
same "degrees by window" "300:1 600:1 900:0.8 1200:0.8 1500:0.666666666667 1800:1 " \
    "$(awk -F, -v zero=$midnight '$2 == 20 { printf "%d:%s ", $1 - zero, $3 }' features.csv)"
same "an absent AS" "$((midnight + 300)),50,,,,,,,,,,,,,," "$(sed -n 3p features.csv)"
printf '%s %s\n' 1 20 20 30 >edges
same "the last window" "$("$SMARTSCAN" bgp features --graph edges --all | tail -3)" \
    "$("$SMARTSCAN" bgp features rib updates --all | tail -3 | cut -d, -f2-)"

announce 900000 10.2.0.0/16 1 30 >later
same "rows around a long gap" 3 "$("$SMARTSCAN" bgp features rib later --as 1 | wc -l)"
refuses "oldest first" bgp features later rib --as 1
refuses absent bgp features absent --as 1 -o features.csv
same "rows after a refusal" 13 "$(wc -l <features.csv)"
refuses "also an input" bgp features rib --as 1 -o rib
refuses "either --as N or --all" bgp features rib
refuses "not 'x'" bgp detect rib --as x
refuses "--watch takes a prefix" bgp detect rib --watch example.com
head -c -3 updates >short
refuses short bgp features rib short later --as 20
same "rows despite the damage" 7 "$(wc -l <refused.out)"

{
    announce 400 10.1.8.0/24 1 20 30 # the owner's own
    announce 401 10.1.9.0/24 1 20 40 # in the table
    announce 402 10.3.0.0/16 1 66    # not watched
    announce 403 10.0.0.0/8 1 77     # draws none of its traffic
    announce 500 10.1.1.0/24 1 66
    announce 510 10.1.1.0/24 2 66
    withdraw 520 10.1.1.0/24 1
    disconnect 530 2
    announce 610 10.1.1.0/24 2 66 # a flap
    announce 700 10.1.1.0/24 2 30
    announce 2000 10.1.1.0/24 3 66 # already reported
    announce 2100 10.1.0.0/16 1 67
    announce 2200 10.4.0.0/16 1 68
} >hijacks
expected='more_specific 10.1.1.0/24 66 30 00:08:20 00:11:40 false 192.0.2.1 192.0.2.2
new_origin 10.1.0.0/16 67 30 00:35:00 00:36:40 true 192.0.2.1'
origin_alarms() {
    "$SMARTSCAN" bgp detect -q "$@" | jq -r 'select(.prefix) | [.kind, .prefix, .as,
        .expected_origins[], .start[11:19], .end[11:19], .ongoing, .peers[].address] | join(" ")'
}
same "watching a prefix" "$expected" "$(origin_alarms rib hijacks --watch 10.1.0.0/16)"
same "watching its AS" "$expected" "$(origin_alarms rib hijacks --as 30)"
same "watching a part" "$(tail -1 <<<"$expected")" "$(origin_alarms rib hijacks --watch 10.1.2.0/24)"
announce 0 10.1.0.0/16 1 30 >owner
same "without a RIB" "40 66 67" "$(origin_alarms owner hijacks --as 30 | cut -d' ' -f3 | sort | xargs)"
same "lines with --live" 4 "$(origin_alarms rib hijacks --watch 10.1.0.0/16 --live | wc -l)"

# After a quiet day, AS30 leaks routes for ten minutes.
{
    for as in 51 52 53 54 55 56; do
        announce 86400 10.$as.0.0/16 2 30 $as 20
    done
    disconnect 87000 2
    table_entry 87001 10.1.0.0/16 2 20 30
    table_entry 87001 10.1.9.0/24 2 20 40
    withdraw 96000 10.9.0.0/16 1
} >leak
"$SMARTSCAN" bgp detect -q rib leak --as 30 -o leak.json
same alarms 1 "$(wc -l <leak.json)"
holds leak.json '.kind == "features" and .as == 30 and .start == "2008-02-25T00:00:00Z" and
    .end >= "2008-02-25T00:10:00Z" and (.ongoing | not) and .features.degree_centrality > 0'

youtube=$SHARED/data/bgp/youtube-2008
if [ -d "$youtube" ]; then
    "$SMARTSCAN" bgp detect -q --watch 208.65.152.0/22 "$youtube"/*.{0208,1839}.bz2 >youtube.json
    same "alarms about YouTube" "17557 208.65.153.0/24 2008-02-24T18:47:57Z" \
        "$(jq -r '"\(.as) \(.prefix) \(.start)"' youtube.json)"
else
    echo "skipped the YouTube hijack: no data"
fi
