#!/usr/bin/env bash
# Source options, privileges, and hosts and readers that misbehave.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

# ends_in_time ARGUMENT...: within a second of the cooldown, and one more for a busy machine
ends_in_time() {
    "$SMARTSCAN" -q -c 1 "$@" -m meta.json >/dev/null
    expect "seconds of listening" \
        $(($(date +%s) - $(date -d "$(jq -r .send_end_time meta.json)" +%s))) 0 3
}

start_listeners 80 81
start_udp_echo 80
start_udp_echo 81

# Meanwhile, more rows than a pipe holds go to a reader that sleeps.
"$SMARTSCAN" -q -c 1 -r 4000 -M icmp_echoscan 198.18.64.0/18 | { sleep 10 && wc -l >slow; } &
slow_reader=$!

ip address add 198.19.0.6/32 dev scan0
on_host ip route add 198.19.0.6 dev host0
on_host nft 'add table ip picky; add chain ip picky in { type filter hook input priority 0; }
    add rule ip picky in ip daddr 198.18.1.0/24 ip ttl != 9 drop
    add rule ip picky in ip daddr 198.18.1.0/24 ether saddr != 02:00:00:00:00:55 drop
    add rule ip picky in ip daddr 198.18.2.0/24 tcp sport != 40002 drop'
same "source options" "198.19.0.2,40000 198.19.0.6,40000" \
    "$(rows -p 80 198.18.1.0/31 -S 198.19.0.2,198.19.0.6 -s 40000 --probe-ttl 9 \
        --source-mac 02:00:00:00:00:55 -f daddr,dport --no-header-row)"
# Port 40002 falls to each copy in turn, by the target's hash.
expect "found by one copy of four" \
    "$(rows -p 80 198.18.2.0/24 -s 40002-40005 -P 4 | wc -w)" 256

setpriv --bounding-set=-all,+net_raw --inh-caps=-all \
    "$SMARTSCAN" -q -c 3 -p 80 198.18.0.1 -o with_one_capability &
await_rows with_one_capability
same "capabilities left in all threads" 0000000000000000 \
    "$(awk '/^Cap(Inh|Prm|Eff|Amb)/ { print $2 }' /proc/$!/task/*/status | sort -u)"
wait $!
unprivileged=(setpriv --bounding-set=-all --inh-caps=-all "$SMARTSCAN" -q -p 80 198.18.0.1)
"${unprivileged[@]}" --dryrun | grep -F "daddr: 198.18.0.1 "
same "a replay without privileges" 198.18.0.1 "$("${unprivileged[@]}" --replay with_one_capability)"
"${unprivileged[@]}" 2>message && fail "a scan ran without privileges"
grep -q CAP_NET_RAW message
same "a scan with signals blocked" 198.18.0.1 \
    "$(env --block-signal=RTMAX "$SMARTSCAN" -q -c 1 -p 80 198.18.0.1)"
mkdir -m 0 locked
"$SMARTSCAN" -q -c 1 -p 80 198.18.0.1 -m locked/meta.json >/dev/null
holds locked/meta.json .complete

ends_in_time -p 80 -G 02:00:00:00:00:99 198.18.0.1
wait $slow_reader
expect "rows for a slow reader" "$(cat slow)" 16384

relay_replies 0 100 7
for module in tcp_synscan "udp --probe-args=text:x"; do
    read -ra options <<<"-M $module 198.18.0.1"
    same "$module, tagged and 100 times over" 198.18.0.1 "$(rows "${options[@]}" -p 80)"
    same "$module, on two ports" "198.18.0.1,80 198.18.0.1,81" "$(rows "${options[@]}" -p 80,81)"
done

read -r _ < <(on_host python3 -c '
import socket, time
chatter = socket.socket(type=socket.SOCK_DGRAM)
print("chattering", flush=True)
while True:
    chatter.sendto(b"", ("198.19.0.2", 9))
    time.sleep(0.005)')
ends_in_time -M udp -p 80 --probe-args=text:x 198.18.0.1
holds meta.json '.validation_failed > 10'
