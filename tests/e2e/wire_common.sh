# shellcheck shell=bash
# Shared by the tests that send packets.
export LC_ALL=C
# shellcheck source=tests/e2e/common.sh
source "$SOURCE/tests/e2e/common.sh"
# shellcheck source=tests/e2e/test_host.sh
source "$SOURCE/tests/e2e/test_host.sh"

# expect WHAT VALUE LEAST [MOST]
expect() {
    echo "$1: $2"
    if ! [[ $2 =~ ^[0-9]+$ ]] || (($2 < $3 || $2 > ${4:-$3})); then
        echo "FAILED: expected $3${4:+ to $4}" >&2
        exit 1
    fi
}

# As on the Internet, servers crowd into a few blocks, and most have both ports or neither.
plant_responders() {
    python3 -c '
import random
draw = random.Random(1).random
for block in range(256):
    density = 0.7 if block % 16 == 5 else 0.002
    for last in range(256):
        if draw() < density:
            for port in (80, 443):
                if draw() < 0.999:
                    print(f"198.18.{block}.{last},{port}")' | sort >open.csv
}

# rows ARGUMENT...: the sorted rows of a short scan, on one line
rows() {
    "$SMARTSCAN" -q -c 1 --seed 1 "$@" | sort -V | xargs
}

# await_rows FILE: returns once the latest background scan has written some
await_rows() {
    until [[ -s $1 ]]; do
        kill -0 $! || fail "the scan ended with no rows in $1"
        sleep 0.05
    done
}

# finds_most WHAT FOUND TRUTH: FOUND has 95% of TRUTH's sorted rows, and no others
finds_most() {
    local count
    count=$(wc -l <"$3")
    expect "$1: false or repeated rows" "$(sort "$2" | comm -23 - "$3" | wc -l)" 0
    expect "$1: found, of $count" "$(wc -l <"$2")" $(((count * 95 + 99) / 100)) "$count"
}
