# shellcheck shell=bash
# Rewrites the files in the tree that are made from others. `./dev test` fails while one is stale.

command_generate() {
    local clusterctl=packaging/kubernetes/clusterctl page=docs/reference/objects.md text
    need_packages test
    need_kubernetes kubectl
    text=$(kubectl kustomize "$clusterctl")
    printf '%s\n' "# Made by ./dev generate. Do not edit." "$text" >"$clusterctl/infrastructure-components.yaml"
    text=$(PYTHONPATH=tests "$PYTHON" -B tools/field_tables.py <"$page")
    printf '%s\n' "$text" >"$page"
}
