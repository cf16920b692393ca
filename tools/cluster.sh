# shellcheck shell=bash
# Gathers what tests/harness/lab needs in build/lab, as links into the cache.

LAB=$PWD/build/lab
EARLIER_KUBERNETES_VERSION=1.33.4
SERVER_PACKAGES=(
    systemd-sysv udev dbus iproute2 procps mount curl ca-certificates jq
    containerd runc containernetworking-plugins iptables nftables conntrack lldpd
    libcurl4 libjansson4 libmicrohttpd12 libmnl0 libyaml-0-2
)

# This machine's release, so that the DEB built here fits it.
build_server_root() {
    say "Building the servers' Debian in $1"
    mkdir -p "$1"
    bootstrap_debian "$(release_codename)" "$1/root" --include="${SERVER_PACKAGES[*]}"
}

fetch_runtime_debs() {
    mkdir -p "$1"
    logged "$1/log" env --chdir "$1" apt-get download containerd runc containernetworking-plugins conntrack
}

build_lab_programs() {
    say "Building etcd, CoreDNS, kube-vip and Cluster API's test specs into $1"
    go_build "$1/etcd" "" build go.etcd.io/etcd/server/v3
    go_build "$1/coredns" "" build ./coredns
    go_build "$1/kube-vip" "-X main.Version=$(module_version github.com/kube-vip/kube-vip)" \
        build github.com/kube-vip/kube-vip
    go_build "$1/specs" "" test -c -vet=off
}

build_lab_images() {
    say "Making the servers' container images in $1"
    mkdir -p "$1"
    as_root "$PYTHON" -m harness.lab.images "$1"
}

build_lab_controller() {
    mkdir -p "$1"
    build_controller_image "$1/image.tar" latest "$(dpkg --print-architecture)"
}

build_lab_debs() {
    local package
    build_tarball
    build_debs
    mkdir -p "$1"
    for package in ferrule-agent ferrulectl; do
        cp "$PACKAGES/deb/$package"_*.deb "$1/$package.deb"
        dpkg-deb --extract "$1/$package.deb" "$1/files"
    done
}

# sources PATH...: the contents of the files there that Git does not ignore, for `digest`.
sources() { git ls-files -z --cached --others --exclude-standard -- "$@" | xargs -0 sha256sum 2>/dev/null || true; }

# lab_part NAME DIGEST FUNCTION: makes build/lab/NAME, unless it is in the cache. Builds of it that have not been used
# for a week are dropped.
lab_part() {
    cached "lab-$1-$2" "$3"
    touch "$CACHE/lab-$1-$2"
    as_root find "$CACHE" -maxdepth 1 -name "lab-$1-*" -mtime +7 -exec rm -rf {} +
    ln -sfn "$CACHE/lab-$1-$2" "$LAB/$1"
}

need_lab() {
    local version root programs
    grep -qx ID=debian /etc/os-release || die "real clusters run on Debian only"
    need_packages build test cluster
    need_cluster_api
    need_go
    mkdir -p "$LAB/kubernetes"
    for version in "$EARLIER_KUBERNETES_VERSION" "$KUBERNETES_VERSION"; do
        KUBERNETES_VERSION=$version cached "kubernetes-$version" fetch_kubernetes
        ln -sfn "$CACHE/kubernetes-$version/bin" "$LAB/kubernetes/v$version"
    done
    PATH=$LAB/kubernetes/v$KUBERNETES_VERSION:$PATH
    export FERRULE_LAB=$LAB FERRULE_BUILD=$LAB/package/files/usr/bin

    root=$(digest <<<"${SERVER_PACKAGES[*]} $(release_codename)")
    programs=$(sources "$UPSTREAM" | digest)
    lab_part debian "$root" build_server_root
    lab_part runtime "$root" fetch_runtime_debs
    lab_part programs "$programs" build_lab_programs
    lab_part controller "$(sources configure.ac controller lib packaging/container | digest)" build_lab_controller
    lab_part package "$(sources configure.ac Makefile.am agent cli lib firmware-hooks systemd udev packaging/debian |
        digest)" build_lab_debs
    lab_part images "$({ sources tests/harness/lab/images.py && ls "$LAB/kubernetes" && echo "$root $programs"; } |
        digest)" build_lab_images
}

command_cluster() {
    local marks="not long"
    [ "${1-}" != --all ] || { marks= && shift; }
    need_lab
    run_pytest tests/cluster -m "$marks" --verbose --durations=0 --durations-min=1 "$@"
}
