#!/usr/bin/env bats
# Device code: what inspect reads from fat binaries, and how it judges them.
# shellcheck disable=SC2016,SC2154 # jq's variables; helpers.bash sets $stderr
# bats file_tags=slow

load helpers
load inspect
load fatbin

# device_library PATH [CC_ARGUMENT]...: it registers the fat binaries on standard input.
device_library() {
    cat >code.bin
    SOURCE='__asm__(".pushsection .nv_fatbin, \"a\"\n.incbin \"code.bin\"\n.popsection");
        __attribute__((section(".nvFatBinSegment"))) long wrapper[3] = {0x466243b1};
        void __cudaRegisterFatBinary(void); void start(void) { __cudaRegisterFatBinary(); }' \
        library "$@"
}

# assert_fit VERDICT RUNS JIT FAILS, of the file itself on the first GPU
assert_fit() {
    assert_equal "$("$JQ" -r '.libraries[0].device_code.fits[0] | "\(.verdict) \(.runs) \(.jit) \(.fails)"' \
        <<<"$output")" "$*"
}

# fake_gpus LINE...: an nvidia-smi that prints them.
fake_gpus() {
    mkdir -p bin
    { echo '#!/bin/sh' && printf 'echo "%s"\n' "$@"; } >bin/nvidia-smi
    chmod +x bin/nvidia-smi
    PATH=$PWD/bin:$PATH
}

@test "targets, sizes and compression are read from the headers" {
    { fatbin sm_100f=9000 sm_90a compute_100f && head -c 8 /dev/zero && fatbin sm_80 compute_80=500; } |
        device_library liba.so
    inspect --arch 90 ./liba.so
    assert_jq "$output" '.libraries[0] | .cubin_archs == ["sm_80", "sm_90a", "sm_100"]
        and .ptx_archs == ["sm_80", "sm_100f"] and .cuda_runtime == "shared"'
    assert_jq "$output" '.libraries[0].device_code | .fat_binaries == 2 and .bytes == 432 and .images == 5
        and .compressed_images == 2 and .kernels == null and .problem == null
        and (.groups | map(.verdicts.sm_90)) == ["runs", "jit"]'
}

@test "ptx-jit: one fat binary lacks the cubin that the others have" {
    { fatbin sm_80 sm_90 && fatbin sm_80 compute_80; } | device_library liba.so
    inspect --arch sm_90 ./liba.so
    assert_fit jit 1 1 0
    assert_findings ptx-jit
    assert_jq "$output" '.findings[0] | .library == "./liba.so" and .cost_ns == null
        and .command == "-gencode arch=compute_90,code=sm_90"
        and (.evidence | startswith("1 of the 2 fat binaries in liba.so has no cubin for sm_90"))'
    inspect --arch 8.6 ./liba.so
    assert_fit runs 2 0 0
    assert_findings
}

@test "ptx-jit: code that cannot run, in whole or in part" {
    { fatbin sm_80 sm_90 && fatbin sm_80; } | device_library liba.so
    inspect --arch 70 ./liba.so
    assert_fit fails 0 0 2
    assert_jq "$output" '.findings[].evidence | startswith("liba.so has no cubin for sm_70 and no PTX")'
    inspect --arch 90 ./liba.so
    assert_fit runs 1 0 1
    assert_jq "$output" '.findings[].evidence | contains("cannot run")'
}

@test "a fast path for a newer GPU is no fault" {
    { fatbin sm_80 sm_90 sm_100 && fatbin sm_90a; } | device_library liba.so
    inspect --arch 80,100 ./liba.so
    assert_findings
}

@test "the empty fat binary of nvcc's link step is not judged" {
    { fatbin sm_75=1896 && fatbin sm_90=9000; } | device_library liba.so
    inspect --arch 90 ./liba.so
    assert_fit runs 1 0 0
    assert_findings
    fatbin sm_75=1464 sm_80=9000 | device_library liba.so
    inspect --arch 90 ./liba.so
    assert_fit fails 0 0 1
}

@test "NVIDIA's libraries may keep code for other GPUs, and are the site's to replace" {
    { fatbin sm_90 && fatbin sm_90 && fatbin sm_80 && fatbin compute_80; } | device_library libcublas.so.13
    inspect --arch 90 ./libcublas.so.13
    assert_findings
    inspect --arch 120 ./libcublas.so.13
    assert_jq "$output" '.findings[] | .id == "ptx-jit" and .actor == "site" and .command == null'
}

