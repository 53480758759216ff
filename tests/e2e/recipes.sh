# shellcheck shell=bash
# Sourced by the checks of docs/examples: puts them on the PATH, and gives them a network to scan.
# shellcheck source=tests/e2e/common.sh
source "$SOURCE/tests/e2e/common.sh"
# shellcheck source=tests/e2e/test_host.sh
source "$SOURCE/tests/e2e/test_host.sh"
examples=$SOURCE/docs/examples
PATH=$(dirname "$SMARTSCAN"):$examples:$PATH

echo 198.18.0.0/21 >targets.txt
for host in 198.18.{0..7}.{1..40}; do
    printf '%s\n' "$host,80" "$host,443"
done | sort >open.csv
start_listeners 80 443
answer_from open.csv

# finds_all FILE
finds_all() {
    sort "$1" | cmp -s - open.csv || fail "$1 does not list each open pair once"
}

# await COMMAND...: returns once COMMAND succeeds.
await() {
    local deadline=$((SECONDS + 90))
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out: $*"
        sleep 0.05
    done
}
