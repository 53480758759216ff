#!/usr/bin/env bash
# Live scans that are killed, interrupted, or lose their replies. KILLS sets how many kills.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
# shellcheck source=tests/e2e/test_host.sh
. "$SOURCE/tests/e2e/test_host.sh"
RANDOM=1

made_up_results 1 | sed -n 's/^10\.0\.\(.*,80\)$/198.18.\1/p' | awk -F. '$3 < 128' | sort >open.csv
cut -d, -f1 open.csv | sort >open.txt
start_listeners 80
answer_from open.csv
scan=("$SMARTSCAN" -q -p 80 198.18.0.0/17 -c 1 -o out.txt -m out.json)

for tpr in 1 0.9; do
    kills=0
    while [ $kills -lt "${KILLS:-1}" ]; do
        take_probe_count >/dev/null
        rerun=("${scan[@]}" -e "$kills" --tpr "$tpr" --state state)
        before=$kills
        while [ $kills -lt "${KILLS:-1}" ] && ! timeout --foreground -s KILL "$((700 + RANDOM % 2800))e-3" "${rerun[@]}"; do
            kills=$((kills + 1))
        done
        [ ! -e state/state.json ] || "${rerun[@]}"
        same "doubled rows" "" "$(sort out.txt | uniq -d)"
        same "rows that are not open" "" "$(sort out.txt | comm -23 - open.txt)"
        recall=$(jq -n "$(wc -l <out.txt) / $(wc -l <open.txt)")
        echo "--tpr $tpr, $((kills - before)) kills: recall $recall, $(jq .probes out.json) probes on record"
        holds out.json ".complete and .ports[\"80\"].recall_lower_bound >= $tpr and $recall >= 2 * $tpr - 1 - ($tpr - 1) / 2"
        holds out.json "$(take_probe_count) <= .probes + 20000 * $((kills - before))"
    done
done

# Without --state, a signal still flushes the results and writes the metadata.
status=0
rm out.txt
"${scan[@]}" -e 1 -r 1000 2>/dev/null &
until [ -s out.txt ]; do
    kill -0 $!
    sleep 0.05
done
kill -TERM $!
wait $! || status=$?
same "status after SIGTERM" 143 $status
holds out.json ".complete == false and .ended_by == \"signal\" and .success_unique == $(wc -l <out.txt) and .success_unique > 0"

# Replies stop half-way: the scan fails, and continues once they are back.
rm out.txt
(
    until [ -s out.txt ]; do sleep 0.1; done
    sleep 1.5
    on_host nft insert rule ip test_host input drop
) &
refuses "replies have stopped" "${scan[@]:1}" -e 1 -r 5000 --state state
holds out.json '.complete == false and .ports["80"].recall_lower_bound == 0'

# With no reply at all, no recall is claimed.
"$SMARTSCAN" -q -p 80 198.18.0.0/24 -c 0.2 -m silent.json
holds silent.json '.complete and .ports["80"].recall_lower_bound == 0'

answer_from open.csv
"${scan[@]}" --state state
sort out.txt | cmp - open.txt

# Most of the newest history's responders are silent.
seq -f '198.18.5.%g' 1 20 >gone.txt
refuses "newest history" -q -p 80 198.18.0.0/21 -c 0.5 -e 1 --tpr 0.9 --history gone.txt -m out.json
holds out.json '.ports["80"].recall_lower_bound == 0'

# The first hit reaches a pipe at once, and a reader that has left ends the scan.
for disposition in - ''; do
    SECONDS=0
    status=0
    (
        # shellcheck disable=SC2064
        trap "$disposition" PIPE
        "$SMARTSCAN" -q -p 80 198.18.0.0/17 -e 1 -r 500 2>pipe.err | head -n 1 >first.txt
    ) || status=$?
    if [ $status -ne 1 ] || [ $SECONDS -gt 10 ] || [ ! -s first.txt ]; then
        fail "piped into head: status $status after $SECONDS s"
    fi
done
