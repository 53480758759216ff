#!/usr/bin/env bash
# Input past the limits of docs/limits.md is refused, within a cap on memory and on CPU time.
# Prints what each refusal took.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
cap_mib=256

# ASan reserves terabytes of address space, so it enforces the cap itself.
export ASAN_OPTIONS=hard_rss_limit_mb=$cap_mib:max_allocation_size_mb=$cap_mib:quarantine_size_mb=4
ASAN_OPTIONS+=:allocator_may_return_null=1
cap=(prlimit --cpu=10)
grep -q __asan_init "$SMARTSCAN" || cap+=(--data=$((cap_mib << 20)))
program=$SMARTSCAN
cat >capped <<TEXT
#!/bin/sh
exec /usr/bin/time -qo usage -f '%U %S %M' ${cap[*]} '$program' "\$@"
TEXT
chmod +x capped
SMARTSCAN=./capped

# stops TEXT ARGUMENT...: as `refuses`, but diff's status for trouble is 2
stops() {
    local status=0 expected=1
    [ "$2" != diff ] || expected=2
    "$SMARTSCAN" "${@:2}" </dev/null >out.txt 2>message || status=$?
    same "status and lines on stderr of smartscan ${*:2}" "$expected 1" "$status $(wc -l <message)"
    grep -qF -- "$1" message || fail "smartscan ${*:2}: expected '$1' in: $(cat message)"
    read -r user system kib <usage
    printf '%s+%s CPU s, %3d MiB: %.100s\n' "$user" "$system" $((kib >> 10)) "${*:2}"
    ((kib >> 10 < cap_mib)) || fail "smartscan ${*:2} took $kib KiB"
}

