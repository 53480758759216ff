#!/usr/bin/env bash
# bgp dump, bgp prefixes and --rib, on a made-up table.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

# route FIRST SECOND THIRD LENGTH ORIGIN: a TABLE_DUMP record of 41 bytes
route() {
    printf '%b' "$(printf '\\x%02x' 0 0 0 100 0 12 0 1 0 0 0 29 0 0 0 0 "$1" "$2" "$3" 0 "$4" 1 \
        0 0 0 0 10 0 0 1 0 7 0 7 64 2 4 2 1 0 "$5")"
}
{
    route 0 0 0 0 1
    route 10 0 0 16 2
    for block in $(seq 0 16 255); do route 10 0 "$block" 22 3; done
    route 11 0 0 9 4
    route 11 128 0 9 5
} >rib
"$SMARTSCAN" bgp dump rib >lines
same "lines" 20 "$(wc -l <lines)"

gzip -c rib >rib.gz
bzip2 -c rib >rib.bz2
cat rib.gz rib.gz >twice.gz
cat rib.bz2 rib.bz2 >twice.bz2
route 12 0 0 8 6 | xz >other.xz
"$SMARTSCAN" bgp dump other.xz >other
"$SMARTSCAN" bgp dump twice.gz other.xz - twice.bz2 other.xz rib < <(cat rib.bz2) |
    cmp - <(cat lines lines other lines lines lines other lines)

# A cut file gives its whole records, and the next file is still read.
head -c -4 rib.gz >cut.gz
head -c 100 rib >cut.mrt
"$SMARTSCAN" bgp dump cut.gz cut.mrt other.xz >out 2>err && fail "cut files gave status 0"
cmp out <(cat lines <(head -n 2 lines) other)
same "messages" "cut.gz: offset 820,cut.mrt: offset 82" "$(grep -o 'cut\.[a-z]*: offset [0-9]*' err | paste -sd,)"
head -c -20 rib.bz2 >cut.bz2
: >empty.bz2
refuses "cut.bz2: offset 0" bgp dump cut.bz2
refuses "the file is empty" bgp dump empty.bz2
refuses "not an MRT file" bgp prefixes lines
refuses "cannot open absent" bgp dump rib absent
"$SMARTSCAN" bgp dump rib >/dev/full 2>err && fail "a full disk gave status 0"

same "routed space" "11.0.0.0/8 12.0.0.0/8" "$("$SMARTSCAN" bgp prefixes rib.gz other.xz | xargs)"
refuses "no table of IPv6 routes" bgp prefixes -6 rib
refuses "is also an input" bgp prefixes rib -o rib

made_up_results 1 >truth.csv
scan=("$SMARTSCAN" -q -p "80,443" 10.0.0.0/16 --replay truth.csv -e 1 --tpr 0.9 --method parallel)
refuses "cut.gz: offset 820" "${scan[@]:1}" --rib cut.gz
"${scan[@]}" --rib rib.gz -o whole.csv -m whole.json --probe-log whole.log --save-model model
holds whole.json ".inputs[] | select(.role == \"rib\") | .blake2b_256 == \"$(b2sum -l 256 <rib | cut -c-64)\""
# The /22s, a quarter of the targets, hold nearly every responder, and only the table shows them.
holds whole.json '.probes < 131072 / 2'
refuses "needs the field" "${scan[@]:1}" --model model

echo 10.0.0.0/16 >nets.txt
"$SMARTSCAN" train -q -p 80 -w nets.txt truth.csv --method parallel --rib rib -o trained
holds trained/manifest.json '.features | index("as_number=3")'
export=(blocklist -q -p 80 -w nets.txt --model trained --tpr 0.9)
refuses "needs the field" "${export[@]}"
"$SMARTSCAN" "${export[@]}" --rib rib -o skip.txt
same "addresses that the blocklist keeps" 16384 \
    "$("$SMARTSCAN" -q -d -p 80 -w nets.txt -b skip.txt --probe-log - | wc -l)"
"$SMARTSCAN" eval -q -p 80 -w nets.txt truth.csv --rib rib --runs 1 -o report >/dev/null
same "eval's savings from the table alone" 0.75 \
    "$(awk -F, '/^parallel,80,0.9,/ { printf "%.2f", $4 }' report/savings.csv)"

(ulimit -f 200 && ! "${scan[@]}" --rib rib.gz -o out.csv --probe-log out.log --state state 2>/dev/null)
rm rib.gz
"${scan[@]}" --rib rib.gz --state state
cmp whole.log out.log
