#!/usr/bin/env bash
# The command line, through replays and dry runs.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

made_up_results 1 >truth.csv
replay=(-p "80,443" 10.0.0.0/16 --replay truth.csv -e 1)

"$SMARTSCAN" demo >demo.txt
grep -q synthetic demo.txt || fail "the demo does not say that it is synthetic"

# Without --tpr: every pair, no header, unique successes.
"$SMARTSCAN" -q "${replay[@]}" -m all.json 2>quiet.err | sort >all.csv
tail -n +2 truth.csv | sort | cmp - all.csv
holds all.json '.probes == 131072 and .pairs == 131072 and .complete and .ports["80"].recall_lower_bound == 1'
same "stderr under -q" "" "$(cat quiet.err)"

# With it: fewer probes, each logged once, and the same again on one core.
"$SMARTSCAN" "${replay[@]}" --tpr 0.9 -o smart.csv -m smart.json --probe-log first.log 2>summary.txt
holds smart.json '.probes < .pairs and (.ports | map(.recall_lower_bound >= 0.9) | all)'
holds smart.json "(.ports | map(.found) | add) == $(wc -l <smart.csv) and .probes == $(sort -u first.log | wc -l)"
same "rows that are not open" "" "$(sort smart.csv | comm -23 - all.csv)"
grep -q 'at least' summary.txt || fail "no closing table"
taskset -c "$(taskset -cp $$ | grep -oP ': \K\d+')" "$SMARTSCAN" -q "${replay[@]}" --tpr 0.9 -o /dev/null --probe-log - | cmp - first.log

# Formats and fields.
"$SMARTSCAN" -q "${replay[@]}" --tpr 0.9 -O json -f saddr,sport,control,answers_all >rows.json
same "json rows" "$(cat smart.csv)" "$(jq -r '"\(.saddr),\(.sport)"' rows.json)"
marked=$(jq -s 'map(select(.control and .sport == 80)) | length' rows.json)
holds smart.json ".ports[\"80\"] | ($marked - .control_fraction * $(grep -c ',80$' all.csv) | fabs) < 4 * ($marked | sqrt)"
same "csv header" "sport,saddr" "$("$SMARTSCAN" -q "${replay[@]}" -f sport,saddr | sed -n 1p)"
same "rows under -N" 7 "$("$SMARTSCAN" -q "${replay[@]}" -N 7 | wc -l)"

# Dry runs: a keyed order, and limits.
order() { "$SMARTSCAN" -q -d -p 80 10.0.0.0/24 --probe-log - "$@"; }
same "the same seed" "$(order -e 5)" "$(order -e 5)"
[ "$(order -e 5)" != "$(order -e 6)" ] || fail "another seed gives the same order"
same "distinct pairs" 256 "$(order | sort -u | wc -l)"
same "-n 25%" 64 "$(order -n 25% | wc -l)"
same "printed packets" 4 "$("$SMARTSCAN" -q -d -p 80 10.0.0.0/30 | grep -c 'daddr: 10.0.0.')"
"$SMARTSCAN" -q -d -p 1-5 -n 10 -m internet.json >/dev/null
holds internet.json '.pairs == 5 * 3702258432 and .probes == 10'

# Bundles.
for method in sequential parallel; do
    "$SMARTSCAN" -q "${replay[@]}" --tpr 0.9 --method $method --save-model model -o /dev/null
    holds model/manifest.json ".version == 1 and .method == \"$method\" and (.thresholds[\"443\"] | length) > 0"
    "$SMARTSCAN" -q "${replay[@]}" --tpr 0.9 --model model --save-model model -o /dev/null -m loaded.json
    holds loaded.json ".method == \"$method\" and (.ports | map(.recall_lower_bound >= 0.9) | all)"
done
same "what saving leaves behind" model "$(echo model*)"

# Every mistake is found before -o is touched.
echo precious >kept.csv
kept=(-o kept.csv)
refuses "--tpr is a share" "${replay[@]}" "${kept[@]}" --tpr 99
refuses "'--frobnicate' is not an option" "${replay[@]}" "${kept[@]}" --frobnicate
refuses "no port" 10.0.0.0/24 "${kept[@]}"
refuses "cannot open absent.txt" "${replay[@]}" "${kept[@]}" -b absent.txt
refuses "cannot open absent.mmdb" "${replay[@]}" "${kept[@]}" --mmdb absent.mmdb
refuses "no output field 'sadr'" "${replay[@]}" "${kept[@]}" -f sadr
refuses "cannot write absent/m.json" "${replay[@]}" "${kept[@]}" -m absent/m.json
refuses "two outputs" "${replay[@]}" "${kept[@]}" -m ./kept.csv
refuses "also an input" "${replay[@]}" -o ./truth.csv
refuses "which saving a model would delete" "${replay[@]}" "${kept[@]}" --save-model .
refuses "no model for port 22" "${replay[@]}" "${kept[@]}" -p 22 --tpr 0.9 --model model
refuses "give --yes" -p 80 "${kept[@]}"
jq '.features = ["city=Oslo"]' model/manifest.json >manifest && cp -r model needy && mv manifest needy/manifest.json
refuses "needs the field city" "${replay[@]}" "${kept[@]}" --tpr 0.9 --model needy
truncate -s 500 model/port-80.json
refuses "port-80.json is unusable" "${replay[@]}" "${kept[@]}" --tpr 0.9 --model model
same "the output file after each refusal" precious "$(cat kept.csv)"
refuses "No space left" -q "${replay[@]}" -o /dev/full
