#!/usr/bin/env bash
# scripts/check-layers passes a clean tree, and names each kind of forbidden include.
# shellcheck source=tests/e2e/common.sh
source "$SOURCE/tests/e2e/common.sh"

# check FILE LINE: checks a tree that has only the table and that file
check() {
    rm -rf tree
    mkdir -p tree/{docs,src,include} "tree/$(dirname "$1")"
    cp "$SOURCE/docs/architecture.md" tree/docs
    echo "$2" >"tree/$1"
    "$SOURCE/scripts/check-layers" tree 2>&1 || echo "(failed)"
}

# denied FILE LINE MESSAGE
denied() {
    same "$2 in $1" "$1$3 (failed)" "$(check "$1" "$2" | xargs)"
}

same "a lower layer" "" "$(check src/plan/a.c '#include "smartscan/geo/geo.h"')"
same "its own folder" "" "$(check src/plan/adaptive/a.c '#include "../classes.h"')"
denied src/plan/a.c '#include "smartscan/certify/bounds.h"' \
    ":1: plan may not include include/smartscan/certify/bounds.h"
denied include/smartscan/scan/a.h ' # include <smartscan/net/wire.h>' \
    ":1: scan may not include include/smartscan/net/wire.h"
denied src/plan/adaptive/a.c '#include "../../scan/courier.h"' \
    ":1: plan may not include src/scan/courier.h"
denied src/plan/a.c '#include "smartscan/base/../net/wire.h"' \
    ":1: plan may not include include/smartscan/net/wire.h"
denied src/plan/a.c '#include "../geo/database.h"' ":1: src/geo/database.h is private to geo"
denied include/smartscan/geo/a.h '#include "../../../src/geo/database.h"' \
    ":1: a public header may not include src/geo/database.h"
denied src/new/a.c 'int a;' ": docs/architecture.md has no layer new"
