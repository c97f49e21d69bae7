#!/usr/bin/env bats
# Recording, reporting and comparing on a real GPU.
load ../scenarios/helpers

setup() {
    need_gpu
    cd "$BATS_TEST_TMPDIR" || return
}

@test "the first call's time is what the program itself measures" {
    for program in three-calls three-calls-shared-runtime; do
        for mode in audit preload; do
            own_ms=$("$FIRSTCALL" run -q -m $mode -o "$program-$mode" -- "$SAMPLES/$program" | cut -d ' ' -f 5)
            "$FIRSTCALL" report -f json -o out.json "$program-$mode"
            assert_within "$("$JQ" .processes[0].first_call.total_ns out.json)" "${own_ms/./}00000"
            assert_jq out.json '.processes[0].first_call | .name == "cudaFree" and .site.function == "main"'
        done
    done
}

blames_the_big_library() {
    record static -- "$SAMPLES/big-static"
    record dynamic -- "$SAMPLES/big-dynamic"
    assert_jq "$("$FIRSTCALL" compare -f json static dynamic)" '.verdict == "slower", .loader_blame == "none",
        .causes[0].delta_ns >= 0.9 * .delta_ns,
        (.causes[0] | .phase == "device-code-load" and (.library | endswith("/libbig.so")))'
}

@test "with eager loading, compare blames the big library's device code and clears ld.so" {
    CUDA_MODULE_LOADING=EAGER patiently blames_the_big_library
}

@test "PyTorch's report has its libraries, cuInit, the context, the handle and module loads" {
    python3 -c 'import importlib.util as u; exit(not u.find_spec("torch"))' || skip "PyTorch is not installed"
    record out -- python3 -c 'import torch; a = torch.ones(512, 512, device="cuda"); print((a @ a).sum().item())'
    assert_jq out.json '.processes[0] |
        (["cuInit", "cuDevicePrimaryCtxRetain", "cublasCreate"] - [.calls[].name]) == [],
        (.libraries | any((.path | endswith("/libtorch_cpu.so")) and .init_ns > 1e6)),
        (.modules | any(.library | endswith("/libtorch_cuda.so")))'
}
