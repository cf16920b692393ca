# shellcheck shell=bash
# Makes the guest's image as a site would: a base system, then the DEB, installed in a chroot.

GUEST_PACKAGES=(
    linux-image-amd64 initramfs-tools zstd kmod systemd-sysv udev dbus iproute2 procps qemu-guest-agent curl
    ca-certificates containerd containernetworking-plugins iptables conntrack ethtool ipmitool jq
    e2fsprogs fdisk lvm2 mdadm
    libcurl4 libjansson4 libmicrohttpd12 libmnl0 libyaml-0-2
)

# The guest is this machine's release of Debian, so that the DEB built here fits it.
build_guest_base() {
    say "Building the guest's base system in $1; the first time, this takes a few minutes"
    mkdir -p "$1"
    # An initramfs with only these modules saves most of a minute on each emulated boot.
    # shellcheck disable=SC2016
    logged "$1/log" as_root mmdebstrap --mode=root --variant=apt --include="${GUEST_PACKAGES[*]}" \
        --dpkgopt=force-unsafe-io --dpkgopt=force-confold --dpkgopt='path-exclude=/usr/share/locale/*' \
        --essential-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
        --essential-hook='printf "%s\n" MODULES=list RESUME=none >"$1/etc/initramfs-tools/conf.d/guest"' \
        --essential-hook='printf "%s\n" virtio_pci virtio_blk ext4 >"$1/etc/initramfs-tools/modules"' \
        "$(release_codename)" "$1/root"
}

command_vm() {
    local base
    [ "$(uname -m)" = x86_64 ] || die "./dev vm runs on x86-64 only"
    grep -qx ID=debian /etc/os-release || die "./dev vm runs on Debian only"
    need_harness
    need_packages vm
    need_kubernetes kubeadm kubelet
    need_cluster_api
    base=guest-base-$(digest <<<"${GUEST_PACKAGES[*]} $(release_codename)")
    cached "$base" build_guest_base
    build_tarball
    build_debs

    say "Installing the DEB in the guest's image"
    export FERRULE_VM_IMAGE=$PWD/build/vm
    mkdir -p "$FERRULE_VM_IMAGE"
    logged build/vm/log as_root tests/vm/make-image "$CACHE/$base/root" "$PACKAGES/deb" "$FERRULE_VM_IMAGE"
    # The controller and ferrulectl, which run outside the guest, come from the packages too.
    dpkg-deb --extract "$PACKAGES"/deb/ferrulectl_*.deb build/vm/programs
    dpkg-deb --extract "$PACKAGES"/deb/ferrule-controller_*.deb build/vm/programs
    export FERRULE_BUILD=$PWD/build/vm/programs/usr/bin
    # Each scenario starts where the one before it ended.
    run_pytest tests/vm --exitfirst --verbose --durations=0 --durations-min=1 "$@"
}
