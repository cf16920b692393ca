# shellcheck shell=bash
# Out-of-tree builds under build/. The paths are a package's, so that tests find files where the manual says.

PACKAGE_PATHS=(--prefix=/usr --sysconfdir=/etc --localstatedir=/var --runstatedir=/run)

# configure debug|release|fuzz
configure() {
    local compiler=${CC:-gcc}
    local options=("${PACKAGE_PATHS[@]}" --enable-silent-rules)
    case $1 in
    debug) options+=(--enable-werror --enable-sanitizers "CFLAGS=-O1 -g") ;;
    release) ;;
    fuzz) compiler=clang options+=(--enable-sanitizers "CFLAGS=-O2 -g -fsanitize=fuzzer-no-link") ;;
    *) die "there is no build called $1: say debug or release" ;;
    esac

    need_packages build
    ! have ccache || compiler="ccache $compiler"
    options+=("CC=$compiler")
    mkdir -p "build/$1"
    [ -x configure ] || logged build/autoreconf.log autoreconf --install
    if [ ! -e "build/$1/Makefile" ]; then
        say "Configuring build/$1"
        logged "build/$1/configure.log" env --chdir "build/$1" ../../configure "${options[@]}"
    fi
}

# Turns make's line for each file into one that counts them, and passes on all else.
show_progress() {
    local line count=0
    while IFS= read -r line; do
        if [[ ! $line =~ ^\ \ (CC|CCLD|AR|GEN)\  ]]; then
            printf '%s\n' "$line"
        elif [ -t 2 ]; then
            printf '==> Compiling build/%s: %d files\r' "$1" $((++count)) >&2
        elif ((count++ == 0)); then
            say "Compiling build/$1"
        fi
    done
    [ "$count" -eq 0 ] || [ ! -t 2 ] || echo >&2
}

# build debug|release [MAKE-ARGUMENT...]: also tells the harness which programs to run.
build() {
    configure "$1"
    make --no-print-directory --silent -C "build/$1" -j "$JOBS" "${@:2}" | show_progress "$1"
    export FERRULE_BUILD=$PWD/build/$1
}

command_build() { build "${1:-debug}" "${@:2}"; }
