#!/usr/bin/env bash
# Replays that are killed, starved of disk or changed, and then continued with --state.
# KILLS sets how many kills each scan must survive.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
RANDOM=1

made_up_results 1 >truth.csv
made_up_results 2 >earlier.csv
scan=("$SMARTSCAN" -q -p "80,443" 10.0.0.0/16 --replay truth.csv)
files=(-o out.csv -m out.json --probe-log out.log)

# Kills at a random moment of the time that an unbroken run takes, until one run gets through.
survives_kills() {
    local start took kills=0 status signals=(KILL KILL INT TERM)
    start=$(date +%s%N)
    "${scan[@]}" "$@" -o whole.csv -m whole.json --probe-log whole.log
    took=$((($(date +%s%N) - start) / 1000000 + 20))
    while [ $kills -lt "${KILLS:-4}" ]; do
        status=0
        timeout --foreground -s "${signals[RANDOM % 4]}" "$((1 + RANDOM % took))e-3" \
            "${scan[@]}" "$@" "${files[@]}" --state state 2>/dev/null || status=$?
        [ $status -eq 0 ] || kills=$((kills + 1))
        [ $status -eq 0 ] || "${scan[@]}" "$@" "${files[@]}" --state state
        cmp whole.csv out.csv
        cmp whole.log out.log
        same "figures after a kill" "$(jq -c '[.probes, .ports, .complete]' whole.json)" "$(jq -c '[.probes, .ports, .complete]' out.json)"
        same "what a finished scan leaves" smartscan.lock "$(ls state)"
    done
}
survives_kills -e 3
survives_kills -e 3 --tpr 0.9 --history earlier.csv -f saddr,sport,control
survives_kills -e 3 --tpr 0.9 --method sequential -O json

# A limit on file size stops a scan half-way, as a full disk does.
stop_half_way() {
    rm -rf state out.*
    (ulimit -f 200 && ! "${scan[@]}" "$@" "${files[@]}" --state state 2>stopped.err)
    grep -q 'cannot write .*out.log: File too large' stopped.err || fail "no cause in: $(cat stopped.err)"
    holds out.json '.complete == false and .ports["80"].recall_lower_bound == 0'
}

# The scan keeps its seed, its files and its history, whatever is named now.
stop_half_way --tpr 0.9 --history earlier.csv -e 7
seed=$(jq .seed out.json)
mv earlier.csv moved.csv
for change in "ports:-p 80" "targets:10.1.0.0/24" "seed:-e 1" "--tpr:--tpr 0.8" "payloads:--probe-args linux" "-f:-f saddr"; do
    read -ra options <<<"${change#*:}"
    refuses "${change%%:*}; repeat its command" "${scan[@]:1}" --tpr 0.9 "${options[@]}" --state state
done
flock state/smartscan.lock "$SMARTSCAN" -p 80 10.0.0.1 -d --state state 2>locked.err && fail "two scans shared a state"
grep -q 'another scan is using' locked.err
printf 'a torn write' >>state/journal
"${scan[@]}" --tpr 0.9 --history earlier.csv -o other.csv --state state
"${scan[@]}" --tpr 0.9 --history moved.csv -e "$seed" -o whole.csv
cmp whole.csv out.csv
[ ! -e other.csv ] || fail "the resumed scan changed its output file"

# A blocklist that has grown is honoured.
stop_half_way -e 1
echo 10.0.128.0/17 >blocked.txt
"${scan[@]}" -e 1 -b blocked.txt --state state
same "probes to blocked addresses" 0 "$(tail -n 30000 out.log | awk -F. '$3 >= 128' | wc -l)"
same "probes to the others" 65536 "$(awk -F. '$3 < 128' out.log | sort -u | wc -l)"

# Rows held for stdout are written once.
rm -rf state
(ulimit -f 200 && ! "${scan[@]}" -e 1 -f saddr,sport,control --probe-log out.log --state state 2>/dev/null) >piped.csv
"${scan[@]}" -e 1 -f saddr,sport,control --state state >>piped.csv
same "rows written twice" "" "$(grep '^10' piped.csv | sort | uniq -d)"
same "rows on stdout" "$(grep -c '^10' truth.csv)" "$(grep -c '^10' piped.csv)"

# A scan that had its -N rows when it failed adds no more.
ln -s /dev/full link.json
refuses "No space left" "${scan[@]:1}" -N 100 -o out.csv -m link.json --state state
rm link.json
"${scan[@]}" -N 100 --state state
same "rows under -N" 100 "$(wc -l <out.csv)"

# A scan that ended with no model to save is finished all the same.
refuses "nothing was saved" "${scan[@]:1}" -N 1 --tpr 0.9 --method sequential --save-model model --state state
same "what a finished scan leaves" smartscan.lock "$(ls state)"

mkdir other
echo '{}' >other/state.json
refuses "is in the way" "${scan[@]:1}" --state other

# A full file system is named, for each file in turn.
mkdir full
mount -t tmpfs -o size=4k none full
head -c 4096 /dev/zero >full/filler
for option in -o -m --state; do
    refuses "No space left on device" "${scan[@]:1}" -o /dev/null "$option" full/here
    grep -q full/here refused.err || fail "$option: the path is not named"
    rm -rf full/here
done
umount full