@test "jit-cache: only where there is something to compile" {
    fatbin sm_80 compute_80 | device_library liba.so
    CUDA_CACHE_DISABLE=1 inspect --arch 90 ./liba.so
    assert_findings ptx-jit jit-cache
    CUDA_CACHE_DISABLE=1 inspect --arch 80 ./liba.so
    assert_findings
}

@test "eager-device-code: eager loading, or a runtime that knows no other kind" {
    SOURCE='void __cudaRegisterFatBinary(void) {}' library libcudart.so.10.1
    IMAGE_BYTES=11000000 fatbin sm_70 | device_library liba.so
    inspect --arch 70 ./liba.so
    assert_findings
    CUDA_MODULE_LOADING=EAGER inspect --arch 70 ./liba.so
    assert_jq "$output" '.findings[] | .id == "eager-device-code" and (.command | test("CUDA_MODULE_LOADING=LAZY"))'
    IMAGE_BYTES=11000000 fatbin sm_70 | device_library liba.so libcudart.so.10.1 "$(runpath "$PWD")"
    inspect --arch 70 ./liba.so
    assert_jq "$output" '.findings[] | .actor == "builder" and (.evidence | contains("runtime 10.1 cannot"))'
}

@test "--arch takes lists and repeats, and refuses what is no architecture" {
    fatbin sm_90 | device_library liba.so
    inspect --arch 'compute_90, 9.0;H100' --arch=sm_80 -a 90a ./liba.so
    assert_jq "$output" '.archs == ["sm_80", "sm_90", "sm_90a"]'
    for wrong in gfx90a 9 '' ','; do
        capture "$FIRSTCALL" inspect --arch "$wrong" ./liba.so
        assert_status 2
        assert_contains "$stderr" "GPU architecture"
    done
}

@test "with no --arch, this machine's GPUs are used" {
    fatbin sm_80 compute_80 | device_library liba.so
    fake_gpus 9.0 8.0 9.0
    inspect ./liba.so
    assert_jq "$output" '.archs == ["sm_80", "sm_90"]'
    assert_findings ptx-jit
    fake_gpus "NVIDIA-SMI has failed because it could not communicate with the driver."
    inspect ./liba.so
    assert_jq "$output" '.archs == [] and .libraries[0].device_code.fits == []'
    capture "$FIRSTCALL" inspect ./liba.so
    assert_contains "${output//$'\n'/ }" "nothing to fix. Its device code was not judged"
}

@test "a damaged fat binary is reported, with what came before it" {
    fatbin sm_90 >whole
    { fatbin sm_80 && head -c 50 whole; } | device_library liba.so
    inspect --arch 90 ./liba.so
    assert_jq "$output" '.libraries[0].cubin_archs == ["sm_80"]
        and (.notes[0] | endswith("fat binary 2 runs past the end of its section."))'
    assert_fit null 0 0 1
    assert_findings
}

@test "a Jetson runs only its own cubins" {
    fatbin sm_80 | device_library libdesktop.so
    inspect --arch Orin libdesktop.so
    assert_fit fails 0 0 1
    fatbin sm_87 compute_87 | device_library libjetson.so
    inspect --arch 89 libjetson.so
    assert_fit jit 0 1 0
    inspect --arch 87 libjetson.so
    assert_fit runs 1 0 0
}

@test "--arch takes nvidia-smi's names, and the lists of PyTorch and CMake" {
    library liba.so
    while IFS='|' read -r typed archs; do
        inspect --arch "$typed" liba.so
        assert_jq "$output" '.archs | join(" ") == $archs' --arg archs "$archs"
    done <<'END'
NVIDIA H100 80GB HBM3|sm_90
Tesla V100-SXM2-32GB, NVIDIA A100-SXM4-40GB|sm_70 sm_80
NVIDIA GH200 480GB|sm_90
NVIDIA GeForce RTX 4090|sm_89
NVIDIA RTX A6000|sm_86
NVIDIA RTX 5000 Ada Generation|sm_89
Quadro RTX 5000|sm_75
8.0 8.6 9.0+PTX|sm_80 sm_86 sm_90
80-real;90-virtual|sm_80 sm_90
h100 a100|sm_80 sm_90
END
    for typed in 'NVIDIA X9000' 'H100 A100 banana' 'sm_90 banana'; do
        capture "$FIRSTCALL" inspect --arch "$typed" liba.so
        assert_status 2
    done
}

