# Writes, from the rows of `describe`, the tables that completion.bash looks words up in.

function quoted(text) {
    gsub(/'/, "'\"'\"'", text)
    return "'" text "'"
}

function row(key, value) { return "    [" quoted(key) "]=" quoted(value) "\n" }

BEGIN { FS = "\t" }

$1 == "option" { options = options row("--" $3, $4) ($2 == "" ? "" : row("-" $2, $4)) }
$1 == "filter" { filters[++count] = $2 }
$1 == "setting" {
    settings[$2] = settings[$2] " " $3 ($4 ~ /\(a switch\)$/ ? "" : "=")
    if (match($4, /\([^(]*, the default[^(]*\)$/)) {
        words = substr($4, RSTART + 1, RLENGTH - 2)
        gsub(/, the default|;/, "", words)
        choices = choices row($3, words)
    }
}

END {
    printf "declare -gA _halo_options=(\n%s)\n", options
    printf "declare -gA _halo_filters=(\n"
    for (i = 1; i <= count; i++)
        printf "%s", row(filters[i], substr(settings[filters[i]] settings["*"], 2))
    printf ")\ndeclare -gA _halo_choices=(\n%s)\n\n", choices
}
