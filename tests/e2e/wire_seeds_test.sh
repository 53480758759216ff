#!/usr/bin/env bash
# The closed loop with real packets: it finds hosts, and leaves an aliased prefix alone.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

ALIASED=2001:db8:1:a::/64
UNROUTED=2001:db8:1:5::/64

# Eight subnets number their hosts from 1 to 40, and every other host is a seed.
for subnet in 1 2 3 4 5 6 7 a; do
    for host in {1..40}; do
        printf '2001:db8:1:%s::%x\n' $subnet "$host" >>"half$(((host + 16#$subnet) % 2))"
    done
done
grep -v -e :a:: -e :5:: half1 | sort >hidden
cat hidden <(echo $ALIASED) >planted
start_listeners 80
answer6_from planted
count6 aliased "ip6 daddr $ALIASED tcp flags == syn"
count6 unrouted "ip6 daddr $UNROUTED"
ip route add blackhole $UNROUTED

"$SMARTSCAN" -c 1 -p 80 --seeds half0 -n 2000 -w <(echo 2001:db8:1::/48) --seed 1 \
    --probe-log log -o found 2>notes || fail "$(cat notes)"
finds_most "planted hosts" found hidden
expect "times that the aliased prefix is named" "$(grep -cF "$ALIASED is aliased" notes)" 1
expect "aliased prefixes" "$(grep -c "is aliased" notes)" 1
expect "probes that reached it" "$(counted6 aliased)" 1 100
expect "those among the scan's last 500" "$(tail -n 500 log | grep -c ^2001:db8:1:a:)" 0
expect "guesses without a route" "$(grep -c ^2001:db8:1:5: log)" 1 2000
expect "those that left" "$(counted6 unrouted)" 0

ip -6 route delete default
refuses "no route to 2001:db8:1:1::1" -q -p 80 --seeds half0 -n 100 -w <(echo 2001:db8:1::/48)
