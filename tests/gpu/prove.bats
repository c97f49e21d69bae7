#!/usr/bin/env bats
# Repeated comparisons and trials on a real GPU.
load ../scenarios/helpers
load ../scenarios/repeat

setup() {
    need_gpu
    enter_test_folder
}

@test "try verifies lazy loading, within 20% of its prediction" {
    assert_cured eager-device-code CUDA_MODULE_LOADING=EAGER "$SAMPLES/big-dynamic"
    assert_jq out.json 'any(.rerun[]; startswith("CUDA_MODULE_LOADING=LAZY "))'
}

@test "try verifies a working JIT cache, within 20% of its prediction, and writes to none of the user's" {
    mkdir mine
    assert_cured jit-cache CUDA_CACHE_DISABLE=1 CUDA_CACHE_PATH="$PWD/mine" "$SAMPLES/ptx-jit"
    assert_equal "$(ls -A mine)" ""
    assert_scratch_is_empty
}

@test "the eager pair: libbig.so's device code is the difference, and ld.so is cleared" {
    CUDA_MODULE_LOADING=EAGER "$FIRSTCALL" compare -o out.json --stop-after-startup \
        --exec "$SAMPLES/big-static" --exec "$SAMPLES/big-dynamic"
    assert_jq out.json '.verdict == "slower", .stopped_by == "clear", .loader_blame == "none",
        .causes[0].phase == "device-code-load", (.causes[0].library | endswith("/libbig.so")),
        .causes[0].delta_ns > 0.9 * .delta_ns'
}

@test "--cold makes every run compile its PTX" {
    mkdir mine
    CUDA_CACHE_PATH=$PWD/mine "$FIRSTCALL" compare -o out.json -n 2 --cold \
        --exec "$SAMPLES/ptx-jit-cured" --exec "$SAMPLES/ptx-jit"
    assert_jq out.json '.phases[] | select(.phase == "jit") | .b_ns > 5e7'
    assert_equal "$(ls -A mine)" ""
}
