# shellcheck shell=bash
# Builds upstream Cluster API at the release that tests/upstream/go.mod pins, and tests against it.

UPSTREAM=tests/upstream

# go_build OUTPUT LINKER-FLAGS build PACKAGE | test -c: with one set of flags, so that compiled packages are shared.
go_build() {
    CGO_ENABLED=0 go -C "$UPSTREAM" "$3" -trimpath -gcflags=all=-dwarf=false -ldflags "-s -w $2" -o "$1" "${@:4}"
}

module_version() { go -C "$UPSTREAM" list -m -f '{{.Version}}' "$1"; }

# The result has the layout that CAPI_DIR must have.
build_cluster_api() {
    local module=sigs.k8s.io/cluster-api stamp
    say "Building Cluster API into $1; the first time, this takes several minutes"
    stamp="-X $module/version.gitVersion=$(module_version $module)"
    go_build "$1/bin/manager" "$stamp" build $module
    go_build "$1/bin/kubeadm-bootstrap-manager" "$stamp" build $module/bootstrap/kubeadm
    go_build "$1/bin/kubeadm-control-plane-manager" "$stamp" build $module/controlplane/kubeadm
    go_build "$1/bin/clusterctl" "$stamp" build $module/cmd/clusterctl
    env --chdir "$(go -C "$UPSTREAM" list -m -f '{{.Dir}}' $module)" cp --recursive --parents --no-preserve=mode \
        metadata.yaml config {bootstrap,controlplane}/kubeadm/config cmd/clusterctl/config/crd "$1"
}

fetch_go() { conda_create "$1" 'go-nocgo>=1.25'; }

# Finds a Go that can build tests/upstream, by itself or with a toolchain that it fetches.
need_go() {
    have go && go -C "$UPSTREAM" list -m >/dev/null 2>&1 && return
    conda_tool >/dev/null || die "this needs Go 1.25 or later, or micromamba to fetch it"
    cached go fetch_go
    PATH=$CACHE/go/bin:$PATH
}

need_cluster_api() {
    local name
    if [ -n "${CAPI_DIR-}" ]; then
        [ -x "$CAPI_DIR/bin/manager" ] || die "CAPI_DIR has no bin/manager: see tools/interop.sh for its layout"
        FERRULE_CAPI_DIR=$(realpath "$CAPI_DIR")
    else
        name=cluster-api-$(digest <"$UPSTREAM/go.sum")
        need_go
        cached "$name" build_cluster_api
        FERRULE_CAPI_DIR=$CACHE/$name
    fi
    export FERRULE_CAPI_DIR
}

command_interop() {
    need_harness
    need_cluster_api
    build debug
    [ $# -gt 0 ] || set -- --numprocesses "$((JOBS < 4 ? JOBS : 4))"
    run_pytest tests/interop "$@"
}
