# shellcheck shell=bash
# Builds upstream Cluster API at the release that tests/interop/go.mod pins, and tests against it.

# The result has the layout that CAPI_DIR must have: bin/, and upstream's config/ and bootstrap/kubeadm/config/.
build_cluster_api() {
    local source version
    say "Building Cluster API into $1; the first time, this takes several minutes"
    cd tests/interop || exit
    version=$(go list -m -f '{{.Version}}' sigs.k8s.io/cluster-api)
    CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X sigs.k8s.io/cluster-api/version.gitVersion=$version" \
        -o "$1/bin/" tool
    mv "$1/bin/cluster-api" "$1/bin/manager"
    mv "$1/bin/kubeadm" "$1/bin/kubeadm-bootstrap-manager"
    source=$(go list -m -f '{{.Dir}}' sigs.k8s.io/cluster-api)
    env --chdir "$source" cp --recursive --parents --no-preserve=mode config bootstrap/kubeadm/config \
        controlplane/kubeadm/config/crd cmd/clusterctl/config/crd "$1"
}

fetch_go() { conda_create "$1" 'go-nocgo>=1.25'; }

# Whether there is a Go that can build tests/interop, by itself or with a toolchain that it fetches.
have_go() { have go && env --chdir tests/interop go list -m >/dev/null 2>&1; }

# Sets FERRULE_CAPI_DIR, or leaves it unset when upstream cannot be had; the tests that need it are then skipped.
need_cluster_api() {
    local name
    if [ -n "${CAPI_DIR-}" ]; then
        [ -x "$CAPI_DIR/bin/manager" ] || die "CAPI_DIR has no bin/manager: see docs/testing.md for its layout"
        FERRULE_CAPI_DIR=$(realpath "$CAPI_DIR")
        export FERRULE_CAPI_DIR
        return
    fi
    name=cluster-api-$(digest <tests/interop/go.sum)
    if [ ! -e "$CACHE/$name/.complete" ] && ! have_go; then
        if ! conda_tool >/dev/null; then
            say "Upstream Cluster API is not at hand, so its tests are SKIPPED: install Go 1.25, or set CAPI_DIR"
            return
        fi
        cached go fetch_go
        PATH=$CACHE/go/bin:$PATH
    fi
    cached "$name" build_cluster_api
    export FERRULE_CAPI_DIR=$CACHE/$name
}

command_interop() {
    need_harness
    need_cluster_api
    build debug
    [ $# -gt 0 ] || set -- --numprocesses "$((JOBS < 4 ? JOBS : 4))"
    run_pytest tests/interop "$@"
}
