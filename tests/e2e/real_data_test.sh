#!/usr/bin/env bash
# Replays of real scans, with real databases.
if [ ! -d "$SHARED/data/ipv4" ]; then
    echo "skipped: needs the shared data sets"
    exit 77
fi
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

# probes_at_most METHOD SET PERCENT
probes_at_most() {
    SEEDS=2 "$SOURCE/scripts/bench-savings" "$SHARED/data" "$2" -- --method "$1" | tee table
    awk -v most="$3" 'NR == 2 { met = $2 + 0 <= most && $6 + 0 >= 93 } END { exit !met }' table ||
        fail "$1 on $2: more than $3% probed, or too little found"
}

probes_at_most sequential nl-transip-2025 70
probes_at_most sequential nl-7as-2025 52
