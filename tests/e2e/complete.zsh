#!/usr/bin/env zsh
# usage: complete.zsh bash|zsh SCRIPT LINE...
# Types each LINE and a tab into an interactive shell with the completion SCRIPT, and prints the
# line as the shell left it.
zmodload zsh/zpty
export TERM=dumb INPUTRC=/dev/null HISTFILE=/dev/null
if [[ $1 == bash ]]; then
    zpty shell bash --norc --noprofile -i
    zpty -w shell "source ${(q)2}"'; bind -x '\''"\C-t": echo "line:$READLINE_LINE:end"; READLINE_LINE='\'
else
    zpty shell zsh -f -i
    zpty -w shell "fpath=(${(q)2:h} \$fpath); autoload compinit; compinit -u -D; unsetopt auto_list"
    zpty -w shell 'show() { print -r "line:${BUFFER}:end"; BUFFER= }; zle -N show; bindkey -e; bindkey "^T" show'
fi
zpty -w shell 'echo rea""dy'
zpty -r shell output '*ready*' || exit
for line in "${@:3}"; do
    zpty -wn shell "$line"$'\t\C-t'
    zpty -r shell output '*line:smartscan*:end*' || exit
    output=${output##*line:}
    print -r -- "${${output%%:end*}% }"
done
zpty -d shell
