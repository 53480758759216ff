#!/usr/bin/env bash
# eval on a network whose savings can be worked out by hand.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

# Of 16,384 addresses, a quarter answer on 80. Half of those answer on 443, and those alone say
# "secure" in their banner; a different half answer on 22. With no database, port 80 can save
# nothing, and the others each save the three quarters that are closed on 80.
awk 'BEGIN {
    for (i = 0; i < 16384; i += 4) {
        address = "10.0." int(i / 256) "." i % 256
        secure = i % 8 == 0
        print address ",80"
        if (secure) print address ",443"
        if (i % 16 < 8) print address ",22"
        printf "{\"ip\":\"%s\",\"data\":{\"http\":{\"result\":{\"server\":\"Example/1 %s\"}}}}\n", address, secure ? "secure" : "plain" >"banners.jsonl"
    }
}' >scan-2025-01-01.csv
awk 'NR % 5 { print } END { for (i = 1; i < 256; i += 4) print "10.0.0." i ",22" }' scan-2025-01-01.csv >scan-2025-02-01.csv
grep ',443$' scan-2025-01-01.csv | cut -d, -f1 >secure.txt
echo 10.0.0.0/18 >universe.txt
evaluate=(eval -q -p "22,443,80" -w universe.txt --runs 1)

"$SMARTSCAN" "${evaluate[@]}" scan-2025-0[12]-01.csv --banners 80=banners.jsonl --subpopulation '<script>=secure.txt' -o report >printed.txt
grep -q 'different data' printed.txt

# saves METHOD PORT SHARE
saves() {
    awk -F, -v key="$1,$2,0.99," -v share="$3" 'index($0, key) == 1 { near = ($4 - share) ^ 2 < 0.02 ^ 2 } END { exit !near }' report/savings.csv ||
        fail "$1 on $2 does not save $3: $(grep "^$1,$2,0.99," report/savings.csv)"
}
same "columns" method,port,tpr,savings "$(head -n 1 report/savings.csv | tr -d '\r')"
same "the leading port" 80 "$(sed -n 2p report/figure-21.3-given-first.csv | cut -d, -f1)"
saves parallel overall 0
saves sequential 80 0
saves sequential 443 0.75
saves sequential 22 0.75
saves sequential overall 0.5
saves sequential-active overall 0
saves stateful 443 0.875
grep -q '^80,0\(\.0*\)\?\s*$' report/table-21.6-churn.csv || fail "port 80 has no new responder"
grep -q 'script.*,443,2048,sequential,1' report/table-21.7-coverage.csv
if grep -q '<script>' report/report.html; then
    fail "a name became markup"
fi
for name in table-21.{1-features,2-parallel,3-upper-bound,4-sequential,5-overall} live-scans recall-by-{as,country}; do
    ls "report/$name".{csv,md,tex} >/dev/null
done
ls report/figure-21.{3-given-first,3-received-last,4-savings,5-drift}.{svg,png} >/dev/null

# A sample of addresses needs its probe log, and gives the same tables each time.
"$SMARTSCAN" -q -d -p 80 -w universe.txt -n 20% -e 1 --probe-log - | cut -d, -f1 >sample.txt
"$SMARTSCAN" -q -p 22,443,80 -I sample.txt --replay scan-2025-01-01.csv -o sample.csv --probe-log sample.log
for folder in first second; do
    "$SMARTSCAN" "${evaluate[@]}" sample.csv --probed sample.log -o $folder >/dev/null
done
diff -r -x report.html first second

"$SMARTSCAN" -q -p 22,443,80 -w universe.txt --replay scan-2025-01-01.csv --tpr 0.9 -o skipped.csv -m record.json
refuses "give its probe log with --probed" "${evaluate[@]}" skipped.csv -o refused
refuses "port 25 has no rows" "${evaluate[@]}" -p 80,25 sample.csv -o refused
refuses "PORT=FILE" "${evaluate[@]}" sample.csv --banners banners.jsonl -o refused
