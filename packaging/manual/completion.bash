# Bash completion for firstcall. It needs no other package, but with bash-completion loaded, the
# program after `firstcall run --` completes its own arguments.
#
# The build appends _firstcall_tables COMMAND, which sets `commands`, `operands` (program, file or
# none) and `options` (each "--LONG -LETTER KIND [WORD]...").
# shellcheck shell=bash

# _firstcall_offer KIND [WORD]...: completes $current.
_firstcall_offer() {
    case $1 in
    words) mapfile -t COMPREPLY < <(compgen -W "${*:2}" -- "$current") ;;
    file) compopt -o default ;;
    directory) compopt -o dirnames ;;
    program)
        compopt -o filenames -o default
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
        ;;
    esac
}

# _firstcall_value WORD: sets `value` to the kind and words of the value that must follow it.
_firstcall_value() {
    local option long letter rest
    value=none
    for option in "${options[@]}"; do
        read -r long letter rest <<<"$option"
        [[ $1 == "$long" || ($1 == -[!-]* && $1 =~ ^-[a-zA-Z]+$ && -${1: -1} == "$letter" &&
            (${#1} == 2 || $switches == *${1:1:1}*)) ]] && value=$rest
    done
}

# _firstcall_program INDEX: the words from there on are settings, a program and its arguments.
_firstcall_program() {
    local index=$1
    while ((index < COMP_CWORD)) && [[ ${COMP_WORDS[index + 1]} == = ]]; do
        ((index += 3))
    done
    if ((index > COMP_CWORD)); then
        _firstcall_offer file
    elif ((index == COMP_CWORD)); then
        _firstcall_offer program
    elif declare -F _command_offset >/dev/null; then
        _command_offset "$index"
    else
        _firstcall_offer file
    fi
}

_firstcall() {
    local current=${2-} commands operands=none options=() switches='' value=none
    local index word option options_ended=''
    COMPREPLY=()
    _firstcall_tables "${COMP_WORDS[1]}"
    if ((COMP_CWORD == 1)) && [[ $current == -* ]]; then
        _firstcall_offer words --help --version
        return
    elif ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && ${COMP_WORDS[1]} == *help ]]; then
        _firstcall_offer words "$commands"
        return
    fi
    ((${#options[@]})) || return 0
    for option in "${options[@]}"; do
        [[ ! $option =~ \ -([a-zA-Z])\ none ]] || switches+=${BASH_REMATCH[1]}
    done

    # Bash makes words of their own of the = in --format=json and of each : in a path list.
    for ((index = 2; index < COMP_CWORD; index++)); do
        word=${COMP_WORDS[index]}
        if [[ $value != none* ]]; then
            [[ $word == [=:] || ${COMP_WORDS[index + 1]} == : ]] || value=none
        elif [[ ! $options_ended && $word == -- ]]; then
            options_ended=yes
        elif [[ ! $options_ended && $word == -?* ]]; then
            _firstcall_value "$word"
        elif [[ $operands == program ]]; then
            break
        fi
    done
    if [[ $value != none* ]]; then
        # shellcheck disable=SC2086 # a kind, then words
        _firstcall_offer $value
    elif ((index == COMP_CWORD)) && [[ ! $options_ended && ($current == -* || $operands == none) ]]; then
        _firstcall_offer words "${options[@]%% *}"
    elif [[ $operands == program ]]; then
        _firstcall_program "$index"
    else
        _firstcall_offer "$operands"
    fi
}

complete -F _firstcall firstcall

