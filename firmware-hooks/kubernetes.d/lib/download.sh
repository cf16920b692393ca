# shellcheck shell=bash disable=SC2154
# The release's plain programs. They wait beside their place, so that putting one there is a rename.

download_place() { dirname "$(command -v "$1" || command -v kubelet || echo /usr/local/bin/new)"; }
download_stage() { echo "$(download_place "$1")/.ferrule-$1"; }

download_architecture() {
    case $(uname -m) in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) uname -m ;;
    esac
}

download_program() {
    local address stage wanted
    address=${url:-https://dl.k8s.io/release}/$version/bin/linux/$(download_architecture)/$1
    stage=$(download_stage "$1")
    ! has_version "$stage/$1" && ! has_version "$1" || return 0
    mkdir -p "$stage" || fail "cannot write to ${stage%/*}"
    download "$address.sha256" "$stage/sum"
    download "$address" "$stage/part"
    wanted=$(grep -Eiom1 '[0-9a-f]{64}' "$stage/sum") || fail "$address.sha256 holds no SHA-256"
    [ "$(sha256sum <"$stage/part")" = "${wanted,,}  -" ] || fail "$address does not have the checksum in $1.sha256"
    chmod 755 "$stage/part"
    sync "$stage/part"
    mv "$stage/part" "$stage/$1"
    has_version "$stage/$1" || fail "$address says that it is $(version_of "$stage/$1" || echo "nothing on this host")"
}

# All three at once. Their output is held back, so that only the first failure is told.
download_fetch() {
    local name failed=
    local -A pids
    for name in kubeadm kubelet kubectl; do
        mkdir "$scratch/$name"
        { scratch=$scratch/$name download_program "$name"; } >"$scratch/$name.log" 2>&1 &
        pids[$name]=$!
    done
    for name in kubeadm kubelet kubectl; do
        wait "${pids[$name]}" || failed=${failed:-$name}
    done
    [ -n "$failed" ] || return 0
    download_clean
    cat "$scratch/$failed.log"
    exit 1
}

download_put() {
    local name place stage
    for name; do
        place=$(download_place "$name") stage=$(download_stage "$name")
        mv --force "$stage/$name" "$place/$name"
        ! command -v restorecon >/dev/null || restorecon "$place/$name"
        sync "$place"
    done
}

download_clean() {
    local name
    for name in kubeadm kubelet kubectl; do
        rm -rf "$(download_stage "$name")"
    done
}
