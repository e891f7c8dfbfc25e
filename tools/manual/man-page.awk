# Writes the man page from the rows of `describe`. Needs -v version=... -v date=...

# Makes text safe from roff, and keeps what is typed in a shell as plain ASCII.
function plain(text,    result, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        result = result (c in escaped ? escaped[c] : c)
    }
    return (text ~ /^\./ ? "\\&" : "") result
}

function bold(text) { return "\\fB" plain(text) "\\fR" }

function entry(tag, text) { return ".TP\n" tag "\n" plain(text) "\n" }

BEGIN {
    FS = "\t"
    split("\\ \\e - \\- ' \\(aq ` \\(ga \" \\(dq ^ \\(ha ~ \\(ti", pairs, " ")
    for (i = 1; i in pairs; i += 2)
        escaped[pairs[i]] = pairs[i + 1]
}

$1 == "usage" || $1 == "about" || $1 == "example" { text[$1] = text[$1] plain($2) "\n" }
$1 == "status" { statuses = statuses $2 " " }
$1 == "group" { options = options ".SS " plain($2) "\n" }
$1 == "option" {
    value = $4 == "" ? "" : " \\fI" plain($4) "\\fR"
    options = options entry(($2 == "" ? "" : bold("-" $2) ", ") bold("--" $3) value, $5)
}
$1 == "setting" { settings[$2] = settings[$2] entry(bold($3), $4) }
$1 == "filter" {
    filters = filters ".SS " plain($2) "\n" plain($3 " (planes=" $4 ")") "\n" settings[$2]
}

END {
    printf ".TH HALO 1 %s \"halo %s\"\n.nh\n.ad l\n", date, version
    printf ".SH NAME\nhalo \\- blur, sharpen, denoise and convolve video\n"
    printf ".SH SYNOPSIS\n.nf\n%s.fi\n", text["usage"]
    printf ".SH DESCRIPTION\n%s", text["about"]
    printf ".SH OPTIONS\n%s", options
    printf ".SH FILTERS\nThe first option of a filter may be given without its name.\n"
    printf "%s.SS Options of every filter\n%s", filters, settings["*"]
    printf ".SH EXIT STATUS\n"
    count = split(statuses, list, /[;.] /)
    for (i = 1; i < count; i++) {
        space = index(list[i], " ")
        printf "%s", entry(bold(substr(list[i], 1, space - 1)), substr(list[i], space + 1))
    }
    printf ".SH EXAMPLES\n.nf\n%s.fi\n", text["example"]
    printf ".SH SEE ALSO\n.BR ffmpeg (1),\nand the manual in\n.I share/doc/halo\n"
    printf "beside this installation.\n"
}
