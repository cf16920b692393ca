# shellcheck shell=bash
# Roots of Debian, and container images that are based on one. No registry is needed.

# bootstrap_debian CODENAME TARGET [MMDEBSTRAP-OPTION...]
bootstrap_debian() {
    # shellcheck disable=SC2016
    logged "$2.log" as_root mmdebstrap --mode=root --variant=apt --dpkgopt=force-unsafe-io \
        --dpkgopt='path-exclude=/usr/share/'{doc,locale,man}'/*' "${@:3}" "$1" "$2"
}

CONTAINER_CODENAME=bookworm
CONTAINER_STORE=$CACHE/containers-$CONTAINER_CODENAME

own_buildah() { as_root buildah --root "$CONTAINER_STORE/storage" --runroot "$CONTAINER_STORE/run" "$@"; }

# Stands in for Docker Hub's image of Debian.
build_container_base() {
    local container
    mkdir -p "$1"
    bootstrap_debian "$CONTAINER_CODENAME" "$1/debian.tar"
    container=$(own_buildah from scratch)
    own_buildah add --quiet "$container" "$1/debian.tar"
    own_buildah config --env PATH=/usr/sbin:/usr/bin:/sbin:/bin "$container"
    own_buildah commit --quiet --rm "$container" localhost/debian >/dev/null
    as_root rm "$1/debian.tar"
}

# build_controller_image ARCHIVE TAG ARCHITECTURE...: from the Containerfile, and the files that Git does not ignore.
build_controller_image() {
    local context architecture list=localhost/ferrule-controller:$2
    cached "${CONTAINER_STORE##*/}" build_container_base
    context=$(mktemp -d)
    git ls-files -z --cached --others --exclude-standard | tar --null --files-from - --ignore-failed-read -c |
        tar -x -C "$context"
    own_buildah manifest rm "$list" >/dev/null 2>&1 || true
    for architecture in "${@:3}"; do
        say "Building the controller's image for $architecture"
        logged "$CONTAINER_STORE/log" own_buildah build --isolation chroot --layers --pull-never \
            --platform "linux/$architecture" --build-arg BASE=localhost/debian --manifest "$list" \
            --build-arg "BUILDPLATFORM=linux/$(dpkg --print-architecture)" \
            --file packaging/container/Containerfile "$context"
    done
    own_buildah manifest push --quiet --all "$list" "oci-archive:$1:$2"
    as_root chown "$UID" "$1"
    rm -rf "$context"
}
