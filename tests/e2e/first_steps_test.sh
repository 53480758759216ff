#!/usr/bin/env bash
# A new user's mistakes, and what a terminal shows.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

made_up_results 1 >truth.csv
echo 10.0.0.0/24 >nets.txt

# None of these words may be looked up as a host's name.
refuses "'trian' is not a command" trian
refuses "'train' is a command, and goes first" -d -p 80 -w nets.txt train truth.csv
refuses "nets.txt is a file; give a list of targets with -w" -d -p 80 nets.txt
refuses "ports follow -p" -d -p 80 443 10.0.0.0/24
touch 10.0.0.1
same "an address that also names a file" 10.0.0.1,80 "$("$SMARTSCAN" -q -e 1 -d -p 80 10.0.0.1 --probe-log -)"

printf '2001:db8:1:%x::1\n' {1..9} >seeds.txt
refuses "confine it with -w, or give --yes" -e 1 -p 80 --seeds seeds.txt -n 10
refuses "ranked has no use for --model" ipv6 generate --seeds seeds.txt -n 9 --generator ranked --model m
refuses "6gen has no use for --spread" -d -p 80 --seeds seeds.txt -n 9 --generator 6gen --spread
refuses "needs --model" ipv6 generate --seeds seeds.txt -n 9 --temperature 1

: >opt-outs.txt
"$SMARTSCAN" -e 1 -d -p 80 10.0.0.1 -b opt-outs.txt 2>notes >/dev/null
grep -q "blocklist file opt-outs.txt is empty" notes || fail "an empty blocklist goes unremarked"

# The closing table speaks of recall only when something may have been missed.
header() { "$SMARTSCAN" -e 1 -p 80 -w nets.txt --replay truth.csv "$@" 2>&1 >/dev/null | grep -w port | xargs; }
same "after a whole sweep" "port probes found" "$(header)"
same "after part of one" "port probes saved found recall at least true" "$(header -n 10)"

# The input arrives only once the progress line has been seen.
echo 10.0.0.2,80 >new.csv
mkfifo slow
: >screen
{
    timeout 60 sh -c 'until grep -q "reading the input" screen; do sleep 0.1; done' || true
    echo 10.0.0.1,80 >slow
} &
TERM=xterm script --quiet --flush --command "'$SMARTSCAN' diff --exhaustive slow new.csv" screen \
    </dev/null >/dev/null || true
wait
grep -q "reading the input" screen || fail "no progress line on a terminal"
grep -qF $'\r\033[Kgone,10.0.0.1,80' screen || fail "the progress line is not erased before the rows"
