#!/usr/bin/env bash
# smartscan diff calls a pair gone only when the newer scan probed it.
# shellcheck source=tests/e2e/common.sh
source "$SOURCE/tests/e2e/common.sh"

# gives STATUS ROWS ARGUMENT...
gives() {
    local status=0
    "$SMARTSCAN" diff "${@:3}" >rows 2>notes || status=$?
    same "diff ${*:3}" "$1 $2" "$status $(xargs <rows)"
}

printf '%s\n' 10.0.0.1,80 10.0.0.2,80 10.0.0.3,80 10.0.0.2,22 10.0.0.1,80 >old.csv
printf '%s\n' 10.0.0.1,80 10.0.0.3,80 10.0.0.9,443 >world.csv
echo 10.0.0.3 >block.txt
"$SMARTSCAN" -q -p 80,443 10.0.0.0/24 -b block.txt --replay world.csv -o new.csv -m new.json \
    --probe-log log.csv

known="not-probed,10.0.0.2,22 gone,10.0.0.2,80 not-probed,10.0.0.3,80 new,10.0.0.9,443"
unknown="absent,10.0.0.2,22 absent,10.0.0.2,80 absent,10.0.0.3,80 new,10.0.0.9,443"
gives 0 "" old.csv old.csv
gives 1 "$known" old.csv new.csv
same "notes" "" "$(cat notes)"
cp new.csv copy.csv
gives 1 "$known" old.csv copy.csv -m new.json
gives 1 "$known" old.csv copy.csv --probe-log log.csv
gives 1 "${unknown//absent/gone}" old.csv copy.csv --exhaustive
gives 1 "$unknown" old.csv copy.csv
grep -q "nothing says" notes || fail "a doubt must be explained"
jq '.complete = false' new.json >cut.json
gives 1 "$unknown" old.csv new.csv -m cut.json
printf '%s\n' 10.0.0.1 10.0.0.2 10.0.0.9 >list.txt
"$SMARTSCAN" -q -p 80,443 -I list.txt --replay world.csv -o new.csv -m new.json
gives 1 "$known" old.csv new.csv
sed -i s/9/3/ list.txt
gives 1 "$unknown" old.csv new.csv
grep -q "list.txt has changed" notes || fail "a changed list must be named"

echo 10.0.0.1 >bare.txt
echo 10.0.0.2 >other.txt
gives 1 "gone,10.0.0.1 new,10.0.0.2" bare.txt other.txt --exhaustive
gives 1 "new,10.0.0.9,443" 80=bare.txt new.csv
gives 2 "" bare.txt copy.csv
gives 2 "" old.csv missing.csv
gives 2 "" old.csv
gives 2 "" --no-such-option old.csv new.csv

# IPv6 rows follow the IPv4 ones, and are judged alike.
printf '%s\n' 2001:db8::10,80 2001:DB8::0002,80 2001:db8::1,80 2001:db8::3,80 10.0.0.2,80 >old6.csv
printf '%s\n' 2001:db8::1,80 2001:db8::9,80 10.0.0.1,80 >world6.csv
printf '%s\n' 2001:db8::{1,2,9,10} 10.0.0.1 >hitlist.txt
"$SMARTSCAN" -q -e 1 -p 80 -I hitlist.txt -b <(echo 224.0.0.0/4) --replay world6.csv -o new6.csv -m new6.json --probe-log log6.csv
mixed="new,10.0.0.1,80 not-probed,10.0.0.2,80 gone,2001:db8::2,80 not-probed,2001:db8::3,80"
mixed+=" new,2001:db8::9,80 gone,2001:db8::10,80"
gives 1 "$mixed" old6.csv new6.csv
cp new6.csv copy6.csv
gives 1 "$mixed" old6.csv 80=copy6.csv --probe-log log6.csv
gives 0 "" old6.csv old6.csv

# Under --tpr, all that is called gone must be in the probe log.
made_up_results 1 >first.csv
made_up_results 2 >second.csv
scan=("$SMARTSCAN" -q -p "80,443" 10.0.0.0/16 --tpr 0.9 --seed 1 --replay second.csv)
"${scan[@]}" --history first.csv -o with.csv -m with.json --probe-log with.log
"$SMARTSCAN" diff first.csv with.csv >by-metadata || true
"$SMARTSCAN" diff first.csv with.csv --probe-log with.log >by-log || true
grep -q ^gone by-log || fail "nothing is gone"
cmp by-metadata by-log || fail "the metadata and the probe log disagree"
"${scan[@]}" -o without.csv -m without.json
"$SMARTSCAN" diff first.csv without.csv >rows 2>notes || true
same "labels without a history" "absent new" "$(cut -d, -f1 rows | sort -u | xargs)"
