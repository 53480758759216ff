#!/usr/bin/env bash
# The 14 graph features against networkx.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

# Debian's own Python is the one that has its networkx.
/usr/bin/python3 "$SOURCE/tests/e2e/compare_networkx.py" "$SMARTSCAN"
