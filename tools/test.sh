# shellcheck shell=bash
# The commands that run the built programs: tests, the demo and benchmarks.

# run_pytest FOLDER [ARGUMENT...]: FOLDER is the default for when the arguments name no test.
run_pytest() { as_root "$PYTHON" -m pytest --override-ini "testpaths=$1" "${@:2}"; }

command_test() {
    need_harness
    need_promtool
    build debug
    if [ $# -eq 0 ]; then
        build debug check VERBOSE=1
        # More workers than processors: end-to-end tests mostly wait.
        set -- --numprocesses "$((JOBS < 4 ? JOBS * 2 : 8))"
    fi
    run_pytest tests/e2e "$@"
}

command_simulate() {
    need_packages simulate
    build release tests/simulation/simulate
    # With glibc's allocator, a quarter of a history is spent in malloc and free.
    LD_PRELOAD=libjemalloc.so.2 build/release/tests/simulation/simulate --jobs "$JOBS" "$@"
}

command_chaos() {
    need_harness
    build debug
    run_pytest tests/chaos tests/chaos --capture=no "$@"
}

command_demo() {
    if [[ " $* " == *" --cluster "* ]]; then
        need_lab
        exec_as_root "$PYTHON" tools/cluster_demo.py "$@"
    fi
    need_harness
    build release
    exec_as_root "$PYTHON" tools/demo.py "$@"
}

# A benchmark is an executable in tests/bench. It finds the programs in FERRULE_BUILD, and may import the harness.
command_bench() {
    local script scripts=() failed=()
    need_harness
    need_packages bench
    need_old_release
    build release
    [ $# -gt 0 ] || mapfile -t scripts < <(find tests/bench -maxdepth 1 -type f -executable -printf '%f\n' | sort)
    for script in "${scripts[@]}" "$@"; do
        say "$script"
        (
            case ${script##*/} in
            agent) need_node_exporter ;;
            machines) need_cluster_api ;;
            kubernetes) need_lab ;;
            esac
            as_root "tests/bench/${script##*/}"
        ) || failed+=("$script")
    done
    [ ${#failed[@]} -eq 0 ] || die "failed: ${failed[*]}"
}
