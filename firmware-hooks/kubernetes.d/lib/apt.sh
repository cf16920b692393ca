# shellcheck shell=bash disable=SC2154
# Debian's packages. The host's sources are not edited: apt is given a copy, with lists and archives of its own.

apt_owns() { dpkg-query --search "$1" >/dev/null 2>&1; }

apt_run() {
    # needrestart would restart the container runtime, and the runner of this very hook.
    DEBIAN_FRONTEND=noninteractive APT_LISTCHANGES_FRONTEND=none NEEDRESTART_SUSPEND=1 \
        "$1" --quiet -o "Dir::Etc::SourceList=$CACHE/sources.list" -o "Dir::Etc::SourceParts=$CACHE/sources" \
        -o "Dir::State::Lists=$CACHE/lists" -o "Dir::Cache=$CACHE" -o "Dir::Cache::Archives=$CACHE/archives" \
        -o DPkg::Lock::Timeout=600 -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold "${@:2}"
}

apt_install() {
    apt_run apt-get install --assume-yes --no-remove --no-install-recommends --allow-downgrades \
        --allow-change-held-packages "$@"
}

apt_copy_sources() {
    local file
    rm -rf "$CACHE/sources"
    mkdir -p "$CACHE"/{sources,lists/partial,archives/partial}
    : >"$CACHE/sources.list"
    [ ! -f /etc/apt/sources.list ] || copy_for_our_minor /etc/apt/sources.list "$CACHE/sources.list"
    for file in /etc/apt/sources.list.d/*.{list,sources}; do
        [ ! -f "$file" ] || copy_for_our_minor "$file" "$CACHE/sources/${file##*/}"
    done
}

apt_add_official_source() {
    local address
    address=$(official_repository deb)
    ! grep -rqsF "${address%/}" "$CACHE"/sources{,.list} || return 0
    download "${address}Release.key" "$CACHE/key.asc"
    echo "deb [signed-by=$CACHE/key.asc] $address /" >"$CACHE/sources/ferrule.list"
}

# A source that fails matters only if a package is then missing.
apt_refresh() { apt_run apt-get update 2>&1 | tee -a "$scratch/refresh" || true; }

apt_failures() { grep -E '^[WE]: (Failed to fetch|GPG error|The repository)' "$scratch/refresh" | head -n 3 | tr '\n' ' '; }

# NAME=VERSION of each.
apt_offers() {
    local name found
    for name; do
        found=$(apt_run apt-cache madison "$name" | awk -v start="${version#v}-" 'index($3, start) == 1 { print $3; exit }')
        [ -n "$found" ] || return 1
        echo "$name=$found"
    done
}

apt_fetch() {
    local packages
    # After a power cut, dpkg may have been stopped halfway.
    [ -z "$(dpkg --audit)" ] || dpkg --force-confdef --force-confold --configure --pending || true
    if [ ! -e "$CACHE/fetched-$version" ]; then
        apt_copy_sources
        [ -z "$repository" ] || apt_add_official_source
        apt_refresh
        if ! apt_offers kubelet >/dev/null && ! grep -rqsE "^[^#]*$MINOR_IN_URL" "$CACHE"/sources{,.list}; then
            apt_add_official_source
            apt_refresh
        fi
        packages=$(apt_offers kubeadm kubelet kubectl) ||
            fail "no APT source has Kubernetes $version: $(grep -rohsE "[^ ]*${MINOR_IN_URL}[^ ]*" "$CACHE"/sources{,.list} | tr '\n' ' ')$(apt_failures)"
        # shellcheck disable=SC2086 # a package on each line
        try "cannot fetch the packages of $version" apt_install --download-only --reinstall $packages
        sync --file-system "$CACHE"
        touch "$CACHE/fetched-$version"
    fi
}

apt_put() {
    local packages
    mapfile -t packages < <(apt_offers "$@")
    try "cannot install $*" apt_install --reinstall "${packages[@]}"
    apt-mark hold "$@"
}

apt_clean() { rm -rf "$CACHE"; }

APT_RUNTIME=(containerd containernetworking-plugins conntrack iptables)

apt_fetch_runtime() {
    [ -e "$CACHE/fetched-$version" ] || { apt_copy_sources && apt_refresh; }
    apt_install --download-only "${APT_RUNTIME[@]}" 2>&1 | tee "$scratch/output" ||
        fail "cannot fetch containerd: $(causes_in "$scratch/output")$(apt_failures 2>/dev/null)"
}

apt_put_runtime() { try "cannot install containerd" apt_install "${APT_RUNTIME[@]}"; }
