#!/usr/bin/env bash
# Run by scripts/check-threads, in the lab: a small job for each place that starts threads.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

run() {
    echo "smartscan $*"
    "$SMARTSCAN" "$@" >out 2>err || fail "$(cat err)"
}

on_the_wire() {
    local scan=(-p "80,443" -c 1 --seed 1 198.18.0.0/19)
    plant_responders
    start_listeners 80 443
    answer_from open.csv
    run "${scan[@]}" --link xdp -o all.csv
    run "${scan[@]}" --tpr 0.9 --state state --probe-log log -m metadata -o rows
    run "${scan[@]}" --tpr 0.9 --method sequential

    echo "a scan whose rate is raised, and which is then interrupted"
    "$SMARTSCAN" -q "${scan[@]}" -r 1000 -o slow &
    await_rows slow
    kill -USR1 $!
    kill -TERM $!
    ! wait $! || fail "it was not interrupted"

    echo "a scan of its own subnet, on a terminal"
    ip address add 198.19.1.2/28 dev scan0
    TERM=xterm script -qec "'$SMARTSCAN' -p 80 -c 1 --seed 1 198.19.1.0/28 198.18.5.0/24" /dev/null >out

    for host in {1..20}; do
        printf '2001:db8:1:%x::%x\n' $((host % 4)) $((2 * host))
    done >seeds
    run -p 80 -c 1 --seed 1 --seeds seeds -n 1000 -w <(echo 2001:db8:1::/48)
}

learning() {
    echo 198.18.0.0/21 >universe
    local corpus=(-p "80,443" -w universe open.csv)
    run train "${corpus[@]}" --method parallel -o bundle
    run blocklist -p 80 -w universe --tpr 0.9 --model bundle
    run eval "${corpus[@]}" --runs 1 -o report
    run ipv6 train --seeds seeds -o model --layers 1 --feed-forward 16 --threads 2 --epochs 1
    run ipv6 generate --seeds seeds --generator 6veclm --model model -n 30 --temperature 1
}

routing() {
    # A TABLE_DUMP record, so many times that the unpacker has to wait for its reader.
    python3 -c '
import gzip, sys
record = "00000064000c00010000001d 000000000b000000 0801000000000a000001 0007 0007 40020402010004"
sys.stdout.buffer.write(gzip.compress(bytes.fromhex(record) * 150000))' >rib.gz
    run bgp prefixes rib.gz rib.gz rib.gz

    awk 'BEGIN { for (i = 2; i < 300; i++) print i, int(i / 2) "\n" i, 1 + i * i % (i - 1) }' >edges
    run bgp features --graph edges --all

    awk 'BEGIN {
        print "event,category,window,label,a,b"
        for (i = 0; i < 120; i++) {
            odd = i % 60 >= 45
            printf "%d,leak,%d,%d,%f,%f\n", i / 60, i, odd, rand() + 9 * odd, rand() + 9 * odd
        }
    }' >windows.csv
    run bgp eval windows.csv -o bgp-report
}

on_the_wire
learning
routing
