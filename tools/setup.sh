# shellcheck shell=bash
# Installs the distribution's packages, and the Kubernetes and etcd binaries.

KUBERNETES_VERSION=${FERRULE_KUBERNETES:-1.34.3}
ETCD_VERSION=3.6.5

declare -A DEBIAN_PACKAGES=(
    [build]="gcc ccache libc6-dev make autoconf automake pkgconf libcurl4-openssl-dev libjansson-dev libsystemd-dev
             libudev-dev libssl-dev libcmocka-dev libyaml-dev zlib1g-dev libmnl-dev libmicrohttpd-dev"
    [test]="python3-pytest python3-pytest-xdist python3-yaml python3-cryptography python3-requests
            apt-utils ca-certificates createrepo-c curl dnf e2fsprogs fdisk gpg gpg-agent groff-base iproute2 iptables
            jq lvm2 openssl procps rpm udev zsh"
    [lint]="clang-format clang-tidy git shellcheck python3-venv"
    [upgrade]="git"
    [bench]="hwloc-nox"
    [simulate]="libjemalloc2"
    [fuzz]="clang libclang-rt-dev llvm"
    [package]="build-essential debhelper fakeroot lintian rpm rpmlint systemd"
    [cluster]="buildah git mmdebstrap"
    [release]="buildah debian-archive-keyring git mmdebstrap qemu-user-static"
    [vm]="e2fsprogs mmdebstrap qemu-system-x86 qemu-utils socat swtpm"
)

declare -A FEDORA_PACKAGES=(
    [build]="gcc ccache libasan libubsan make autoconf automake pkgconf-pkg-config libcurl-devel jansson-devel
             systemd-devel openssl-devel libcmocka-devel libyaml-devel zlib-devel libmnl-devel libmicrohttpd-devel"
    [test]="python3-pytest python3-pytest-xdist python3-pyyaml python3-cryptography python3-requests
            createrepo_c e2fsprogs groff-base iproute iptables-legacy iptables-nft jq lvm2 openssl procps-ng
            rpm-build systemd-udev zsh"
    [lint]="clang-tools-extra git-core ShellCheck"
    [upgrade]="git-core"
    [bench]="hwloc"
    [simulate]="jemalloc"
)

# need_packages GROUP...
need_packages() {
    local group package missing=()
    if have dpkg-query; then
        local installed
        installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
        for group; do
            for package in ${DEBIAN_PACKAGES[$group]}; do
                [[ $installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
            done
        done
        [ ${#missing[@]} -gt 0 ] || return 0
        say "Installing ${missing[*]}"
        as_root apt-get -qq update || say "Some package lists could not be updated"
        as_root DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install \
            --no-install-recommends "${missing[@]}" >/dev/null
    elif have rpm; then
        for group; do
            [ -n "${FEDORA_PACKAGES[$group]-}" ] || die "./dev $group runs on Debian and Ubuntu only"
            for package in ${FEDORA_PACKAGES[$group]}; do
                rpm --quiet --query --whatprovides "$package" || missing+=("$package")
            done
        done
        [ ${#missing[@]} -eq 0 ] || die "first run (on EL, with CRB and EPEL enabled): sudo dnf install ${missing[*]}"
    else
        say "Unknown distribution: assuming that it has what tools/setup.sh lists"
    fi
}

conda_tool() { command -v micromamba || command -v mamba || command -v conda; }

# conda_create FOLDER PACKAGE...
conda_create() {
    "$(conda_tool)" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# download URL FILE SHA256
download() {
    curl --fail --silent --show-error --location --output "$2" "$1"
    sha256sum --check --quiet <<<"$3  $2" || die "$1 does not match its published checksum"
}

download_kubernetes() {
    local architecture program url etcd
    architecture=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
    mkdir -p "$1/bin"
    for program in kube-{apiserver,controller-manager,scheduler,proxy} kubectl kubeadm kubelet; do
        url=https://dl.k8s.io/release/v$KUBERNETES_VERSION/bin/linux/$architecture/$program
        download "$url" "$1/bin/$program" "$(curl -fsSL "$url.sha256")"
        chmod +x "$1/bin/$program"
    done
    url=https://github.com/etcd-io/etcd/releases/download/v$ETCD_VERSION
    etcd=etcd-v$ETCD_VERSION-linux-$architecture
    download "$url/$etcd.tar.gz" "$1/etcd.tar.gz" "$(curl -fsSL "$url/SHA256SUMS" | grep -F "$etcd.tar.gz" | cut -c 1-64)"
    tar -xzf "$1/etcd.tar.gz" -C "$1/bin" --strip-components 1 "$etcd/etcd"
    rm "$1/etcd.tar.gz"
}

fetch_kubernetes() {
    say "Fetching Kubernetes $KUBERNETES_VERSION and etcd into $1"
    if conda_tool >/dev/null; then
        conda_create "$1" kubernetes-{server,node,client}="$KUBERNETES_VERSION" etcd
    else
        download_kubernetes "$1"
    fi
}

# need_kubernetes PROGRAM...
need_kubernetes() {
    local program
    for program; do
        have "$program" && continue
        cached "kubernetes-$KUBERNETES_VERSION" fetch_kubernetes
        PATH=$CACHE/kubernetes-$KUBERNETES_VERSION/bin:$PATH
    done
}

# What tests/harness runs on.
need_harness() {
    need_packages test
    need_kubernetes etcd kube-apiserver kube-controller-manager kubectl
}

apt_knows() { [ -n "$(apt-cache search --names-only "^$1\$")" ]; }

# unpack_program FOLDER PACKAGE PROGRAM: for a package that would start a server if it were installed.
unpack_program() {
    say "Unpacking $3 into $1"
    apt_knows "$2" || as_root apt-get -qq update
    mkdir -p "$1"
    (cd "$1" && apt-get -qq download "$2")
    dpkg-deb --fsys-tarfile "$1"/*.deb | tar -x -C "$1" --strip-components 2 "./usr/bin/$3"
    rm "$1"/*.deb
}

unpack_node_exporter() { unpack_program "$1" prometheus-node-exporter prometheus-node-exporter; }

need_node_exporter() {
    have prometheus-node-exporter && return
    cached node-exporter unpack_node_exporter
    PATH=$CACHE/node-exporter/bin:$PATH
}

unpack_promtool() {
    local package=prometheus
    apt_knows prometheus || as_root apt-get -qq update
    ! apt_knows promtool || package=promtool
    unpack_program "$1" "$package" promtool
}

need_promtool() {
    have promtool && return
    have dpkg-deb || die "first install promtool, which comes with Prometheus"
    cached promtool unpack_promtool
    PATH=$CACHE/promtool/bin:$PATH
}

command_setup() {
    need_packages build lint
    need_harness
    need_promtool
    need_python_linters
}
