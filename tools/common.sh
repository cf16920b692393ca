# shellcheck shell=bash
# shellcheck disable=SC2034 # the other parts use these variables
# What every command of ./dev uses. The working directory is the top of the tree.

CACHE=${FERRULE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ferrule}
JOBS=$(nproc)
# The distribution's Python, which is the one that sees the distribution's modules.
PYTHON=/usr/bin/python3
PATH=$PATH:/usr/sbin:/sbin

say() { printf '==> %s\n' "$*" >&2; }

die() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

release_codename() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# Runs a command as root with our PATH and FERRULE_ variables, leaving no root-owned files in the tree.
as_root() { (exec_as_root "$@"); }

# The same in place of this shell, so that a signal to ./dev reaches the command.
exec_as_root() {
    local name environment=("PATH=$PATH" PYTHONDONTWRITEBYTECODE=1 "PYTHONPATH=$PWD/tests" "CI=${CI-}")
    for name in "${!FERRULE_@}"; do
        environment+=("$name=${!name}")
    done
    if [ "$EUID" -eq 0 ]; then
        exec env "${environment[@]}" "$@"
    else
        have sudo || die "this needs root, and sudo is not installed"
        exec sudo env "${environment[@]}" "$@"
    fi
}

# cached NAME FUNCTION: has FUNCTION fill the folder $CACHE/NAME, unless an earlier run finished doing so.
cached() {
    local folder=$CACHE/$1
    [ ! -e "$folder/.complete" ] || return 0
    mkdir -p "$CACHE"
    (
        flock 9
        [ ! -e "$folder/.complete" ] || exit 0
        rm -rf "$folder"
        "$2" "$folder"
        touch "$folder/.complete"
    ) 9>"$folder.lock"
}

# A short digest of standard input, to name a cached folder after what it was made from.
digest() { sha256sum | cut -c 1-12; }

# logged FILE COMMAND...: keeps a command's output in FILE, and shows the end of it on failure.
logged() {
    "${@:2}" >"$1" 2>&1 && return
    tail -n 40 "$1" >&2
    die "$2 failed; its whole output is in $1"
}
