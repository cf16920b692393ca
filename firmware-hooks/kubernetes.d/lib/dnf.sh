# shellcheck shell=bash disable=SC2154
# RPMs. The host's repositories are not edited: dnf is given a copy, with a cache of its own.

dnf_owns() { rpm --query --quiet --file "$1"; }

# Kubernetes' instructions exclude its packages, so that no update takes them. The two words are dnf 4's and dnf 5's.
dnf_run() {
    dnf --assumeyes "--setopt=reposdir=$CACHE/repos" "--setopt=cachedir=$CACHE/dnf" --setopt=keepcache=True \
        '--setopt=disable_excludes=all,*' --setopt=install_weak_deps=False '--setopt=*.skip_if_unavailable=True' "$@"
}

dnf_copy_repositories() {
    local file
    rm -rf "$CACHE/repos"
    mkdir -p "$CACHE/repos"
    for file in /etc/yum.repos.d/*.repo; do
        [ ! -f "$file" ] || copy_for_our_minor "$file" "$CACHE/repos/${file##*/}"
    done
}

dnf_add_official_repository() {
    local address
    address=$(official_repository rpm)
    printf '%s\n' '[ferrule-kubernetes]' name=Kubernetes "baseurl=$address" gpgcheck=1 \
        "gpgkey=${address}repodata/repomd.xml.key" >"$CACHE/repos/ferrule.repo"
}

dnf_fetch() {
    local packages=({kubeadm,kubelet,kubectl}"-${version#v}") addresses
    [ ! -e "$CACHE/fetched-$version" ] || return 0
    dnf_copy_repositories
    if [ -n "$repository" ] || { ! grep -rqsE "^[^#]*$MINOR_IN_URL" "$CACHE/repos" &&
        [ -z "$(dnf_run --quiet repoquery --available "${packages[1]}")" ]; }; then
        dnf_add_official_repository
    fi
    addresses=$(sed -En "s,^baseurl *= *(.*$MINOR_IN_URL.*),\1,p" "$CACHE"/repos/*.repo | tr '\n' ' ')
    try "cannot fetch the packages of $version from ${addresses:-the repositories}" \
        dnf_run --refresh install --downloadonly "${packages[@]}"
    sync --file-system "$CACHE"
    touch "$CACHE/fetched-$version"
}

dnf_put() {
    local name
    try "cannot install $*" dnf_run install "${@/%/-${version#v}}"
    # An upgrade that went back to the old kubelet has left the new package.
    for name; do
        has_version "/usr/bin/$name" || try "cannot install $name" dnf_run reinstall "$name"
    done
}

dnf_clean() { rm -rf "$CACHE"; }

DNF_RUNTIME=(containerd containernetworking-plugins conntrack-tools iptables-nft)

dnf_fetch_runtime() {
    [ -d "$CACHE/repos" ] || dnf_copy_repositories
    try "cannot fetch containerd" dnf_run install --downloadonly "${DNF_RUNTIME[@]}"
}

dnf_put_runtime() { try "cannot install containerd" dnf_run install "${DNF_RUNTIME[@]}"; }
