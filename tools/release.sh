# shellcheck shell=bash
# Builds all that a release publishes into build/ferrule-VERSION, and tries it.

declare -A DEBIAN_RELEASES=([12]=bookworm [13]=trixie)
ARCHITECTURES=(amd64 arm64)

# Uses $codename and $architecture.
# shellcheck disable=SC2016
build_builder_root() {
    local native compiler=crossbuild-essential-$architecture
    native=$(dpkg --print-architecture)
    [ "$architecture" != "$native" ] || compiler=build-essential
    say "Making a root of Debian $codename that builds for $architecture"
    mkdir -p "$1"
    bootstrap_debian "$codename" "$1/root" --architectures="$native,$architecture" --include="$compiler" \
        --customize-hook='copy-in packaging/debian /tmp' \
        --customize-hook='chroot "$1" apt-get build-dep -y --no-install-recommends -P nocheck,cross -a '"$architecture /tmp"
}

# release_debs NUMBER ARCHITECTURE
release_debs() {
    local codename=${DEBIAN_RELEASES[$1]} architecture=$2 name root work=$PACKAGES/deb$1-$2
    name=builder-$codename-$architecture-$(digest <packaging/debian/control)
    root=$CACHE/$name/root
    cached "$name" build_builder_root
    say "Building the DEBs for Debian $1 on $architecture"
    unpack_debian_source "$work"
    # So that an upgrade of Debian upgrades them too.
    sed -i "1s/) unstable;/+deb$1) $codename;/" "$work/ferrule-$VERSION/debian/changelog"
    as_root rm -rf "$root/build"
    as_root cp -a "$work" "$root/build"
    logged "$work/log" as_root chroot "$root" env --ignore-environment --chdir "/build/ferrule-$VERSION" \
        PATH=/usr/sbin:/usr/bin:/sbin:/bin DEB_BUILD_OPTIONS="nocheck noautodbgsym parallel=$JOBS" \
        dpkg-buildpackage --no-sign --build=any --build-profiles=nocheck,cross --host-arch "$architecture"
    cp "$root"/build/*.deb "$RELEASE"
}

# Uses $codename. It takes packages of both architectures, so that no other's maintainer scripts need an emulator.
build_trial_root() {
    say "Making a root of Debian $codename to try the packages in"
    mkdir -p "$1"
    bootstrap_debian "$codename" "$1/root" --architectures="$(dpkg --print-architecture) ${ARCHITECTURES[*]}"
}

# The tests have no network, so what the packages depend on is fetched into the root's cache beforehand.
prepare_trial_root() {
    local codename=${DEBIAN_RELEASES[$1]} architecture root debs
    root=$CACHE/trial-$codename/root
    cached "trial-$codename" build_trial_root
    ln -sfn "$root" "$PACKAGES/root-$1"
    logged "$PACKAGES/trial.log" as_root chroot "$root" apt-get update
    for architecture in "${ARCHITECTURES[@]}"; do
        debs=("$RELEASE"/*+deb"$1_$architecture.deb")
        as_root cp "${debs[@]}" "$root/tmp"
        logged "$PACKAGES/trial.log" as_root chroot "$root" apt-get install -y --no-install-recommends --download-only \
            "${debs[@]/#*\///tmp/}"
    done
    as_root find "$root/tmp" -name '*.deb' -delete
}

command_release() {
    local number architecture sums
    have dpkg-query || die "a release is built on Debian or Ubuntu"
    need_packages release
    need_harness
    build_tarball
    RELEASE=$PWD/build/ferrule-$VERSION
    rm -rf "$RELEASE"
    mkdir "$RELEASE"

    cp "$TARBALL" packaging/monitoring/* "$RELEASE"
    PYTHONPATH=tests "$PYTHON" -B tools/manifests.py "$RELEASE"
    build_rpms -ts
    cp "$PACKAGES"/rpm/SRPMS/*.src.rpm "$RELEASE"
    for number in "${!DEBIAN_RELEASES[@]}"; do
        for architecture in "${ARCHITECTURES[@]}"; do
            release_debs "$number" "$architecture"
        done
        prepare_trial_root "$number"
    done
    build_controller_image "$RELEASE/ferrule-controller-$VERSION.oci.tar" "$VERSION" "${ARCHITECTURES[@]}"
    sums=$(cd "$RELEASE" && find . -type f -printf '%P\0' | LC_ALL=C sort -z | xargs -0 sha256sum)
    printf '%s\n' "$sums" >"$RELEASE/SHA256SUMS"

    say "Installing and running each package and image"
    run_pytest tests/release "$@"
    say "The release is in build/ferrule-$VERSION"
}
