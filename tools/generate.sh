# shellcheck shell=bash
# Rewrites the parts of the manual that are made from the source. `./dev test` fails while one is stale.

# refill PAGE FILTER
refill() {
    local text
    text=$(PYTHONPATH=tests "$PYTHON" -B "tools/$2.py" <"docs/reference/$1.md")
    printf '%s\n' "$text" >"docs/reference/$1.md"
}

command_generate() {
    need_packages test
    build debug all update-troubleshooting
    refill objects field_tables
    refill inventory field_tables
    refill cli command_reference
}
