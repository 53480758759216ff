#!/usr/bin/env bash
# The commands in docs/examples, against the lab's test host.
# shellcheck source=tests/e2e/recipes.sh
source "$SOURCE/tests/e2e/recipes.sh"
cp targets.txt own-networks.txt

# recipe FILE PATTERN: the command of the line that matches, with this folder's paths.
recipe() {
    grep -m1 -- "$2" "$examples/$1" |
        sed 's|.*smartscan-periodic|smartscan-periodic|; s|/[a-z/]*/smartscan/||g; s|$| -c 0.2 -e 1|'
}

weekly=$(recipe crontab '^17')
same "the service's command" "$weekly" "$(recipe smartscan.service ^ExecStart)"
same "output of a good run" "" "$(sh -c "$weekly" 2>&1)"

# interrupt: kills a slow run of the weekly scan, once it has written a row.
interrupt() {
    local before
    before=$(cat weekly/*.csv | wc -l)
    setsid sh -c "$weekly -r 300" &
    await eval "((\$(cat weekly/*.csv | wc -l) > $before))"
    kill -KILL -- "-$!"
    wait "$!" 2>/dev/null || true
    sleep 0.3
    [ -e weekly/state/state.json ] || fail "the scan was not interrupted"
}

interrupt
sh -c "$(recipe crontab ^@reboot)"
sh -c "$(recipe crontab ^@reboot)"
runs=(weekly/*.json)
same "runs after a reboot" 2 "${#runs[@]}"
interrupt
echo '{"complete": false}' >weekly/2000-01-01T000000Z.json
: >weekly/2000-01-01T000000Z.csv
sh -c "$weekly"
rm weekly/2000-*
runs=(weekly/*.json)
same "runs" 4 "${#runs[@]}"
for i in 0 1 2 3; do
    holds "${runs[i]}" ".complete and ([.inputs[] | select(.role == \"history\")] | length) == $i"
    finds_all "${runs[i]%.json}.csv"
done

inventory=$(recipe crontab '^43')
sh -c "$inventory"
grep -vx 198.18.3.7,443 open.csv >fewer.csv
answer_from fewer.csv
sh -c "$inventory"
same "the inventory's change" gone,198.18.3.7,443 "$(smartscan diff inventory/*.csv)"
answer_from open.csv

options=(--seed 5 -p "80,443" -w targets.txt -c 0.2)
for task in 0 1; do
    SLURM_ARRAY_TASK_ID=$task shards.sbatch slurm 2 "${options[@]}"
done
smartscan merge -q slurm/shard-*.json >merged.csv
finds_all merged.csv

# One shard fails at first, and only that one runs again.
mkdir -p "by parallel/shard-2.csv"
! HOME=$PWD parallel-shards "by parallel" 4 "${options[@]}" 2>/dev/null || fail "a shard failed unseen"
rmdir "by parallel/shard-2.csv"
take_probe_count >/dev/null
HOME=$PWD parallel-shards "by parallel" 4 "${options[@]}"
holds "by parallel/shard-2.json" ".probes == $(take_probe_count)"
finds_all "by parallel/all.csv"
