#!/usr/bin/env bash
# Trains bundles, scans with them, and hands their blocklists to ZMap and masscan.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

made_up_results 1 >results.csv
echo 10.0.0.0/16 >universe.txt
data=(-p '80,443' -w universe.txt results.csv)

refuses "with -o" train "${data[@]}"
refuses "no method" train "${data[@]}" -o model --method psychic
refuses "cpu or cuda" train "${data[@]}" -o model --device tpu
refuses "needs --method parallel" train "${data[@]}" -o model --device cuda
refuses "would delete" train -p 80 -w universe.txt absent.csv -o .
# No GPU is visible, whatever the library was built with.
if CUDA_VISIBLE_DEVICES='' "$SMARTSCAN" train "${data[@]}" -o model --method parallel --device cuda; then
    fail "--device cuda fell back to the CPU"
fi
[ ! -e model ] || fail "a refused run left a bundle"

# A partial scan's metadata speaks for its own results, and not for a longer name.
"$SMARTSCAN" -q -p 80,443 -w universe.txt --replay results.csv -e 1 -n 10% -o result -m partial.json
refuses "skipped pairs" train -p 80,443 -w universe.txt result -o model

for method in adaptive sequential parallel; do
    "$SMARTSCAN" train "${data[@]}" -o "$method" --method "$method"
    "$SMARTSCAN" -q -p 80,443 -w universe.txt --replay results.csv --tpr 0.9 -e 1 --model "$method" \
        -o /dev/null -m scan.json
    holds scan.json ".method == \"$method\""
done
holds adaptive/manifest.json '.files | any(startswith("port-80"))'
"$SMARTSCAN" train "${data[@]}" -o again --method sequential
diff -r sequential again || fail "the same seed gave another bundle"
awk -F, '$2 == 443 && ++count <= 500 { print $1 }' results.csv >some.txt
"$SMARTSCAN" train "${data[@]}" -o aimed --positives some.txt 2>said
grep -q "from 1000 responders" said || fail "--positives: $(cat said)"

# Whichever port is first, the other is all but closed where that one is.
first=$(jq '.port_order[0]' sequential/manifest.json)
second=$(jq '.port_order[1]' sequential/manifest.json)
sed -n "s/,$first\$//p" results.csv | sort >first.txt
list=(blocklist -p "$second" -w universe.txt --tpr 0.7)
refuses "adaptive bundle" "${list[@]}" --model adaptive
refuses "add --after $first=FILE" "${list[@]}" --model sequential
refuses "PORT=FILE" "${list[@]}" --model sequential --after first.txt
refuses "drop --after" "${list[@]}" --model parallel --after "$first=first.txt"
refuses "no model for port 22" blocklist -p 22 --tpr 0.9 --model parallel
refuses "one port" blocklist -p 80,443 --tpr 0.9 --model parallel
refuses "--tpr is a share" blocklist -p 80 --tpr 99 --model parallel

"$SMARTSCAN" blocklist -p 80 --tpr 1 --model parallel >all.txt
for reserved in 0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 192.168.0.0/16 224.0.0.0/3; do
    grep -qx "$reserved" all.txt || fail "$reserved is not blocked"
done
"$SMARTSCAN" "${list[@]}" --model parallel >outside.txt
same "the fewest CIDRs around a /16" 16 "$(wc -l <outside.txt)"

list+=(--model sequential --after "$first=first.txt")
refuses first.txt "${list[@]}" -o first.txt
echo 10.0.16.0/20 >opted-out.txt
"$SMARTSCAN" "${list[@]}" -b opted-out.txt -o blocked.txt 2>said
grep -q "is an estimate" said || fail "no word on the estimate: $(cat said)"
grep -vE '^10\.0\.(1[6-9]|2[0-9]|3[01])\.' first.txt >expected

# In this sample the ports no longer go together, so nothing can be skipped.
for host in $(seq 200); do echo "10.0.200.$host,$second"; done >probed.csv
sed -i '1i saddr,sport' probed.csv
head -100 probed.csv >sample.csv
"$SMARTSCAN" "${list[@]}" --calibrate sample.csv --probed probed.csv | cmp - outside.txt

if command -v masscan >/dev/null; then
    masscan 10.0.0.0/15 -sL --excludefile blocked.txt | sort | cmp - expected
fi
command -v zmap >/dev/null || exit 77
zmap --dryrun -p "$second" -b blocked.txt -i lo -S 10.9.0.1 -G 02:00:00:00:00:01 -c 1 -q -v 1 |
    sed -n 's/^ip .*daddr: \([0-9.]*\) .*/\1/p' | sort | cmp - expected