# repeated TEXT BYTES: the text over and over, without line ends
repeated() {
    local text=$1
    while ((${#text} < 4096)); do text+=$text; done
    head -c "$2" < <(yes -- "$text" | tr -d '\n')
}

# bomb FILE PACKER: standard input 4,096 times over. Each packer's streams can be joined.
bomb() {
    $2 >part
    for _ in 1 2 3 4; do
        cat part part part part part part part part >parts
        mv parts part
    done
    mv part "$1"
}

mib=$((1 << 20))
head -c $mib /dev/zero | tr '\0' '\n' | bomb blank.zst zstd
repeated a $mib | bomb line.zst zstd
repeated a $mib | bomb line.gz gzip
comment="#$(repeated - 65534)"
for packer in gzip bzip2 "xz -1" zstd; do
    head -n 16 < <(yes "$comment") | bomb "comments.${packer% *}" "$packer"
done
echo 10.0.0.1,80 >open.csv
echo 10.0.0.0/24 >net.txt
echo 2001:db8::{1..20} | tr ' ' '\n' >seeds.txt
scan=(-p 80 -e 1 10.0.0.0/24 --replay)
ratio="unpacks to over 500 times its size"
long="the line is longer than 16 MiB"

# Compression.
for packer in gzip bzip2 xz zstd; do
    cat <($packer </dev/null) <($packer <open.csv) | "$SMARTSCAN" -q "${scan[@]}" - >found
    same "rows after an empty $packer stream" 10.0.0.1 "$(cat found)"
    $packer </dev/null | "$SMARTSCAN" bgp dump -
done
for file in comments.*; do stops "$ratio" "${scan[@]}" "$file"; done
stops "blank lines in a row" "${scan[@]}" blank.zst
stops "$long" "${scan[@]}" line.gz
stops "$long" "${scan[@]}" /dev/zero
for packer in gzip xz; do
    for inner in line.gz line.zst; do
        $packer <$inner >"$inner.$packer"
        stops "compressed twice" "${scan[@]}" "$inner.$packer"
    done
done
# A block header that asks for a dictionary of 4 GiB. gzip's trailer supplies the CRC.
header='\x02\x00\x21\x01\x28\x00\x00\x00'
printf %b "$header" >header
{
    head -c 12 < <(xz -T1 <open.csv)
    cat header
    gzip <header | tail -c 8 | head -c 4
    tail -c +25 < <(xz -T1 <open.csv)
} >dictionary.xz
ASAN_OPTIONS+=:log_path=warning stops "Cannot allocate memory" "${scan[@]}" dictionary.xz
zstd --long=30 <open.csv >window.zst
stops "too much memory" "${scan[@]}" window.zst

# Result files.
{ echo -n '{"a":' && repeated '[' 1000; } >deep.json
{ echo -n '{"a":[' && repeated '{},' $((3 * mib)); } >objects.json
repeated , $((8 * mib)) | cat <(echo -n saddr) - >wide.csv
{ echo '<nmaprun>' && repeated '<a>' 3000; } >deep.xml
{ echo '<nmaprun><!--' && seq 2000; } >comment.xml
echo '<!DOCTYPE nmaprun [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><nmaprun>&b;' >entities.xml
stops "nesting too deep" "${scan[@]}" deep.json
{ echo '{"a":' && head -n $mib < <(yes 1); } >number.json
stops "not valid JSON" "${scan[@]}" number.json
stops "131072 JSON objects" "${scan[@]}" objects.json
stops "expected address,port" "${scan[@]}" wide.csv
stops "nested too deeply" "${scan[@]}" deep.xml
stops "longer than 1000 lines" "${scan[@]}" comment.xml
stops "DOCTYPE has declarations" "${scan[@]}" entities.xml

# MRT: a length of 4 GiB, and records without end.
printf '\0\0\0\0\0\x10\0\1\xff\xff\xff\xff' >huge.mrt
{ printf '\0\0\0\0\0\x20\0\0\0\x10\0\0' && head -c $mib /dev/zero; } | bomb records.zst zstd
stops "more than 16 MiB" bgp dump huge.mrt
stops "$ratio" bgp dump records.zst
stops "$ratio" bgp prefixes records.zst
stops "$ratio" bgp features records.zst --as 1
stops "$ratio" bgp detect records.zst --as 1
stops "$ratio" "${scan[@]}" open.csv --rib records.zst

# Models and state.
mkdir bundle state
model=("${scan[@]}" open.csv --tpr 0.9 --model bundle)
cp deep.json bundle/manifest.json
stops "nesting too deep" "${model[@]}"
cp "$SOURCE/models/prior/manifest.json" bundle
cp objects.json bundle/prior-blocks.json
cp objects.json bundle/prior-addresses.json
stops "131072 JSON objects" "${model[@]}"
truncate -s 2G bundle/prior-blocks.json
stops "at most 1024 MiB" "${model[@]}"
truncate -s 65M bundle/manifest.json
stops "at most 64 MiB" blocklist -p 80 --model bundle --tpr 0.9
touch state/smartscan.lock
cp objects.json state/state.json
stops "131072 JSON objects" "${scan[@]}" open.csv --state state
# A checkpoint that claims 1 GiB counts as torn, so the scan goes on without it.
tar -xf "$SOURCE/tests/fixtures/version-1.tar.xz"
unfinished=states/exhaustive/state
sed -i "s|\"/srv/|\"$scratch/|" $unfinished/state.json
{ printf '\0\0\x10\0\0\0\0\x40' && head -c $mib /dev/zero; } >>$unfinished/journal
"$SMARTSCAN" -q -p 80,443 -w nets.txt --replay world.csv --state $unfinished
repeated 0, $((5 * mib)) >values.json
stops "2097152 JSON values" merge values.json
stops "131072 JSON objects" bgp detect huge.mrt --as 1 --model objects.json
# The header of the largest 6VecLM model, and none of its 550 MB.
printf 'smartscan-6veclm\1\0\0\0\0\0\0\0\x70\0\0\0\1\0\0\0\x0c\0\0\0\0\x20\0\0\0\0\0\0\0\0\0\0\1' >6veclm
truncate -s 200 6veclm
stops "cut short" ipv6 clusters --seeds seeds.txt --model 6veclm -o out
stops "cut short" ipv6 generate --seeds seeds.txt --generator 6veclm --model 6veclm -n 1

# Every other reader.
stops "256 KiB" "${scan[@]}" open.csv -C comments.zstd
stops "64 levels" "${scan[@]}" open.csv --output-filter "$(repeated '(' 100)"
repeated ' name' $((8 * mib)) | cat <(echo -n ip) - <(echo ' x') >header.txt
stops "a title or a host" "${scan[@]}" open.csv -w header.txt
head -n 65536 < <(yes 198.18.100.100) | bomb rows.zst zstd
stops "$ratio" "${scan[@]}" open.csv -I rows.zst
for option in -w -b -I --history; do
    stops "$long" "${scan[@]}" open.csv --tpr 0.9 $option line.zst
done
stops "$long" -p 80 -e 1 -n 9 --seeds line.zst --replay open.csv
stops "$long" train -p 80 -w net.txt line.zst -o out
stops "$long" eval -p 80 -w net.txt line.zst -o out
stops "$long" diff open.csv line.zst
stops "$ratio" merge line.zst
stops "$long" ipv6 train --seeds line.zst -o out
stops "$long" ipv6 generate --seeds seeds.txt --aliased line.zst -n 1
stops "$long" ipv6 eval --seeds seeds.txt line.zst -o out
stops "$long" bgp features --graph line.zst --all
stops "$long" bgp train line.zst -o out
stops "$long" bgp eval open.csv --events line.zst -o out
