# Makes a man page of a page of the reference, so that the two cannot differ. It knows just the Markdown that those
# pages use: headings, paragraphs, lists, tables, fenced code, `code` and links.
#
# Variables: name (as in ferrulectl.1), summary, version; and `part`, to take only the second-level heading of that name.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/~/, "\\(ti", text)
    gsub(/…/, "...", text)
    return text ~ /^\./ ? "\\&" text : text
}

function inline(text,    pieces, count, i, label, out) {
    while (match(text, /\[[^][]+\]\([^)]+\)/)) {
        label = substr(text, RSTART + 1)
        text = substr(text, 1, RSTART - 1) substr(label, 1, index(label, "](") - 1) substr(text, RSTART + RLENGTH)
    }
    gsub(/\*\*/, "", text)
    count = split(escape(text), pieces, "`")
    for (i = 1; i <= count; i++)
        out = out (i % 2 ? pieces[i] : "\\fB" pieces[i] "\\fR")
    return out
}

function start_section(title) {
    print ".SH \"" escape(toupper(title)) "\""
    in_section = 1
    wants_paragraph = 0
}

function start_block(macro) {
    if (!in_section)
        start_section("Description")
    if (macro != "")
        print macro
    wants_paragraph = 0
}

# The first cell is the tag, and the last the text. Those between are shown with their headings.
function print_row(    cells, count, i) {
    count = split($0, cells, / *\| */)
    if (!in_table++) {
        split($0, headings, / *\| */)
        return
    }
    start_block(".TP")
    print inline(cells[2])
    for (i = 3; i < count - 1; i++)
        if (cells[i] != "")
            print headings[i] ": " inline(cells[i]) "\n.br"
    if (cells[count - 1] != "")
        print inline(cells[count - 1])
}

BEGIN {
    page = substr(name, 1, length(name) - 2)
    section = substr(name, length(name))
    print ".TH " escape(toupper(page)) " " section " \"\" \"Ferrule " version "\" \"Ferrule\""
    print ".nh\n.ad l"
    print ".SH NAME\n" escape(page) " \\- " summary
    top = part == "" ? "##" : "###"
}

part != "" && !in_code && $1 == "##" { in_part = $2 == part; next }
part != "" && !in_part { next }

/^```/ {
    in_code = !in_code
    if (!in_code)
        print in_section ? ".fi\n.RE" : ".fi"
    else
        print in_section ? ".PP\n.RS 4\n.nf" : ".SH SYNOPSIS\n.nf"
    next
}
in_code { print escape($0); next }

/^\|-/ || /^<!--/ || $1 == "#" { next }
/^\|/ { print_row(); previous = $0; next }
/^$/ { in_table = 0; wants_paragraph = previous !~ /^#/; next }
{ previous = $0 }
$1 == top { start_section(substr($0, length($1) + 2)); next }
/^#/ { start_block(".SS \"" inline(substr($0, length($1) + 2)) "\""); next }
/^- / { start_block(".IP \\(bu 2"); print inline(substr($0, 3)); next }
{
    start_block(wants_paragraph && in_section ? ".PP" : "")
    sub(/^ +/, "")
    print inline($0)
}

END {
    start_section("See also")
    count = split("ferrulectl(1) ferrule-agent(8) ferrule-controller(8) ferrule-agent.yaml(5)", others, " ")
    for (i = 1; i <= count; i++)
        if (others[i] != page "(" section ")")
            list = list (list == "" ? "" : ", ") escape(others[i])
    print list
}
