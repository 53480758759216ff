#!/usr/bin/env bash
# Installs the build, and tries each command's help, its manual page, and completion in both shells.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
cmake --install "$(dirname "$SMARTSCAN")" --prefix "$scratch/prefix" >/dev/null
share=$scratch/prefix/share

for file in smartscan/models/prior/manifest.json doc/smartscan/models/README.md \
    doc/smartscan/docs/examples/{crontab,smartscan.timer,shards.sbatch}; do
    [ -s "$share/$file" ] || fail "$file is not installed"
done
[ -x "$share/doc/smartscan/docs/examples/smartscan-periodic" ] || fail "an example cannot be run"

pages=("$share"/man/man1/*.1)
same "complaints about the pages" "" "$(mandoc -T lint -W warning "${pages[@]}" 2>&1)"
for command in scan demo diff merge train eval blocklist ipv6{,-generate} bgp{,-detect}; do
    [ -s "$share/man/man1/smartscan-$command.1" ] || fail "$command has no page"
done
for page in "${pages[@]}"; do
    IFS=- read -ra words <<<"$(basename "$page" .1)"
    "$SMARTSCAN" "${words[@]:1}" -h >brief
    "$SMARTSCAN" help "${words[@]:1}" >full
    [ "$(wc -l <brief)" -le 24 ] || fail "${words[*]} -h is over 24 lines"
    [ "$(wc -L <full)" -le 80 ] || fail "${words[*]} --help is over 80 columns"
    grep -q '^Usage: .* COMMAND' brief && continue
    mandoc -T ascii "$page" | sed 's/.\x08//g' >text
    grep -A2 '^EXAMPLES' text | grep -q 'smartscan ' || fail "${words[*]} has no example"
    options='^ {2,7}(-., )?--[a-z0-9-]+(=\S+)?'
    same "options of ${words[*]} that its page lacks" "" "$(comm -23 \
        <(grep -oE "$options" full | tr -d ' ' | sort -u) <(grep -oE "$options" text | tr -d ' ' | sort -u))"
done

refuses "'detcet' is not a command of bgp" bgp detcet
refuses "--target-ports needs a value" -d -qp
refuses "--yes takes no value" -d --yes=1
refuses "'-zq' is not an option" -d -p 80 -zq

mkdir -p work/results
cd work
touch responders.csv 'two words'
cases=(
    'smartscan dem' 'smartscan demo'
    'smartscan bgp det' 'smartscan bgp detect'
    'smartscan --tp' 'smartscan --tpr'
    'smartscan bgp detect --wat' 'smartscan bgp detect --watch'
    'smartscan demo --wat' 'smartscan demo --wat'
    'smartscan -p 80 --method seq' 'smartscan -p 80 --method sequential'
    'smartscan scan --method=par' 'smartscan scan --method=parallel'
    'smartscan -M icm' 'smartscan -M icmp_echoscan'
    'smartscan -O zg' 'smartscan -O zgrab'
    'smartscan ipv6 generate --generator 6v' 'smartscan ipv6 generate --generator 6veclm'
    'smartscan bgp train --classifier sv' 'smartscan bgp train --classifier svm'
    'smartscan -w resp' 'smartscan -w responders.csv'
    'smartscan --history=80=resp' 'smartscan --history=80=responders.csv'
    'smartscan --state res' 'smartscan --state results'
    'smartscan diff responders.csv tw' 'smartscan diff responders.csv two\ words'
    'smartscan -r resp' 'smartscan -r resp'
    'smartscan -q resp' 'smartscan -q resp'
)
typed=() expected=()
for ((i = 0; i < ${#cases[@]}; i += 2)); do
    typed+=("${cases[i]}") expected+=("${cases[i + 1]}")
done
for shell in bash zsh; do
    script=$share/bash-completion/completions/smartscan
    [ $shell = bash ] || script=$(echo "$share"/zsh/*/_smartscan)
    # What follows a finished word is the shell's own choice.
    timeout 60 zsh "$SOURCE/tests/e2e/complete.zsh" $shell "$script" "${typed[@]}" | sed 's|[=/]$||' |
        diff <(printf '%s\n' "${expected[@]}") - || fail "$shell completes otherwise"
done
