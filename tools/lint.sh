# shellcheck shell=bash
# Formatters and static checks, over the files named or all that Git does not ignore.

PYTHON_LINTERS=(ruff==0.14.4 mypy==1.18.2 types-PyYAML==6.0.12.20250915 types-requests==2.32.4.20250913)

install_python_linters() {
    say "Installing ruff and mypy into $1"
    "$PYTHON" -m venv --system-site-packages "$1"
    "$1/bin/pip" install --quiet "${PYTHON_LINTERS[@]}"
}

need_python_linters() {
    local name
    name=linters-$(digest <<<"${PYTHON_LINTERS[*]} $("$PYTHON" --version)")
    cached "$name" install_python_linters
    PATH=$CACHE/$name/bin:$PATH
}

language_of() {
    local first_line=
    case $1 in
    *.[ch]) echo c ;;
    *.go) echo go ;;
    *.py) echo python ;;
    *.sh | *.bash) echo shell ;;
    *)
        IFS= read -r -n 80 first_line <"$1" || true
        case $first_line in
        '#!'*python*) echo python ;;
        '#!'*[/\ ]sh | '#!'*[/\ ]bash) echo shell ;;
        esac
        ;;
    esac
}

lint_c() {
    local flags status=0
    clang-format --dry-run --Werror "$@" || status=1
    configure debug
    # Ask make, so that clang-tidy sees the definitions that the compiler does.
    # shellcheck disable=SC2016
    mapfile -t flags < <(make --no-print-directory --silent -C build/debug config.h lint-flags \
        --eval 'lint-flags: ; @printf "%s\n" $(DEFS) $(AM_CPPFLAGS)')
    # By default the analyzer follows 225,000 steps through each function, which takes three times as long.
    flags+=(-Xclang -analyzer-config -Xclang max-nodes=30000)
    printf '%s\n' "$@" | sed -n '/\.c$/p' | xargs --no-run-if-empty -P "$JOBS" -I {} \
        clang-tidy --quiet --warnings-as-errors '*' {} -- -std=gnu11 -I. -Ibuild/debug \
        "${flags[@]}" 2> >(sed '/ warnings\? generated\.$/d' >&2) || status=1
    return "$status"
}

# `go vet` would compile all of Cluster API once more. The compiler sees these files in `./dev cluster`.
lint_go() {
    need_go
    ! "$(go -C "$UPSTREAM" env GOROOT)/bin/gofmt" -d "$@" | grep .
}

lint_shell() { shellcheck --external-sources "$@"; }

lint_python() {
    local status=0
    ruff check --quiet "$@" || status=1
    ruff format --quiet --diff "$@" || status=1
    mypy --no-error-summary || status=1
    return "$status"
}

command_lint() {
    local file language files failed=()
    local -A by_language=()
    need_packages build test lint
    need_python_linters
    while IFS= read -r file; do
        [ -f "$file" ] || continue
        language=$(language_of "$file")
        [ -z "$language" ] || by_language[$language]+=$file$'\n'
    done < <(git ls-files --cached --others --exclude-standard -- "$@")
    [ ${#by_language[@]} -gt 0 ] || die "no C, Go, shell or Python file in: $*"

    for language in "${!by_language[@]}"; do
        mapfile -t files < <(printf %s "${by_language[$language]}")
        say "Checking ${#files[@]} $language file(s)"
        "lint_$language" "${files[@]}" || failed+=("$language")
    done
    [ ${#failed[@]} -eq 0 ] || die "lint found faults in: ${failed[*]}"
}
