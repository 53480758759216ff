#!/usr/bin/env bash
# Ten scans of a churning network with one seed, each fed the results and model of those before.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

inputs=()
short=0
made_up_results 1 >truth.csv
for week in $(seq 10); do
    # A fifth of the hosts leave, and others come, some of them in new /24s.
    {
        awk -v seed="$week" 'BEGIN { srand(seed) } NR == 1 || rand() < 0.8' truth.csv
        made_up_results $((100 + week)) | awk -F. -v week="$week" -v OFS=. \
            'NR > 1 && NR % 5 == 0 { $3 = ($3 + int(week / 3)) % 256; print }'
    } | awk '!seen[$0]++' >next.csv
    mv next.csv truth.csv
    "$SMARTSCAN" -q -p 80,443 10.0.0.0/16 --replay truth.csv --tpr 0.9 -e 7 "${inputs[@]}" \
        --save-model model -o "week$week.csv" -m "week$week.json"
    holds "week$week.json" '.method == "adaptive" and .probes < 0.6 * .pairs'
    for port in 80 443; do
        found=$(grep -c ",$port\$" "week$week.csv")
        open=$(grep -c ",$port\$" truth.csv)
        echo "week $week, port $port: $found of $open"
        [ $((100 * found)) -ge $((87 * open)) ] || fail "recall has decayed"
        [ $((10 * found)) -ge $((9 * open)) ] || short=$((short + 1))
    done
    [ "$week" -gt 1 ] || inputs=(--model model)
    inputs+=(--history "week$week.csv")
done
[ "$short" -le 3 ] || fail "$short of 20 port scans fell short"
holds week10.json '[.inputs[] | select(.role == "history")] | length == 9'
refuses "trained on the ports" -p 22 10.0.0.0/16 --replay truth.csv --tpr 0.9 --model model
refuses "need the method adaptive" -p 80 10.0.0.0/16 --replay truth.csv --method parallel --pooled
