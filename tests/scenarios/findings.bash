# What each row of samples/cases.tsv must show, whether it is run now or was recorded on a GPU.
# shellcheck shell=bash disable=SC2016 # jq's variables

findings_in() {
    "$JQ" -c .findings "$1"
}

# assert_findings REPORT FILTER: as assert_jq, on the findings alone. The filter may use $queued_ns.
assert_findings() {
    local filter="(.wait.queued_ns // 0) as \$queued_ns | .findings | ($2)"
    # Only a failure pays for the second jq, which keeps its message to the point.
    assert_jq "$1" "$filter" 2>/dev/null ||
        assert_jq "$("$JQ" -c '{wait: {queued_ns: .wait.queued_ns}, findings}' "$1")" "$filter"
}

# finding REPORT ID FILTER: the report has that finding, and the filter holds for it.
finding() {
    assert_findings "$1" "[.[] | select(.id == \"$2\")][0] | . != null, ($3)"
}

silent() {
    assert_findings "$1" "all(.[]; .id != \"$2\")"
}

# Every finding is whole, and they are in order.
sound() {
    assert_findings "$1" '(map(.cost_ns) | . == (sort | reverse)),
        all(.[]; (.evidence | endswith(".")) and (.advice | . == "" or endswith("."))),
        all(.[]; .cost_ns > 0 or .shared_ns > 0)'
}

# command_of REPORT ID
command_of() {
    "$JQ" -r "[.findings[] | select(.id == \"$2\")][0].command" "$1"
}

blames() {
    echo "(.library | endswith(\"/$1\"))"
}

says() {
    echo "(.evidence | test(\"$1\"))"
}

begins() {
    echo "(.command | startswith(\"$1\"))"
}

# between LEAST_MS MOST_MS: the cost is that, and at most the run's time without a CPU more.
between() {
    echo ".cost_ns >= $1e6, .cost_ns <= $2e6 + \$queued_ns"
}

