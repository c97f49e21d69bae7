#!/usr/bin/env bats
# Real recordings of format version 1, from an H200. They must open, whole, in every release.
load helpers

FIXTURES=$ROOT/tests/fixtures/v1

report() {
    "$FIRSTCALL" report -f json "$FIXTURES/$1"
}

@test "each opens whole, has the promised keys, and a budget that adds up" {
    for fixture in "$FIXTURES"/*/; do
        assert_jq "$("$FIRSTCALL" report -f json "$fixture")" '.schema == 2, (.notes | all(test("no samples"))),
            (.findings[] | has("id", "library", "cost_ns", "evidence", "advice")),
            (.processes[0] | .complete, has("pid", "exe", "host", "rank"),
                (.libraries[] | has("path", "failed_probes", "search_ns", "map_ns", "relocate_ns", "init_ns")),
                (.calls[] | has("name", "count", "first_ns", "total_ns")),
                ([.startup.phases[].wall_ns] | add) == .startup_ns)'
    done
}

@test "the figures of a recording do not drift" {
    assert_jq "$(report three-calls-audit)" '.processes[0] | .startup_ns == 257918018, .main_ns == 1683902,
        .wall_ns == 381794457, .gpus[0].name == "NVIDIA H200", .glibc == "2.39", .cuda_driver == "13.0",
        (.startup.phases[:2] | map([.phase, .wall_ns])) == [["context", 140713326], ["driver-init", 111615782]]'
}

@test "a healthy start has nothing to fix, under every runtime" {
    for fixture in three-calls-{audit,preload,shared-runtime} runtime-{10.1,11.8}; do
        assert_jq "$(report "$fixture")" '.findings == [], (.summary | test("nothing to fix.*CUDA itself took 2")),
            (.processes[0].first_call.phases[:2] | map(.phase) | sort) == ["context", "driver-init"]'
    done
}

@test "PyTorch: its libraries, cuInit, the context, the cuBLAS handle and module loads by library" {
    for mode in audit preload; do
        assert_jq "$(report pytorch-$mode)" '.processes[0] |
            (.libraries | max_by(.init_ns).path | endswith("/libtorch_cpu.so")),
            (["cuInit", "cuDevicePrimaryCtxRetain", "cublasCreate"] - [.calls[].name]) == [],
            (["libtorch_cuda.so", "libcublasLt.so.13"] - [.modules[].library | sub(".*/"; "")]) == []'
    done
}

@test "the CUDA pair: the big library's device code is 90% of the difference, and ld.so is cleared" {
    for run in 1 2 3 4 5; do
        assert_jq "$("$FIRSTCALL" compare -f json "$FIXTURES"/big-{static,dynamic}-$run)" '
            .verdict == "slower", .loader_blame == "none", .causes[0].delta_ns >= 0.9 * .delta_ns,
            (.causes[0] | .phase == "device-code-load" and (.library | endswith("/libbig.so"))),
            ([.causes[].delta_ns] | add) == .delta_ns'
    done
    assert_jq "$("$FIRSTCALL" compare -f json "$FIXTURES"/big-{dynamic,static}-1)" '.verdict == "faster"'
}

@test "the loader pair: search, relocation and the constructor, each in its library" {
    assert_jq "$("$FIRSTCALL" compare -f json "$FIXTURES"/loader-{static,dynamic})" '
        .verdict == "slower", .loader_blame != "none",
        (.phases[:3] | map(.phase) | sort) == ["constructors", "relocate", "search"],
        (.causes[:2] | map(.phase + " " + (.library | sub(".*/"; ""))) | sort) ==
            ["constructors libtables.so", "relocate libsymbols.so"]'
}

@test "PETSc: libcublasLt's constructors are the largest cost before main" {
    assert_jq "$(report petsc)" '.processes[0].before_main.shares[0] |
        .phase == "constructors" and (.library | endswith("/libcublasLt.so.13"))'
}

@test "a cold start against a warm one blames storage, and not ld.so or the constructors" {
    for pair in "warm cold" "cold warm"; do
        assert_jq "$("$FIRSTCALL" compare -f json "$FIXTURES/pytorch-${pair% *}" "$FIXTURES/pytorch-${pair#* }")" '
            .loader_blame == "none", (.summary | test("[67].% of the difference.*reading libraries .*from storage"))'
    done
}

@test "a comparison keeps the part of eager loading's cost that follows start-up" {
    assert_jq "$("$FIRSTCALL" compare -f json --from exec --until gpu-work "$FIXTURES"/pytorch-{warm,eager})" '
        (.summary | test("1.54 s slower.*2.35 s went to.*libtorch_cuda.so")),
        (.findings[0] | .id == "eager-device-code" and .cost_ns > 4.3e9 and .cost_ns < 4.5e9)'
}