@test "separately compiled code has the PTX of its objects, if they all have some" {
    objects='__asm__(".pushsection __nv_relfatbin, \"a\"\n.incbin \"objects.bin\"\n.popsection");'
    echo "$objects" >objects.c
    { fatbin sm_80 compute_80 && fatbin sm_80 compute_80; } >objects.bin
    fatbin sm_80 | device_library liba.so objects.c
    inspect --arch 90 liba.so
    assert_fit jit 0 1 0
    { fatbin sm_80 compute_80 && fatbin sm_80; } >objects.bin
    fatbin sm_80 | device_library liba.so objects.c
    inspect --arch 90 liba.so
    assert_fit fails 0 0 1
}

@test "nvcc -rdc for an older GPU needs the JIT compiler, until the flag is added" {
    need nvcc
    echo '__global__ void k(int *p) { *p = 1; } int main() { k<<<1, 1>>>(0); }' >app.cu
    nvcc -rdc=true -arch=sm_80 app.cu -o app
    inspect --arch 90 ./app
    assert_jq "$output" '.libraries[0].device_code.fits[0].verdict == "jit"'
    # shellcheck disable=SC2046 # a flag and its value
    nvcc -rdc=true -arch=sm_80 $("$JQ" -r '.findings[0].command' <<<"$output") app.cu -o app
    inspect --arch 90 ./app
    assert_findings
}

@test "a static runtime before 11.7 loads eagerly, and a shared one before 12.2 may" {
    printf %s 'const char names[] = "cudaErrorCudartUnloading\0" MORE; void __cudaRegisterFatBinary(void) {}' >runtime.c
    IMAGE_BYTES=10000000 fatbin sm_90=99999 >big.bin
    device_library libold.so runtime.c -DMORE='""' <big.bin
    inspect --arch 90 libold.so
    assert_jq "$output" '.findings[] | .command == null and (.evidence | test("static runtime is older"))'
    device_library libnew.so runtime.c -DMORE='"cuModuleGetLoadingMode"' <big.bin
    inspect --arch 90 libnew.so
    assert_findings
    SOURCE='void __cudaRegisterFatBinary(void) {}' library libcudart.so.11.8.89
    device_library libshared.so libcudart.so.11.8.89 "$(runpath "$PWD")" <big.bin
    inspect --arch 90 libshared.so
    assert_jq "$output" '.findings[] | .evidence | test("driver before 535")'
    CUDA_MODULE_LOADING=LAZY inspect --arch 90 libshared.so
    assert_findings
}

@test "nvcc's own output: targets, kernels and the kind of runtime" {
    PATH=$PATH:/usr/local/cuda/bin
    need nvcc
    nvcc --list-gpu-code | grep -q sm_90 || skip "nvcc is too old for sm_90"
    echo '__global__ void a() {} __global__ void b() {} __device__ int c;' >kernels.cu
    nvcc -c -Xcompiler -fPIC kernels.cu -gencode arch=compute_80,code=compute_80 \
        -gencode arch=compute_90a,code=sm_90a
    nvcc -shared kernels.o -o libstatic.so
    inspect --arch 86 ./libstatic.so
    assert_jq "$output" '.libraries[0] | .cuda_runtime == "static" and .ptx_archs == ["sm_80"]
        and .cubin_archs[-1] == "sm_90a" and .device_code.kernels == 2'
    assert_fit jit 0 1 0
    nvcc -shared -cudart shared kernels.o -o libshared.so
    inspect --arch 90 ./libshared.so
    assert_jq "$output" '.libraries[0].cuda_runtime == "shared"'
    assert_fit runs 1 0 0
    echo 'int cudaFree(void *); int main(void) { return cudaFree(0); }' >calls.c
    nvcc --no-device-link calls.c -o calls
    strip calls
    inspect ./calls
    assert_jq "$output" '.libraries[0] | .cuda_runtime == "static" and .device_code == null'
}

@test "ptx-jit gives no flag that the program's own toolkit refuses" {
    library libcudart.so.13
    fatbin sm_90 | device_library liba.so -Wl,--no-as-needed ./libcudart.so.13
    inspect --arch V100 ./liba.so
    assert_jq "$output" '.findings[] | select(.id == "ptx-jit") |
        .command == null and (.advice | startswith("CUDA 13 dropped sm_70: build with CUDA 12"))'
    fatbin sm_90 | device_library liba.so
    inspect --arch V100 ./liba.so
    assert_jq "$output" '.findings[0] | (.command | endswith("sm_70")) and (.advice | test("CUDA 12 or earlier"))'
}