expected_of() {
    case $1 in
    library-search) echo '.actor == "user", (.command | test("^LD_LIBRARY_PATH=[^:]*/samples/lib.? [^ ]*/library-search$"))' ;;
    slow-storage) echo "$(blames libpaged.so), (.command | test(\"^cat .*libpaged.so\"))" ;;
    relocation) echo "$(blames libsymbols.so), $(says 'has 100,0[0-9]+ relocations')" ;;
    bind-now) echo '(.command | startswith("env -u LD_BIND_NOW ")), .actor == "user", .library == null' ;;
    lazy-binding) echo "$(blames libparts.so), $(says 'looked up 100,0[0-9]+ functions.*at least 6[0-9] libraries')" ;;
    dependency-sort) echo "$(says '120 of them depend on each other'), $(begins 'GLIBC_TUNABLES=glibc.rtld.dynamic_sort=2 ')" ;;
    large-tls) echo "$(blames liblarge_tls.so), $(says '4.19 MB of thread-local')" ;;
    slow-constructor) echo "$(blames libtables.so), $(between 95 160), $(says 'loaded by slow-constructor')" ;;
    unused-library) echo "$(blames libtables.so), $(between 95 160), .command == \"-Wl,--as-needed\"" ;;
    dlopen-churn) echo "$(blames dlopen-churn), $(says '3,000 calls.*libplugin.so again from main')" ;;
    cold-driver) echo ".cost_ns >= 1.8e9, $(says 'see 8 GPUs'), $(begins 'CUDA_VISIBLE_DEVICES=0 ')" ;;
    late-device-choice) echo ".cost_ns >= 150e6, $(says '^cudaFree from client_step.*device 0.*ran on device 1')" ;;
    slow-wrapper) echo ".owner == \"sleep\", $(between 300 450)" ;;
    child-process) echo ".owner == \"sleep\", $(between 300 450), $(says 'ran 3 times')" ;;
    host-compute) echo ".owner == \"fill_table\", $(between 360 600)" ;;
    slow-read) echo "(.owner | endswith(\"/weights\")), $(says 'B/s')" ;;
    blocked) echo ".owner == \"let_device_settle\", $(between 360 600)" ;;
    cpu-contention) says 'allowed 1 of .* threads at work' ;;
    mpi-init) says '^MPI_Init took' ;;
    late-rank) echo "$(between 1000 3000), $(says '^Rank 1 on')" ;;
    straggler) echo "$(blames libfabric.so), $(between 700 1200), $(says '[Rr]ank 2')" ;;
    gpu-sharing) says '^4 ranks share one GPU' ;;
    eager-device-code) echo "$(blames libbig.so), .estimated, $(begins 'CUDA_MODULE_LOADING=LAZY ')" ;;
    ptx-jit) echo "$(blames ptx-jit), (.command | test(\"^-gencode arch=compute_[0-9]+,code=sm_[0-9]+$\"))" ;;
    separate-code) echo "$(says 'cubins only for sm_75'), $(begins -gencode), .cost_ns > 200e6" ;;
    forced-jit) begins 'env -u CUDA_FORCE_JIT ' ;;
    unused-ptx) echo "$(says 'None of its kernels'), $(begins 'CUDA_MODULE_LOADING=LAZY ')" ;;
    fresh-jit-cache) echo "$(says 'was empty, and it is on tmpfs'), $(begins CUDA_CACHE_PATH=)" ;;
    pinned-pool) echo "$(blames pinned-pool), $(says 'to pin 2.15 GB'), .estimated" ;;
    jit-cache) echo "$(blames ptx-jit), $(begins 'env -u CUDA_CACHE_DISABLE ')" ;;
    runtime-compile) echo "$(blames runtime-compile), $(says nvrtcCompileProgram)" ;;
    stray-context) echo "$(blames stray-context), $(says '^cuCtxCreate from')" ;;
    library-handle) echo "$(blames library-handle), $(says '^cublasCreate was called 1,000 times')" ;;
    pinned-churn*) echo "$(blames pinned-churn), $(says '1.10 MB of pinned memory 100 times')" ;;
    first-launch) echo "$(blames first-launch), $(says '^10,001 launches.*first use of 201 kernels')" ;;
    async-wait) echo "$(blames async-wait), $(says 'for 128 B.*waited for 30 earlier launches')" ;;
    transfer-bound) echo "$(blames transfer-bound), $(says '^300 copies.*no kernel was launched')" ;;
    python-bytecode) echo "$(says '^Python compiled 40 modules'), $(begins 'PYTHONDONTWRITEBYTECODE= ')" ;;
    python-search) says 'sys.path, which has 3[0-9]{2} entries' ;;
    known-cause) echo '.cause == "find-library"' ;;
    python-import) echo '.owner == "plots"' ;;
    kernel-cache) echo ".owner == \"jax\", $(says '^JAX compiled'), (.command | contains(\"JAX_COMPILATION_CACHE_DIR=\"))" ;;
    cupy-cache) echo "$(says '^CuPy compiled [0-9]+ kernels'), $(begins 'env -u CUPY_CACHE_IN_MEMORY ')" ;;
    autotuning) echo "$(says '^cuDNN timed'), (.advice | contains(\"cudnn.benchmark = False\"))" ;;
    *) echo true ;;
    esac
}

need_bind_now() {
    record probe -- true
    ! grep -q 'makes binding lazy' probe.json || skip "under an auditor this glibc binds lazily whatever it is told"
}

id_of() {
    awk -F '\t' -v name="$1" '$1 == name { print $2 }' "$ROOT/samples/cases.tsv"
}

# judge_side CASE FOLDER slow|cured: the slow side has the case's finding, and the cured one has not.
judge_side() {
    "$FIRSTCALL" report -f json -o "$3.json" "$2/$3"
    sound "$3.json"
    if [[ $3 == slow ]]; then
        finding slow.json "$(id_of "$1")" "$(expected_of "$1")"
    elif [[ $1 == mpi-init ]]; then
        # MPI_Init computes, so it is slow on a busy machine without the plug-in too.
        assert_findings cured.json 'all(.[]; .id != "mpi-init" or (.command == null and .cost_ns <= $queued_ns))'
    else
        silent cured.json "$(id_of "$1")"
    fi
}

# run_side CASE FOLDER SIDE: records it. The status is 77, with the reason, if it cannot run here.
run_side() {
    rm -rf "${2:?}/$3"
    BUILD=$BUILD timeout 120 "$ROOT/samples/run-case" "$1" "$3" "$FIRSTCALL" run -q -o "$2/$3" -- 3>&-
}

slow_side() {
    run_side "$1" "$2" slow >/dev/null
    judge_side "$1" "$2" slow
}

# live_case CASE [FOLDER]: a stall elsewhere in the run can make the planted cost look a trifle, so
# the slow side is tried again. A finding on the cured side is a false alarm, and fails at once.
live_case() {
    local folder=${2:-$BATS_TEST_TMPDIR}
    capture run_side "$1" "$folder" cured
    [[ $status != 77 ]] || skip "$output"
    assert_status 0
    judge_side "$1" "$folder" cured
    patiently slow_side "$1" "$folder"
}
