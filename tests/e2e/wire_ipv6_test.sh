#!/usr/bin/env bash
# IPv6 probes of each kind, their errors, and their ways out.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

# fields LIST ARGUMENT...
fields() {
    rows --no-header-row -f "$@"
}

start_listeners 80
start_udp_echo 53
printf '%s\n' 2001:db8:1::{7,1a,ff} 2001:db8:1:2::{1,80} >planted
printf '%s\n' 2001:db8:1::/120 2001:db8:1:2::/120 >targets
answer6_from planted
count6 marked "ip6 daddr 2001:db8:1::/48 ip6 flowlabel 54321 ip6 hoplimit 64"
# Responders are probed again after a long silence, so only the metadata knows the total.
probes=0
for link in sendmmsg xdp; do
    for probe in "tcp_synscan -p 80" "udp -p 53" icmp_echoscan; do
        # shellcheck disable=SC2086 # a module and its port
        same "$probe by $link" "$(sort -V planted | xargs)" \
            "$(rows -M $probe -I targets --link $link -m meta.json)"
        holds meta.json '.probes >= 512'
        probes=$((probes + $(jq .probes meta.json)))
    done
done
expect "probes with the flow label" "$(counted6 marked)" $probes
holds meta.json '.source_ips == ["2001:db8:ffff::2"] and .gateway_ip == "2001:db8:ffff::1" and
    .gateway_mac == "02:00:00:00:00:02"'

printf '%s\n' 198.18.0.1 2001:db8:1::{7,8} 2001:db8:ffff::{1,99} >mixed
same "both families, and a neighbour" \
    "198.18.0.1,198.19.0.2 2001:db8:1::7,2001:db8:ffff::2 2001:db8:ffff::1,2001:db8:ffff::2" \
    "$(fields saddr,daddr -p 80 -I mixed)"
same "this machine" "127.0.0.1 ::1" "$(rows -M icmp6_echoscan ::1 127.0.0.1)"
same "-X on Ethernet" "198.18.0.1 2001:db8:1::7" "$(rows -p 80 -X 198.18.0.1 2001:db8:1::7)"
same "a reset" "2001:db8:1::7,rst,,," \
    "$(fields saddr,classification,saddr_raw,daddr_raw,ipid -p 81 2001:db8:1::7)"

on_host nft add rule ip6 test_host input ip6 daddr 2001:db8:1::1a \
    reject with icmpv6 type admin-prohibited
same "an error" "2001:db8:1::1a,icmp,2001:db8:ffff::1,1,1,communication admin. prohibited" \
    "$(fields saddr,classification,icmp_responder,icmp_type,icmp_code,icmp_unreach_str \
        -p 80 2001:db8:1::1a)"
same "an error for an echo" "unreach" "$(fields classification -M icmp_echoscan 2001:db8:1::1a)"

ip address add 2001:db8:ffff::5/64 dev scan0 nodad preferred_lft 0
on_host ip address add fe80::1/64 dev host0 nodad
ip route add 2001:db8:1:2::/64 via fe80::1 dev scan0
same "-S, by a link-local gateway" "198.18.0.1,198.19.0.2 2001:db8:1:2::1,2001:db8:ffff::5" \
    "$(fields saddr,daddr -p 80 -S 2001:db8:ffff::5 2001:db8:1:2::1 198.18.0.1)"

ip route add blackhole 2001:db8:1::77
refuses "no route to 2001:db8:1::77" -q -p 80 -I targets
head -c 1453 /dev/zero >payload
refuses "too long for IPv6" -q -M udp -p 53 --probe-args=file:payload 2001:db8:1::7

"$SMARTSCAN" -q --dryrun -p 80 -B 880k -m meta.json 2001:db8:1::7 >printed
grep -qF 'ip6 { saddr: :: | daddr: 2001:db8:1::7 | flow: 54321 }' printed || fail "$(cat printed)"
holds meta.json '.rate == 1000'
