# shellcheck shell=bash
# Shared by the end-to-end tests: a scratch folder as the working directory, and assertions.
set -euo pipefail
"$SOURCE/scripts/lab" --check
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# same WHAT EXPECTED ACTUAL
same() {
    [ "$2" = "$3" ] || fail "$1: expected '$2', got '$3'"
}

# holds FILE JQ_CONDITION
holds() {
    jq -e "$2" "$1" >/dev/null || fail "$1 does not meet: $2"
}

# refuses TEXT ARGUMENT...: status 1 and one line on stderr that contains TEXT
refuses() {
    local text=$1 status=0
    shift
    "$SMARTSCAN" "$@" </dev/null >refused.out 2>refused.err || status=$?
    same "status of smartscan $*" 1 "$status"
    same "lines on stderr of smartscan $*" 1 "$(wc -l <refused.err)"
    grep -qF -- "$text" refused.err || fail "smartscan $*: expected '$text' in: $(cat refused.err)"
}

# made_up_results SEED: rows for 10.0.0.0/16 on ports 80 and 443, clustered in some /24s
made_up_results() {
    awk -v seed="$1" 'BEGIN {
        srand(seed)
        print "saddr,sport"
        for (block = 0; block < 256; block++) {
            share = block % 16 < 3 ? 0.4 : 0.0005
            for (host = 1; host < 255; host++) {
                if (rand() < share) {
                    print "10.0." block "." host ",80"
                    if (rand() < 0.8) print "10.0." block "." host ",443"
                }
            }
        }
    }'
}
