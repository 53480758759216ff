#!/usr/bin/env bash
# Uses bundles, unfinished scans and metadata of format version 1. The planner may have changed
# since they were written, so a scan is held to its promise, not to the probes that it once sent.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
tar -xf "$SOURCE/tests/fixtures/version-1.tar.xz"
scan=("$SMARTSCAN" -q -p "80,443" -w "$scratch/nets.txt" --replay "$scratch/world.csv")

pairs() { grep '^10' "$1" | cut -d, -f1,2 | sort; }

# sound RESULTS METADATA TPR
sound() {
    same "rows written twice in $1" "" "$(pairs "$1" | uniq -d)"
    same "closed pairs in $1" "" "$(comm -23 <(pairs "$1") <(pairs world.csv))"
    holds "$2" '.complete and .probes <= .pairs'
    for port in 80 443; do
        local found open
        found=$(pairs "$1" | grep -c ",$port\$")
        open=$(grep -c ",$port\$" world.csv)
        # One scan in twenty may fall a little short of its promise.
        holds "$2" ".ports[\"$port\"] | .found == $found and .recall_lower_bound >= $3 and
            $found / $open >= 1 - 1.5 * (1 - $3)"
    done
}

for method in adaptive sequential parallel; do
    "${scan[@]}" --mmdb places.mmdb --model "bundles/$method" --tpr 0.9 -e 1 -o open.csv -m scan.json
    sound open.csv scan.json 0.9
    holds scan.json ".method == \"$method\" and .probes < 0.6 * .pairs"
done

sed -n 's/,80$//p' world.csv >first.txt
list=("$SMARTSCAN" blocklist -w nets.txt --mmdb places.mmdb --tpr 0.9)
"${list[@]}" -p 80 --model bundles/parallel | cmp - recorded/parallel-blocklist.txt
"${list[@]}" -p 443 --model bundles/sequential --after 80=first.txt |
    cmp - recorded/sequential-blocklist.txt

# resumes NAME TPR OPTION...: from another folder, and without the first run's other inputs
resumes() {
    local folder=$scratch/states/$1
    pairs "$folder/open.csv" >before
    # A state names its output files in full.
    sed -i "s|\"/srv/|\"$scratch/|" "$folder/state/state.json"
    (cd / && "${scan[@]}" "${@:3}" --state "$folder/state")
    same "what $1 leaves" smartscan.lock "$(ls "$folder/state")"
    sound "$folder/open.csv" "$folder/scan.json" "$2"
    holds "$folder/scan.json" '.seed == 7'
}
lost_rows() { comm -23 before <(pairs "states/$1/open.csv"); }

resumes exhaustive 1
holds states/exhaustive/scan.json '.probes == .pairs'

resumes sequential 0.9 --tpr 0.9 --method sequential
same "rows lost by sequential" "" "$(lost_rows sequential)"
holds states/sequential/scan.json '.ports["80"].control_fraction * 1e6 | round == 592826'

resumes adaptive 0.9 --tpr 0.9 -f saddr,sport,control
same "rows lost by adaptive" "" "$(lost_rows adaptive)"
holds states/adaptive/scan.json '.ports["80"].control_fraction * 1e6 | round == 80519'

# This one was killed: only the rows up to its last checkpoint are on record.
head -n 1690 states/weekly/open.csv >checkpointed
resumes weekly 0.9 --tpr 0.9
head -n 1690 states/weekly/open.csv | cmp - checkpointed
holds states/weekly/scan.json '[.inputs[].role] | contains(["database", "history", "model"])'

"$SMARTSCAN" merge -q metadata/{0,1}.json -o merged.csv -m merged.json
cmp merged.csv metadata/merged.csv
figures='[.probes, .pairs, (.ports[] | .found, (.recall_lower_bound * 1e4 | round))]'
same "merged figures" "$(jq -c "$figures" metadata/merged.json)" "$(jq -c "$figures" merged.json)"

# The recorded targets tell a pair that was not probed from one that is gone or skipped.
{ cat metadata/whole.csv && echo 10.0.8.0,80 && echo 10.1.0.1,80; } >older.csv
same "diff" "absent,10.0.8.0,80 not-probed,10.1.0.1,80" \
    "$("$SMARTSCAN" diff older.csv metadata/whole.csv | xargs)"
