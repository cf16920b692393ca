# shellcheck shell=bash
# What the hooks of this stage share. A method is download, apt or dnf, and has three functions: METHOD_fetch changes
# no program, and can be repeated; METHOD_put PROGRAM... installs what was fetched; METHOD_clean drops that.
set -euo pipefail
export LC_ALL=C
PATH=$PATH:/opt/bin
exec >&2 </dev/null

# The agent reports this line.
fail() {
    printf '\nerror: %s\n' "$*${hint-}"
    exit 1
}

# Some lines of a tool's output that say what went wrong, as one.
causes_in() {
    { grep -E '^(E: |Err:|Error:|error[: ]|curl: )|\[ERROR|Curl error|Status code' "$1" || tail -n 1 "$1"; } |
        awk '!seen[$0]++' | head -n 4 | tr -s '\n\t ' ' '
}

# try WHAT-IF-NOT COMMAND...
try() { "${@:2}" 2>&1 | tee "$scratch/output" || fail "$1: $(causes_in "$scratch/output")"; }

# download URL FILE
download() {
    try "cannot fetch $1" curl --silent --show-error --fail --location --globoff --proto '=https,http,file' \
        --connect-timeout 20 --speed-limit 1000 --speed-time 60 --retry 2 --output "$2" --url "$1"
}

version_of() {
    case ${1##*/} in
    kubeadm) "$1" version --output short ;;
    kubelet) "$1" --version ;;
    kubectl) "$1" version --client ;;
    esac 2>/dev/null | grep -Eom1 'v[0-9]+\.[0-9]+\.[0-9]+[^ "]*' | head -n 1
}

# A distribution's build of that version will do.
has_version() { [[ $(version_of "$1") =~ ^"$version"($|\+) ]]; }

package_manager() {
    if command -v apt-get >/dev/null && [ -s /var/lib/dpkg/status ]; then
        echo apt
    elif command -v dnf >/dev/null; then
        echo dnf
    fi
}

# The packages' programs would come after such a one in the path.
refuse_unpackaged_programs() {
    local name path
    for name in kubeadm kubelet; do
        path=$(command -v "$name") || continue
        [ "$path" -ef "/usr/bin/$name" ] || "${method}_owns" "$path" ||
            fail "$path is no package's, and would hide the packaged one: on this host, use install: Auto or Download"
    done
}

choose_method() {
    local manager kubelet
    manager=$(package_manager)
    kubelet=$(command -v kubelet || true)
    method=download
    case ${FERRULE_KUBERNETES_INSTALL:-Auto} in
    Packages)
        method=$manager repository=$url
        [ -n "$method" ] || fail "install: Packages needs apt or dnf"
        refuse_unpackaged_programs
        ;;
    Auto) [ -z "$manager" ] || [ -z "$kubelet" ] || ! "${manager}_owns" "$kubelet" || method=$manager ;;
    esac
    echo "Kubernetes $version comes by $method"
}

fetch_programs() {
    local hint=
    choose_method
    [ "$method" = download ] || [ "$url" = "$repository" ] ||
        hint=" (a package owns the kubelet, so install: Auto does not use the url: set Packages or Download)"
    "${method}_fetch"
}

put_programs() {
    local name lacking=()
    for name; do
        has_version "$name" || lacking+=("$name")
    done
    [ ${#lacking[@]} -gt 0 ] || return 0
    "${method}_put" "${lacking[@]}"
    hash -r
    # An administrator's own kubectl may come first in the path.
    for name in "${lacking[@]}"; do
        [ "$name" = kubectl ] || has_version "$name" ||
            fail "$version is installed, but $(command -v "$name" || echo "$name") is $(version_of "$name" || echo missing)"
    done
}

version=v${FERRULE_KUBERNETES_VERSION#v}
url=${FERRULE_KUBERNETES_URL-}
url=${url%/}
[[ $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[a-z]+\.[0-9]+)?$ ]] ||
    has_version kubelet || fail "there is no release \"$version\" to install: with your own build, set install: Never"
[[ $url =~ ^((https?|file)://[!-~]+)?$ ]] || fail "the mirror's address must be one word that starts with https://, http:// or file://"
# shellcheck disable=SC2034 # for the hooks
ignored_errors=(${FERRULE_KUBEADM_IGNORE:+"--ignore-preflight-errors=$FERRULE_KUBEADM_IGNORE"})
scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT

# Kubernetes has a repository for each minor version, so the host's own is used with that number changed.
repository=
CACHE=/var/cache/ferrule/kubernetes
MINOR_IN_URL='(core:?/stable:?/)v[0-9]+\.[0-9]+/'
copy_for_our_minor() { sed -E "s,$MINOR_IN_URL,\1${version%.*}/,g" "$1" >"$2"; }
official_repository() { echo "${repository:-https://pkgs.k8s.io}/core:/stable:/${version%.*}/$1/"; }

# shellcheck source=firmware-hooks/kubernetes.d/lib/download.sh
. "${0%/*}/lib/download.sh"
# shellcheck source=firmware-hooks/kubernetes.d/lib/apt.sh
. "${0%/*}/lib/apt.sh"
# shellcheck source=firmware-hooks/kubernetes.d/lib/dnf.sh
. "${0%/*}/lib/dnf.sh"
