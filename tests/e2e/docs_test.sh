#!/usr/bin/env bash
# Every page is in the README's table, and every link between pages leads somewhere.
# shellcheck source=tests/e2e/common.sh
. "$SOURCE/tests/e2e/common.sh"

for page in "$SOURCE"/docs/*.md; do
    grep -q "^| \[.*\](docs/${page##*/})" "$SOURCE/README.md" || fail "the README's table lacks $page"
done

anchors_of() {
    sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

links=0
for page in "$SOURCE"/{.,docs,models}/*.md; do
    while IFS='#' read -r file anchor; do
        target=$(dirname "$page")/${file:-${page##*/}}
        [ -e "$target" ] || fail "$page links to $file, which does not exist"
        [ -z "$anchor" ] || grep -qx -- "$anchor" <(anchors_of "$target") ||
            fail "$page links to $file#$anchor, which is no heading"
        links=$((links + 1))
    done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
done
((links > 50)) || fail "only $links links were found"
