#!/usr/bin/env bats
# Programs on a real GPU do not notice the shim, and neither does Nsight Systems.

load ../scenarios/helpers
load ../scenarios/unnoticed

# shellcheck disable=SC2034 # for unnoticed.bash
MODES=(preload run)

setup() {
    need_gpu
    enter_test_folder
}

# streams RUNTIME STREAM: builds ./streams with that runtime and that default stream.
streams() {
    need nvcc
    local object=$BATS_FILE_TMPDIR/$2.o
    [[ -e $object ]] || nvcc -arch=native --default-stream "$2" -c "$SOURCES/streams.cu" -o "$object"
    nvcc -arch=native --no-device-link -cudart "$1" "$object" -o streams \
        -Xlinker "-rpath=$(dirname "$(realpath "$(command -v nvcc)")")/../lib64"
}

@test "doctor finds the GPU" {
    assert_jq "$("$FIRSTCALL" doctor -f json)" '.checks[] | select(.id == "cuda") |
        .status == "ok" and (.detail | contains("sm_"))'
}

@test "64 threads race for the first call" {
    local runtime
    for runtime in static shared; do
        streams $runtime legacy
        alike 0 ./streams race
        assert_equal "$output" $'sum 85344\ndone'
        recorded 'only | .complete and calls("cuInit") == 1 and calls("cuMemAlloc") == 64 and
            calls("cuLaunchKernel") == 64 and .startup_ns > 0'
    done
}

@test "a build for per-thread streams keeps them, and a legacy build does not get them" {
    local build runtime stream answer
    for build in static:per-thread:cudaSuccess shared:per-thread:cudaSuccess \
        shared:legacy:cudaErrorStreamCaptureUnsupported; do
        IFS=: read -r runtime stream answer <<<"$build"
        streams "$runtime" "$stream"
        alike 0 ./streams capture
        assert_equal "$output" $'square 49\n'"capture: $answer"$'\ndone'
        recorded 'only | calls("cuLaunchKernel") == 1 and calls("cuMemcpyHtoD") == 1'
    done
}

@test "a child can use CUDA if it was forked before the first call, and not after" {
    streams shared legacy
    alike 0 ./streams fork
    assert_matches "$output" '^child: cudaSuccess.square 9.child: cudaError[A-Za-z]*.square 9.done$'
    recorded '[.processes[] | select(.complete) | [.forked, calls("cudaFree"), calls("cudaMalloc")]] |
        sort == [[false, 0, 2], [true, 1, 0], [true, 1, 0]]'
}

@test "PyTorch" {
    python3 -c 'import importlib.util as u; exit(not u.find_spec("torch"))' || skip "PyTorch is not installed"
    alike 0 python3 -c 'import torch; a = torch.ones(512, 512, device="cuda"); print((a @ a).sum().item())'
    assert_equal "$output" 134217728.0
    recorded '.processes[0] | .complete and calls("cuInit") >= 1 and calls("cublasCreate") == 1'
    ! audits_well || recorded_in run '.processes[0].mode == "audit"'
}

# under_nsight MODE COMMAND...: both tools record the race.
under_nsight() {
    local mode=$1 nsys
    nsys=$({ command -v nsys || compgen -G '/opt/nvidia/nsight-*/*/host/target-linux-*/nsys'; } | tail -n 1)
    [[ $nsys ]] || skip "Nsight Systems is not installed"
    streams shared legacy
    shift
    capture timeout 100 "${@/#NSYS/$nsys}" ./streams race
    # An nsys that lacks its importer fails after the run, and keeps the raw stream.
    [[ $output$stderr == *[Ii]mporter* ]] || assert_status 0
    assert_contains "$output" $'sum 85344\ndone'
    recorded_in "$mode" 'process("streams") | .complete and calls("cudaMalloc") == 64 and
        calls("cuInit") >= 1 and any(.libraries[]; .path | test("ToolsInjection|cupti"))'
    [[ -s nsight.nsys-rep || -s nsight.qdstrm ]]
}

NSIGHT=(NSYS profile -t "cuda,osrt" --sample=none --cpuctxsw=none -o nsight)

@test "firstcall run under Nsight Systems" {
    under_nsight run "${NSIGHT[@]}" "$FIRSTCALL" run -q -o run --
}

@test "Nsight Systems with the shim preloaded" {
    under_nsight preload env LD_PRELOAD="$SHIM" FIRSTCALL_OUT=preload "${NSIGHT[@]}"
}

@test "Nsight Systems under firstcall run" {
    under_nsight run "$FIRSTCALL" run -q -o run -- "${NSIGHT[@]}"
}
