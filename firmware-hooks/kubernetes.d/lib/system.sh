# shellcheck shell=bash disable=SC2154
# What a kubelet needs of a host that has never had one. No file of the site's is replaced.

# add_file PATH: from standard input, unless it exists.
add_file() {
    [ ! -e "$1" ] || return 0
    mkdir -p "${1%/*}"
    cat >"$1.new"
    sync "$1.new"
    mv "$1.new" "$1"
}

has_runtime() {
    local name
    for name in containerd crio cri-dockerd; do
        ! command -v "$name" >/dev/null && [ ! -S "/run/$name/$name.sock" ] || return 0
    done
    return 1
}

runtime_fetch() {
    manager=$(package_manager)
    [ -n "$manager" ] || fail "the host has no container runtime, and neither apt nor dnf to install one"
    "${manager}_fetch_runtime"
}

# The packages' own settings would not do: they leave cgroups to runc, and hide /opt/cni/bin, where CNI plugins go.
runtime_install() {
    local pause folder
    pause=$(kubeadm config images list --kubernetes-version "$version" | grep /pause:) ||
        fail "kubeadm does not name its pause image"
    add_file /etc/containerd/config.toml <<END
version = 2

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$pause"

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/opt/cni/bin"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
SystemdCgroup = true
END
    "${manager}_put_runtime"
    mkdir -p /opt/cni/bin
    for folder in /usr/lib/cni /usr/libexec/cni; do
        [ ! -d "$folder" ] || cp --recursive --update "$folder/." /opt/cni/bin
    done
    try "containerd does not start" systemctl enable --now containerd.service
    "${manager}_clean"
}

prepare_kernel() {
    local module modules=(overlay br_netfilter)
    printf '%s\n' "${modules[@]}" | add_file /etc/modules-load.d/ferrule-kubernetes.conf
    add_file /etc/sysctl.d/70-ferrule-kubernetes.conf <<END
net.ipv4.ip_forward = 1
-net.bridge.bridge-nf-call-iptables = 1
-net.bridge.bridge-nf-call-ip6tables = 1
END
    for module in "${modules[@]}"; do
        modprobe "$module" || echo "going on without the module $module"
    done
    try "cannot set sysctls" sysctl --ignore --load=/etc/sysctl.d/70-ferrule-kubernetes.conf
}

# Installers make swap by default, and by default the kubelet then refuses to start.
keep_swap_from_stopping_kubelet() {
    add_file /etc/systemd/system/kubelet.service.d/20-ferrule-swap.conf <<'END'
[Unit]
After=swap.target

[Service]
ExecStartPre=-/bin/sh -c 'cd /var/lib/kubelet && [ -e config.yaml ] && ! grep -qsE "^failSwapOn: false|fail-swap-on=false" config.yaml kubeadm-flags.env && swapoff --all'
END
}

add_kubelet_unit() {
    if ! systemctl cat kubelet.service >/dev/null 2>&1; then
        add_file /etc/systemd/system/kubelet.service <<END
[Unit]
Description=Kubelet, as kubeadm configures it
Wants=network-online.target
After=network-online.target containerd.service crio.service
ConditionPathExists=/var/lib/kubelet/config.yaml
StartLimitIntervalSec=0

[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
EnvironmentFile=-/etc/sysconfig/kubelet
ExecStart=$(command -v kubelet) --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \\
    --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \$KUBELET_KUBEADM_ARGS \$KUBELET_EXTRA_ARGS
Restart=always
RestartSec=5

[Install]
WantedBy=multi-user.target
END
    fi
    try "cannot enable the kubelet" systemctl enable kubelet.service
}
