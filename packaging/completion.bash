# shellcheck shell=bash
# Commands and options come from the program's own help; anything else is a file.
_tracer() {
    local word=$2 before=$3 help choices
    help=$("$1" --help 2>/dev/null)
    if [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]]; then
        COMPREPLY=()
        return
    fi
    case $before in
    --asset-root)
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -d -- "$word")
        return
        ;;
    --sampler) choices="sobol random" ;;
    --isa) choices="baseline avx2 avx512" ;;
    --view) choices="front back left right top bottom" ;;
    --background) choices="sky transparent white black" ;;
    --layers) choices="albedo normal depth id all" ;;
    --curve) choices="plain filmic" ;;
    --floor) choices="on off" ;;
    --up) choices="y z" ;;
    *)
        if [[ $word == -* ]]; then
            choices=$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")
        elif [ "$COMP_CWORD" -eq 1 ]; then
            choices=$(sed -nE 's/^  ([a-z]+) .*/\1/p' <<<"$help")
            compopt -o filenames 2>/dev/null
            mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word"; compgen -f -- "$word")
            return
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}
complete -o default -F _tracer tracer
