#!/usr/bin/env bash
# Replies that take longer than the cooldown are not a dead path.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"
# shellcheck source=tests/e2e/test_host.sh
. "$SOURCE/tests/e2e/test_host.sh"

made_up_results 1 | sed -n 's/^10\.0\.\(.*,80\)$/198.18.\1/p' | awk -F. '$3 < 16 && NR % 40 == 0' >open.csv
start_listeners 80
answer_from open.csv
relay_replies 0.3 1

scan=(-q -p 80 -e 1 -r 3000 198.18.0.0/20 --tpr 0.9 -o out.txt -m out.json)
"$SMARTSCAN" "${scan[@]}" -c 0.01
holds out.json '.complete and .success_unique > 0'
refuses "give -c more than 0" "${scan[@]}" -c 0
