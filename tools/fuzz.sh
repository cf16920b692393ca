# shellcheck shell=bash
# libFuzzer on the parsers. What it learns stays in build/fuzz/corpus; what breaks one goes to build/fuzz/findings.

command_fuzz() {
    local seconds=${1:-600} names=("${@:2}") name log failed=()
    need_packages fuzz
    build fuzz tests/fuzz/fuzz
    [ ${#names[@]} -gt 0 ] || mapfile -t names < <(ls tests/fuzz/inputs)
    for name in "${names[@]}"; do
        [ -d "tests/fuzz/inputs/$name" ] || die "there is no fuzz target called $name: see tests/fuzz/inputs"
        mkdir -p "build/fuzz/corpus/$name" build/fuzz/findings
        log=build/fuzz/$name.log
        if FERRULE_FUZZ_TARGET=$name build/fuzz/tests/fuzz/fuzz -max_total_time="$seconds" -max_len=16384 -timeout=20 \
            -rss_limit_mb=1024 -malloc_limit_mb=128 -artifact_prefix="build/fuzz/findings/$name-" \
            "build/fuzz/corpus/$name" "tests/fuzz/inputs/$name" >"$log" 2>&1; then
            say "$name: $(tail -n 1 "$log"), and no fault"
        else
            tail -n 60 "$log" >&2
            failed+=("$name")
        fi
    done
    [ ${#failed[@]} -eq 0 ] || die "faults in: ${failed[*]}. Fix each, and keep its input in tests/fuzz/inputs."
}
