#!/usr/bin/env bash
# bgp train and bgp eval, on made-up features around the paper's events.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
events=$SOURCE/docs/examples/bgp-events.csv

# series AS START MINUTES: as from bgp features; the features fall for MINUTES after START
series() {
    awk -v as="$1" -v start="$(date -ud "$2" +%s)" -v minutes="$3" 'BEGIN {
        srand(as)
        for (i = -30; i <= 50; i++) {
            level = i > 0 && 5 * i <= minutes ? 1 : 5
            if (i == -30) printf "%d,%d,,,\n", start + 300 * i, as
            else printf "%d,%d,%f,%f,%f\n", start + 300 * i, as, level + rand() / 9, level + rand() / 9, level + rand() / 9
        }
    }'
}
header=time,asn,closeness,eigenvector,pagerank
{
    echo $header
    series 4761 "2014-04-02 18:25" 150
    series 64500 "2014-04-02 18:25" 0
} >indosat.csv
{
    echo $header
    series 4788 "2015-06-12 08:43" 182
} >tm.csv

"$SMARTSCAN" bgp eval -q --events "$events" indosat.csv tm.csv -o report >/dev/null
for row in {nb,dt,rf,svm,mlp,'"detector, held out"'}; do
    same "$row" "$row,causal,1.000,1.000,1.000,1.000,1.000,0.000,1.000,0" "$(grep "^$row,causal" report/summary.csv | tr -d '\r')"
done
for file in report.html table4-svm.tex single-features.csv rules.md figure{1-2,2-2,3-mlp,4}.svg; do
    [ -s "report/$file" ] || fail "no $file"
done

# The same windows as a labelled table, saved by a spreadsheet, give the same model.
"$SMARTSCAN" bgp train --events "$events" indosat.csv tm.csv -o timed.json 2>said
grep -q "flags 0.0% of the 68 quiet windows" said || fail "train said: $(cat said)"
holds timed.json '.version == 1 and .classifier == "nb" and .search_f1 == 1'
{
    printf '\xef\xbb\xbfLeaks\r\nEvent;Category;Window;Label;Closeness;Eigenvector;PageRank\r\n;;\r\n'
    awk -F, -v OFS=';' -v ORS='\r\n' 'FNR > 1 {
        print $2, $2 == 64500 ? "quiet" : "leak", FNR, ($3 != "" && $3 < 2), $3, $4, $5
    }' indosat.csv tm.csv
} >labelled.csv
"$SMARTSCAN" bgp train -q labelled.csv -o labelled.json
cmp timed.json labelled.json

refuses "--events FILE" bgp train tm.csv -o model.json
refuses "at least two" bgp eval --events "$events" tm.csv -o report
refuses "no window belongs to an event" bgp train labelled.csv --category hijack -o model.json
refuses 'no feature "load"' bgp train labelled.csv --features load -o model.json
refuses "there are nb, dt" bgp eval labelled.csv --classifier knn -o report
refuses labelled.csv bgp train labelled.csv -o labelled.csv
cat tm.csv tm.csv >twice.csv
refuses "no later than the one before" bgp train --events "$events" twice.csv -o model.json
head -10 tm.csv >short.csv
refuses "AS4788 has 8 windows" bgp train --events "$events" indosat.csv short.csv -o model.json
head -34 tm.csv >early.csv
refuses "2 anomalous" bgp train --events "$events" early.csv -o model.json
sed '5s/,[^,]*$/,n\/a/' tm.csv >text.csv
refuses 'pagerank is "n/a"' bgp train --events "$events" text.csv -o model.json
sed '5s/,[^,]*$/,/' tm.csv >gap.csv
refuses '"pagerank" is empty' bgp train --events "$events" gap.csv -o model.json
sed -E 's/^[0-9]+/&000/' tm.csv >milliseconds.csv
refuses "in seconds since 1970" bgp train --events "$events" milliseconds.csv -o model.json
printf 'name,as,start,duration\nTM,AS4788,12/06/2015,182\n' >dates.csv
refuses "write the start" bgp train --events dates.csv tm.csv -o model.json
[ ! -e model.json ] || fail "a refused run left a model"
