#!/usr/bin/env bash
# Each target is reached by its own way out, with no option.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

# add_cable NAME INDEX SCANNER_ADDRESS HOST_ADDRESS
add_cable() {
    ip link add "$1" index "$2" type veth peer "$1" index $(($2 + 1)) netns "$LAB_HOST"
    raise_both_ends "$1" "$1" "$3" "$4"
}

# raise_both_ends SCANNER_END HOST_END SCANNER_ADDRESS HOST_ADDRESS
raise_both_ends() {
    on_host ip address add "$4" dev "$2"
    on_host ip link set "$2" up
    ip address add "$3" dev "$1"
    ip link set "$1" up
}

start_listeners 80
read -r _ < <(python3 -c '
import signal, socket
listener = socket.create_server(("", 80))
print("listening", flush=True)
signal.pause()')

same "loopback" "127.0.0.1 127.0.0.2" "$(rows -p 80 127.0.0.1 127.0.0.2)"
same "-X on Ethernet" "198.18.0.1" "$(rows -p 80 -X 198.18.0.1)"

# More neighbours than the kernel's table holds, among more that are absent.
add_cable lan 201 10.7.0.2/16 10.7.0.1/16
on_host ip route add local 10.7.8.0/21 dev lo
"$SMARTSCAN" -q -c 1 -r 40000 -M icmp_echoscan 10.7.0.0/16 -m meta.json -o found
expect "hosts on the subnet, the scanner included" "$(sort -u found | wc -l)" 2050
expect "the kernel's neighbours" "$(ip -4 neighbour show dev lan | wc -l)" 0 1
holds meta.json '.complete and .iface == "lan"'

ip route add 198.18.1.0/24 via 10.7.0.1
ip route add default via 10.7.0.1 table 7
ip rule add to 198.18.2.1 table 7
same "several interfaces" \
    "10.7.0.1,10.7.0.2 198.18.1.1,10.7.0.2 198.18.2.0,198.19.0.2 198.18.2.1,10.7.0.2" \
    "$(rows -p 80 10.7.0.1 198.18.1.1 198.18.2.0/31 -f saddr,daddr --no-header-row)"
refuses "198.18.1.0 leaves by lan" -q -p 80 -G 02:00:00:00:00:02 198.18.0.0/23
refuses "no route to 198.18.3.0 by lan" -q -p 80 -i lan 198.18.3.0/24
ip route add blackhole 198.18.0.77
refuses "no route to 198.18.0.77" -q -p 80 198.18.0.0/24

seq 500 | awk '{ printf "neighbour add 10.7.%d.%d lladdr 2:0:0:0:0:9 dev lan nud permanent\n",
    100 + $1 / 256, $1 % 256; printf "route add 10.9.%d.%d via 10.7.0.1\n", $1 / 256, $1 % 256 }' |
    ip -batch -
same "long tables" "198.18.1.1" "$(rows -p 80 198.18.1.1)"

rm found
"$SMARTSCAN" -q -c 1 -r 200 -p 80 198.18.4.0/23 -o found &
await_rows found
ip link delete lan
wait $!
expect "found though another interface went" "$(wc -l <found)" 512

if [[ -w /dev/net/tun ]]; then
    read -r _ < <(python3 "$SOURCE/tests/e2e/join_tunnels.py")
    ip link set tun1 netns "$LAB_HOST"
    raise_both_ends tun0 tun1 10.8.0.2/24 10.8.0.1/24
    ip route add 198.18.8.0/24 dev tun0
    for option in -q -X --gateway-mac=00:00:00:00:00:00; do
        same "a tunnel, with $option" "198.18.8.1,10.8.0.2" \
            "$(rows -p 80 "$option" 198.18.8.1 -f saddr,daddr --no-header-row)"
    done
else
    echo "skipped: no access to tun devices"
fi

if ip link add link scan0 name tagged type vlan id 5 2>/dev/null; then
    on_host ip link add link host0 name tagged type vlan id 5
    raise_both_ends tagged tagged 10.5.0.2/24 10.5.0.1/24
    same "a VLAN" "10.5.0.1" "$(rows -p 80 10.5.0.1)"
else
    echo "skipped: this kernel has no VLAN devices"
fi

"$SMARTSCAN" -q -r 100 -p 80 198.18.16.0/20 -o kept &
await_rows kept
ip link delete scan0
SECONDS=0 status=0
wait $! || status=$?
same "status once the scan's own interface is gone" 1 "$status"
expect "seconds until then" "$SECONDS" 0 5
expect "rows kept" "$(wc -l <kept)" 1 4095
