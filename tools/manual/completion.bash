# shellcheck shell=bash disable=SC2154 # completion.awk writes the tables
# Bash completion for halo. _halo_options maps an option to what --help calls its value,
# _halo_filters a filter to its options, and _halo_choices such an option to its words.

# Bash breaks words at = and :, so this puts them together again, in the caller's `words`.
_halo_split_line() {
    local rest=${COMP_LINE:0:COMP_POINT} piece
    for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        [[ ${#words[@]} -gt 0 && $rest != [[:space:]]* ]] || words+=('')
        rest=${rest#"${rest%%[![:space:]]*}"}
        words[-1]+=${rest:0:${#piece}}
        rest=${rest:${#piece}}
    done
}

# Offers those candidates that begin with $1, which is how the caller's `typed` ends.
_halo_offer() {
    local stem=$1 candidate
    compopt +o default 2>/dev/null
    for candidate in "${@:2}"; do
        [[ $candidate == "$stem"* ]] && COMPREPLY+=("${typed%"$stem"}$candidate")
    done
    return 0
}

_halo_chain() {
    local filter=${1##*,} candidates
    local name=${filter%%[=:]*}
    local setting=${filter#"$name"?}
    setting=${setting##*:}
    compopt -o nospace 2>/dev/null
    if [[ $filter == "$name" ]]; then
        _halo_offer "$name" "${!_halo_filters[@]}"
    elif [[ $setting == file=* || $setting == mask=* ]]; then
        mapfile -t candidates < <(compgen -f -- "${setting#*=}")
        _halo_offer "${setting#*=}" "${candidates[@]}"
    elif [[ $setting == ?*=* ]]; then
        read -ra candidates <<<"${_halo_choices[${setting%%=*}]-}"
        _halo_offer "${setting#*=}" "${candidates[@]}"
    else
        read -ra candidates <<<"${_halo_filters[${name:-none}]-}"
        _halo_offer "$setting" "${candidates[@]}"
    fi
}

# Where this offers nothing and does not object, bash completes file names.
_halo() {
    local typed=$2 words=() candidates
    COMPREPLY=()
    _halo_split_line
    local word=${words[-1]//[\'\"]/} option=${words[-2]}
    if [[ $word == --*=* ]]; then
        option=${word%%=*} word=${word#*=}
    fi
    local value=${_halo_options[$option]-}
    case $value in
    CHAIN) _halo_chain "$word" ;;
    OUTPUT | FILE) ;;
    *'|'*)
        IFS='|' read -ra candidates <<<"$value"
        _halo_offer "$word" "${candidates[@]}"
        ;;
    '' | *...)
        if [[ $word == -* ]]; then
            _halo_offer "$word" "${!_halo_options[@]}"
        elif [[ $option == -h || $option == --help ]]; then
            _halo_offer "$word" "${!_halo_filters[@]}"
        fi
        ;;
    *) _halo_offer "$word" ;;
    esac
}

complete -o default -F _halo halo
