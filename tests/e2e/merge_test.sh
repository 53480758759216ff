#!/usr/bin/env bash
# smartscan merge, on the shards of replayed scans.
# shellcheck source=tests/e2e/common.sh
source "$SOURCE/tests/e2e/common.sh"
made_up_results 1 >world.csv

# shards FOLDER COUNT OPTION...
shards() {
    mkdir "$1"
    for ((i = 0; i < $2; i++)); do
        "$SMARTSCAN" -q --replay world.csv -p 80,443 --seed 1 --shards "$2" --shard "$i" \
            -o "$1/$i.csv" -m "$1/$i.json" "${@:3}"
    done
}

shards plain 3 10.0.0.0/16 -O csv
mv plain moved
"$SMARTSCAN" merge -q moved/{2,0,1}.json -o all.csv -m all.json
same "header" saddr,sport "$(head -1 all.csv)"
cmp <(sort all.csv) <(sort world.csv) || fail "the merged rows differ"
holds all.json '.complete and .pairs == 131072 and .probes == .pairs and .merged_shards == 3 and
    .blocklist_total_allowed == 65536 and .ports["80"].recall_lower_bound == 1'
printf '%s\n' 10.0.200.0,80 | cat world.csv - >before.csv
same "diff with a merged scan" gone,10.0.200.0,80 "$("$SMARTSCAN" diff before.csv all.csv)"

shards other 3 10.0.0.0/17 -O csv
refuses "shard 1" merge moved/{0,2}.json
refuses "shard 0 is given twice" merge moved/{0,0,1,2}.json
refuses "other/1.json are not shards of one scan" merge moved/0.json other/1.json moved/2.json
refuses "also an input" merge moved/*.json -o moved/1.csv
refuses "also an input" merge moved/*.json -o all.csv -m moved/1.json
refuses "earlier merge" merge all.json
refuses "not the metadata" merge world.csv
jq '.complete = false' moved/1.json >moved/cut
refuses "shard 1 (moved/cut) did not finish" merge moved/{0.json,cut,2.json}
sed -i '$d' moved/2.csv
refuses "moved/2.csv has" merge moved/*.json -o all.csv
cmp <(sort all.csv) <(sort world.csv) || fail "a refused merge changed its output"

shards tiny 5 10.0.0.1 -O json
"$SMARTSCAN" merge -q tiny/*.json -o /dev/null -m tiny.json
holds tiny.json '.pairs == 2 and .ports["443"].exhaustive'

shards pooled 2 10.0.0.0/16 --tpr 0.9 --pooled
"$SMARTSCAN" merge -q pooled/*.json -o all.csv -m all.json
holds all.json ".pooled.found == $(wc -l <all.csv) and .ports[\"80\"].recall_lower_bound == null and
    (.pooled | .recall_lower_bound > 0.88 and .recall_lower_bound < .recall_estimate)"
holds all.json '.blocklist_total_allowed == 65536'
printf '%s\n' 10.1.0.1,80 | cat all.csv - >before.csv
same "diff with merged --tpr shards" not-probed,10.1.0.1,80 "$("$SMARTSCAN" diff before.csv all.csv)"
jq '.pooled.recall_lower_bound = 0' pooled/1.json >pooled/unheard
"$SMARTSCAN" merge -q pooled/{0.json,unheard} -o all.csv -m all.json
holds all.json '.pooled.recall_lower_bound == 0'
