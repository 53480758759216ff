#!/usr/bin/env bash
# UDP and ICMP probes: their payloads, their errors, and prediction.
# shellcheck source=tests/e2e/wire_common.sh
source "$SOURCE/tests/e2e/wire_common.sh"

# predicts PORT ARGUMENT...
predicts() {
    sed -n "s/,$1\$//p" open.csv | sort >truth
    "$SMARTSCAN" "${@:2}" -q -c 1 --tpr 0.95 --seed 1 198.18.0.0/16 -m meta.json -o found
    finds_most "$3" found truth
    holds meta.json '.probes < .pairs * 0.7'
}

start_udp_echo 53
start_udp_echo 123
start_udp_echo 443
for link in sendmmsg xdp; do
    same "each port's own payload, by $link" "53,25 123,56 443,1208" \
        "$(rows -M udp -p 53,123,443 198.18.0.1 -f sport,udp_pkt_size --no-header-row --link $link)"
done
same "a closed port" "198.18.0.1,icmp,3,3" "$(rows -M udp -p 9 --probe-args=hex:00 198.18.0.1 \
    -f saddr,classification,icmp_type,icmp_code --no-header-row)"

plant_responders
answer_from open.csv
predicts 80 -M icmp_echoscan
predicts 443 -M udp -p 443 --probe-args=dns
