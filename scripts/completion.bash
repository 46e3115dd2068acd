# Bash completion for aotc. Commands and options come from its --help; all else is a file name.
_aotc() {
    local aotc=$1 word=$2 names
    if ((COMP_CWORD == 1)); then
        names=$("$aotc" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        names=$("$aotc" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE ' (--[a-z-]+|-[a-z]+\b|-Xint)')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$names" -- "$word")
}
complete -o default -F _aotc aotc
