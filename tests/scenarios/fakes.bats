#!/usr/bin/env bats
# The fake CUDA stack alone: other tests take its word for the truth.
# bats file_tags=unsanitized

load helpers

setup() {
    export FAKE_CUDA_LOG=$BATS_TEST_TMPDIR/log FAKE_CUDA_TRACE=$BATS_TEST_TMPDIR/trace
    unset CUDA_MODULE_LOADING CUDA_VISIBLE_DEVICES
}

# calls SYMBOL: how often it was called
calls() {
    grep -cx "$1" "$FAKE_CUDA_TRACE" || true
}

@test "every runtime takes every step, down to the right driver symbol" {
    for client in 13 10 13-static 10-static kernels; do
        : >"$FAKE_CUDA_TRACE"
        run "$FAKES/client-$client" mpi count device=0 free malloc to-device per-thread launch=1:3 \
            to-host pinned sync handle
        assert_equal "$output" "done"
        assert_equal "$(calls cuLaunchKernel) $(calls cuMemcpyHtoD_v2_ptds) $(calls open_plugin)" "3 1 1"
    done
    run "$FAKES/client-driver" init context device malloc to-device per-thread launch to-host pinned sync
    assert_equal "$output" "done"
}

@test "only the new runtime uses cuGetProcAddress, and only a shared one has dynamic symbols" {
    "$FAKES/client-10" free
    assert_equal "$(calls cuGetProcAddress_v2)" 0
    "$FAKES/client-13" free
    (($(calls cuGetProcAddress_v2) > 40))
    assert_contains "$(nm -D "$FAKES/client-13")" cudaFree
    assert_lacks "$(nm -D "$FAKES/client-13-static" "$FAKES/libcublas.so.13")" cudaFree
}

@test "device code is loaded on first launch, or all at once when eager" {
    "$FAKES/client-kernels" free
    assert_equal "$(calls cuLibraryLoadData)" 0
    CUDA_MODULE_LOADING=EAGER FAKE_CUDA_DELAY=eager=1,jit=1 "$FAKES/client-kernels" dlopen=libkernels-ptx.so free
    assert_equal "$(calls cuLibraryLoadData)" 3
    assert_equal "$(cut -d ' ' -f 1 "$FAKE_CUDA_LOG" | xargs)" "jit eager eager eager"
}

@test "delays are logged as long as they took" {
    FAKE_CUDA_FIRST_DELAY=cudaFree=20 FAKE_CUDA_BUSY=cuInit=5 "$FAKES/client-13" free:3
    assert_equal "$(grep -c cudaFree "$FAKE_CUDA_LOG")" 1
    (($(planted_ns cudaFree) >= 20000000 && $(planted_ns cuInit) >= 5000000))
}

@test "errors and missing devices reach the program" {
    FAKE_CUDA_ERROR=cuInit=999 run "$FAKES/client-13" free
    assert_equal "$output" "free failed with status 999"
    FAKE_CUDA_DEVICES=4 CUDA_VISIBLE_DEVICES=3,1 run "$FAKES/client-13" device=1 device=2
    assert_equal "$output" "device failed with status 101"
    assert_equal "$(calls cuDevicePrimaryCtxRetain)" 1
    CUDA_VISIBLE_DEVICES='' run "$FAKES/client-driver" init
    assert_equal "$output" "init failed with status 100"
}
