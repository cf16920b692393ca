# shellcheck shell=bash
# Builds the source tarball, and from it the DEBs and RPMs, in build/packages.

PACKAGES=$PWD/build/packages

# Sets VERSION and TARBALL.
build_tarball() {
    need_packages package
    configure release
    VERSION=$(sed -n 's/^PACKAGE_VERSION = //p' build/release/Makefile)
    TARBALL=$PACKAGES/ferrule-$VERSION.tar.gz
    rm -rf "$PACKAGES"
    mkdir -p "$PACKAGES"/{deb,rpm}
    logged "$PACKAGES/dist.log" make -C build/release dist
    mv "build/release/ferrule-$VERSION.tar.gz" "$TARBALL"
}

# The unit tests are left out of both builds: `./dev test` and `make distcheck` run them.
build_debs() {
    local source=$PACKAGES/deb/ferrule-$VERSION
    say "Building the DEBs"
    cp "$TARBALL" "$PACKAGES/deb/ferrule_$VERSION.orig.tar.gz"
    tar -xzf "$TARBALL" -C "$PACKAGES/deb"
    cp -r "$source/packaging/debian" "$source"
    logged "$PACKAGES/deb/log" env --chdir "$source" "PATH=/usr/lib/ccache:$PATH" \
        DEB_BUILD_OPTIONS="nocheck parallel=$JOBS" dpkg-buildpackage --no-sign --build-profiles=nocheck
    rm -rf "$source"
}

build_rpms() {
    say "Building the RPMs"
    # This machine's libraries are not in RPM's database, hence --nodeps.
    logged "$PACKAGES/rpm/log" env "PATH=/usr/lib/ccache:$PATH" rpmbuild -ta "$TARBALL" --nodeps --without check \
        --load packaging/rpm/debian.macros --define "_topdir $PACKAGES/rpm" --define "_dbpath $PACKAGES/rpm/db"
}

command_package() {
    need_packages test
    build_tarball
    build_debs
    build_rpms
    find build/packages -name '*.deb' -o -name '*.rpm' -o -name "ferrule-$VERSION.tar.gz" | sort
    FERRULE_BUILD=$PWD/build/release run_pytest tests/package "$@"
}
