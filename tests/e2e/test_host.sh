# shellcheck shell=bash
# Sourced by tests that send packets: makes the lab's test host answer from a list, with the
# kernel's own TCP stack, and count and record what reaches it. What it starts ends with the lab.

"$SOURCE/scripts/lab" --check || exit

on_host() {
    nsenter --target "$LAB_HOST" --net "$@"
}

# start_listeners PORT...: returns once they all listen.
start_listeners() {
    read -r _ < <(on_host python3 -c '
import signal, socket, sys
listeners = [
    socket.create_server(("", int(port)), family=socket.AF_INET6, dualstack_ipv6=True, backlog=4096)
    for port in sys.argv[1:]
]
print("listening", flush=True)
signal.pause()' "$@")
}

# start_udp_echo PORT: answers each datagram with its own bytes.
start_udp_echo() {
    read -r _ < <(on_host python3 -c '
import socket, sys
server = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 24)
server.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO, 1)
server.bind(("", int(sys.argv[1])))
print("listening", flush=True)
while True:
    data, own_address, _, client = server.recvmsg(2048, 64)
    server.sendmsg([data], own_address, 0, client)' "$1")
}

# relay_replies SECONDS COPIES [VLAN]: from now on, what the host sends to the scanner comes
# late, so many times over, and perhaps tagged.
relay_replies() {
    on_host sysctl -qw net.ipv4.conf.{all,host0}.rp_filter=0
    printf '%s\n' 'link add relay0 type veth peer relay1' 'link set relay0 up arp off' \
        'link set relay1 up' 'route add 198.19.0.2/32 dev relay0' | on_host ip -batch -
    read -r _ < <(on_host python3 -B "$SOURCE/tests/e2e/relay_replies.py" "$@")
}

# answer_from FILE: the "address,port" lines of FILE are open, where a listener has that port.
# Of the other pairs, one address in four sends a reset and the rest are silent. Echo requests
# are answered where port 80 is open.
answer_from() {
    on_host nft -f - <<RULES
flush ruleset
table ip test_host {
    counter probes {}
    set open {
        type ipv4_addr . inet_service
        elements = { $(sed 's/,/ . /; s/$/,/' "$1") }
    }
    set pinged {
        type ipv4_addr
        elements = { $(sed -n 's/,80$/,/p' "$1") }
    }
    chain input {
        type filter hook input priority filter
        icmp type echo-request ip daddr != @pinged drop
        ip daddr . udp dport != @open drop
        tcp flags != syn accept
        meta l4proto != tcp accept
        counter name probes
        ip daddr . tcp dport @open accept
        ip daddr & 0.0.0.3 == 0.0.0.0 meta l4proto tcp reject with tcp reset
        meta l4proto tcp drop
    }
}
RULES
}

# answer6_from FILE: in 2001:db8:1::/48, only the addresses and prefixes in FILE answer.
answer6_from() {
    on_host nft -f - <<RULES
flush ruleset
table ip6 test_host {
    set hosts {
        type ipv6_addr
        flags interval
        elements = { $(sed 's/$/,/' "$1") }
    }
    chain input {
        type filter hook input priority filter
        ip6 daddr 2001:db8:1::/48 ip6 daddr != @hosts drop
    }
}
RULES
}

# count6 NAME MATCH: starts to count arrivals that meet an nft MATCH; `counted6 NAME` prints it.
count6() {
    on_host nft -f - <<RULES
table ip6 $1 {
    counter packets6 {}
    chain arrivals {
        type filter hook prerouting priority filter
        $2 counter name packets6
    }
}
RULES
}

counted6() {
    on_host nft --json list counter ip6 "$1" packets6 | jq '.nftables[].counter.packets // empty'
}

# Prints how many SYNs have arrived since the last call.
take_probe_count() {
    on_host nft --json reset counter ip test_host probes | jq '.nftables[].counter.packets // empty'
}

# record_probes FILE COMMAND...: runs COMMAND, and writes a line "SECONDS ADDRESS PORT" to FILE
# for each SYN that reached the host meanwhile. Only there can AF_XDP's packets be seen.
record_probes() {
    # $$ is the shell, whose network is the scanner's.
    on_host python3 "$SOURCE/tests/e2e/record_probes.py" "$1" nsenter --target $$ --net "${@:2}"
}

# busiest_second FILE BYTES: the most probes that any second of a recording holds for addresses
# that share their first BYTES bytes (0: all of them, 3: a /24).
busiest_second() {
    awk -v bytes="$2" '
        BEGIN { oldest = 1 }
        {
            split($2, byte, ".")
            key = ""
            for (i = 1; i <= bytes; i++) { key = key "." byte[i] }
            times[NR] = $1; keys[NR] = key; count[key]++
            for (; $1 - times[oldest] >= 1; oldest++) { count[keys[oldest]]-- }
            if (count[key] > most) { most = count[key] }
        }
        END { print most + 0 }
    ' "$1"
}
