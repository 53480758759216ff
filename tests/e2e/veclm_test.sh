#!/usr/bin/env bash
# Trains a small 6VecLM, interrupts and resumes it, and uses it.
# shellcheck source=tests/e2e/common.sh
source "$SOURCE/tests/e2e/common.sh"

ldd "$SMARTSCAN" >libraries
! grep -q openblas libraries || fail "every command would start OpenBLAS's threads"

for i in $(seq 20); do
    printf '2001:db8:%x::%x\n' $((i / 2)) "$i"
done >seeds
train=(ipv6 train --seeds seeds -o model --layers 1 --feed-forward 16 --threads 2)

"$SMARTSCAN" "${train[@]}" --epochs 100000 2>progress &
trainer=$!
until grep -qs 'epoch 2/100000, batch 1/1: loss' progress; do
    kill -0 "$trainer" || fail "training ended: $(cat progress)"
    sleep 0.05
done
kill "$trainer"
! wait "$trainer" || fail "interrupted training reported success"
grep -q 'interrupted; model is saved' progress || fail "no word of the interruption"
epochs=$(grep -c loss progress)
"$SMARTSCAN" "${train[@]}" --resume --epochs $((epochs + 1)) 2>progress
same "epochs left to resume" 1 "$(grep -c loss progress)"

"$SMARTSCAN" ipv6 generate --seeds seeds --generator 6veclm --model model -n 30 --temperature 1 >made
same "new distinct addresses" 30 "$(grep -vxFf seeds made | sort -u | wc -l)"

"$SMARTSCAN" ipv6 clusters --seeds seeds --model model -o report >summary
for figure in words addresses-ipv62vec addresses-one-hot attention-4; do
    [ -s "report/$figure.svg" ] || fail "no figure $figure"
done
same "rows of clustered addresses" 20 "$(grep -c 2001:db8 report/addresses-ipv62vec.csv)"

head -3 seeds >few
tail -n +2 seeds >other
head -c 5000 model >short
refuses "too few seeds" ipv6 train --seeds few -o unmade
[ ! -e unmade ] || fail "a refused run left a model"
refuses "too few seeds" ipv6 clusters --seeds few --model model -o report
refuses "add --resume" "${train[@]}"
refuses "begun with another" "${train[@]}" --resume --cbow
refuses "other seeds" ipv6 train --seeds other -o model --resume
refuses "short: the model is corrupt" ipv6 generate --seeds seeds --generator 6veclm --model short -n 1
refuses "not a 6VecLM model" ipv6 clusters --seeds seeds --model seeds -o report
refuses "needs --model" ipv6 generate --seeds seeds --generator 6veclm -n 1
