# shellcheck shell=bash
# Builds the release that upgrades are tested from, out of Git's history, and tests them.

OLD_RELEASE=edc3f8ad9e0588bb642f6bd50e0fecc8f552ae9a
# shellcheck disable=SC2034 # for package.sh
OLD_VERSION=0.1.0

# Leaves its tree in FOLDER/source, and a Makefile in FOLDER/build.
configure_old_release() {
    git cat-file -e "$OLD_RELEASE^{commit}" 2>/dev/null ||
        die "this needs commit $OLD_RELEASE, which is not here; in a shallow clone, run: git fetch --unshallow"
    say "Building commit ${OLD_RELEASE:0:7} into $1"
    mkdir -p "$1"/{source,build}
    git archive "$OLD_RELEASE" | tar -x -C "$1/source"
    logged "$1/autoreconf.log" autoreconf --install "$1/source"
    logged "$1/configure.log" env --chdir "$1/build" ../source/configure "${PACKAGE_PATHS[@]}"
}

# Adds FOLDER/root, with what `make install` installs.
build_old_release() {
    configure_old_release "$1"
    logged "$1/make.log" make -C "$1/build" -j "$JOBS" install "DESTDIR=$1/root"
    rm -r "$1/build"
}

need_old_release() {
    need_packages build upgrade
    cached "release-${OLD_RELEASE:0:7}" build_old_release
    export FERRULE_OLD_RELEASE=$CACHE/release-${OLD_RELEASE:0:7}
}

command_upgrade() {
    local staged=$PWD/build/debug/root
    need_harness
    need_old_release
    rm -rf "$staged"
    build debug
    logged build/debug/install.log make -C build/debug install "DESTDIR=$staged"
    export FERRULE_NEW_ROOT=$staged
    [ $# -gt 0 ] || set -- --numprocesses 2
    run_pytest tests/upgrade "$@"
}
