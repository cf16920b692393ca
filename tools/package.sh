# shellcheck shell=bash
# Builds the source tarball, and from it the DEBs and RPMs, in build/packages.

PACKAGES=$PWD/build/packages

# Sets VERSION and TARBALL.
build_tarball() {
    need_packages package
    configure release
    rm -rf "$PACKAGES"
    mkdir -p "$PACKAGES"
    logged "$PACKAGES/dist.log" make -C build/release dist
    VERSION=$(sed -n 's/^PACKAGE_VERSION = //p' build/release/Makefile)
    TARBALL=$PACKAGES/ferrule-$VERSION.tar.gz
    mv "build/release/ferrule-$VERSION.tar.gz" "$TARBALL"
}

# unpack_debian_source FOLDER
unpack_debian_source() {
    mkdir -p "$1"
    cp "$TARBALL" "$1/ferrule_$VERSION.orig.tar.gz"
    tar -xzf "$TARBALL" -C "$1"
    cp -r "$1/ferrule-$VERSION/packaging/debian" "$1/ferrule-$VERSION"
}

# The unit tests are left out of both builds: `./dev test` and `make distcheck` run them.
build_debs() {
    local source=$PACKAGES/deb/ferrule-$VERSION
    say "Building the DEBs of $VERSION"
    unpack_debian_source "$PACKAGES/deb"
    logged "$PACKAGES/deb/log" env --chdir "$source" "PATH=/usr/lib/ccache:$PATH" \
        DEB_BUILD_OPTIONS="nocheck parallel=$JOBS" dpkg-buildpackage --no-sign --build-profiles=nocheck
    rm -rf "$source"
}

# build_rpms -ta|-ts: all of them, or the source RPM.
build_rpms() {
    say "Building the RPMs of $VERSION"
    mkdir -p "$PACKAGES/rpm"
    # This machine's libraries are not in RPM's database, hence --nodeps.
    logged "$PACKAGES/rpm/log" env "PATH=/usr/lib/ccache:$PATH" rpmbuild "$1" "$TARBALL" --nodeps --without check \
        --load packaging/rpm/debian.macros --define "_topdir $PACKAGES/rpm" --define "_dbpath $PACKAGES/rpm/db"
}

build_old_packages() {
    local PACKAGES=$1 VERSION=$OLD_VERSION TARBALL=$1/ferrule-$OLD_VERSION.tar.gz
    configure_old_release "$1"
    logged "$1/dist.log" make -C "$1/build" dist
    mv "$1/build/${TARBALL##*/}" "$1"
    build_debs
    build_rpms -ta
}

command_package() {
    need_packages test upgrade
    build_tarball
    build_debs
    build_rpms -ta
    cached "packages-${OLD_RELEASE:0:7}" build_old_packages
    find build/packages -name '*.deb' -o -name '*.rpm' -o -name "ferrule-$VERSION.tar.gz" | sort
    FERRULE_OLD_PACKAGES=$CACHE/packages-${OLD_RELEASE:0:7} FERRULE_BUILD=$PWD/build/release run_pytest tests/package "$@"
}
