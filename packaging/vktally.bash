# Bash completion for vktally. Commands and options come from --help, so they are always current.
# shellcheck shell=bash

_vktally_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

# Prints the values that an option allows, or nothing if it takes free text or a file.
_vktally_values() {
    case "$1 $2" in
    'run --detail') echo submit pass draw ;;
    *' --passes') echo fewest time_apart one_each ;;
    'run --shaders') echo summary code ;;
    'run --log') echo quiet warn info debug ;;
    'run --clocks') echo default stable peak min_engine min_memory ;;
    *' --counters' | 'counters --plan') echo time statistics occlusion derived hardware shader all ;;
    *' --frame-end') echo auto present submit ;;
    'report --format') echo text json html ;;
    'export --format') echo csv jsonl chrome perfetto ;;
    'export --table') echo scopes calls memory shaders ;;
    'annotate --format') echo text lcov ;;
    'annotate --view') echo auto source glsl spirv ;;
    'diff --format') echo text markdown json html ;;
    *' --names') echo merged exact ;;
    'report --group') echo path pipeline grid name kind ;;
    *' --group') echo path pipeline name kind ;;
    'report --sort') echo time median p95 name order ;;
    'report --per') echo frame call run ;;
    'diff --per') echo frame run ;;
    'counters --format') echo text json ;;
    esac
}

_vktally() {
    local tool=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} help i
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        help=$("$tool" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')
        _vktally_offer -W "$help --help --version" -- "$word"
        return
    fi

    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            if [[ $command == run ]] && ((i + 1 == COMP_CWORD)); then
                _vktally_offer -c -- "$word"
            fi
            return
        fi
    done

    # Bash splits --option=value into three words.
    if [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    help=$("$tool" "$command" --help 2>/dev/null | sed '1,/^Options:/d' | grep '^ \{2,6\}-')
    if [[ $previous == -[a-z] ]]; then
        previous=$(sed -n "s/^  $previous, \(--[a-z-]*\).*/\1/p" <<<"$help")
    fi
    if [[ $previous == --dump || $previous == --source-dir ]]; then
        compopt -o filenames 2>/dev/null
        _vktally_offer -d -- "$word"
    elif [[ $previous == --* ]] && grep -q -- " $previous [^ -]" <<<"$help"; then
        _vktally_offer -W "$(_vktally_values "$command" "$previous")" -- "$word"
    elif [[ $word == -* ]]; then
        _vktally_offer -W "$(cut -c 7- <<<"$help" | grep -oE '^--[a-z0-9-]+')" -- "$word"
    elif [[ $command == run ]]; then
        _vktally_offer -c -- "$word"
    elif [[ $command == start || $command == stop || $command == save ]]; then
        _vktally_offer -W "$(cd /proc && echo [0-9]*)" -- "$word"
    fi
}

complete -o default -F _vktally vktally
