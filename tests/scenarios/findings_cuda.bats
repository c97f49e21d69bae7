#!/usr/bin/env bats
# The CUDA and MPI rules on the fake driver: costs against what was planted, and near misses.
# bats file_tags=timed
load helpers
load findings

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export FAKE_CUDA_LOG=$PWD/log CUDA_CACHE_PATH=$PWD/cache
}

client() {
    rm -f log
    record out -- "$FAKES/${CLIENT:-client-13}" "$@"
    sound out.json
}

# costs ID NANOSECONDS
costs() {
    assert_within "$("$JQ" "[.findings[] | select(.id == \"$1\").cost_ns] | add" out.json)" "$2" "$1"
}

healthy() {
    FAKE_CUDA_FIRST_DELAY=cuInit=110,context=140,MPI_Init=30,cublasCreate=20 \
        client mpi device=0 handle pinned to-device launch:5 sync to-host
    "$JQ" -r '.findings[].id' out.json >>alarms
    assert_jq out.json '.findings == [], (.summary | test("nothing to fix.*CUDA itself took"))'
}

@test "a healthy start has nothing to fix" {
    patiently healthy
    # A busy machine excuses a retry, but no other finding in any try.
    assert_equal "$(grep -vx cpu-contention alarms)" ""
}

jit_with_no_cache() {
    FAKE_CUDA_BUSY=jit=100 CUDA_MODULE_LOADING=EAGER client "dlopen=$FAKES/libkernels-ptx.so" free to-device
    costs jit-cache "$(planted_ns jit)"
    finding out.json ptx-jit "$(blames libkernels-ptx.so), .cost_ns == 0, .shared_with == \"jit-cache\",
        .shared_ns >= 100e6, (.advice | test(\"-gencode arch=compute_90,code=sm_90\"))"
}

@test "JIT with no cache is counted once, and both cures are given" {
    CUDA_CACHE_DISABLE=1 patiently jit_with_no_cache
    silent out.json eager-device-code
    assert_matches "$("$FIRSTCALL" report --details out)" '2\. ptx-jit \([0-9]+ ms counted under jit-cache\)'
    CUDA_CACHE_PATH=/dev/null/cache patiently jit_with_no_cache
    finding out.json jit-cache "$(says '/dev/null/cache, cannot be written'), (.command | test(\"CUDA_CACHE_PATH=\"))"
}

@test "the -gencode flag is for the GPU in use, and a sound cache is not blamed" {
    FAKE_CUDA_CAPABILITY=100 FAKE_CUDA_BUSY=jit=60 CUDA_MODULE_LOADING=EAGER \
        client "dlopen=$FAKES/libkernels-ptx.so" free to-device
    finding out.json ptx-jit '.advice | test("-gencode arch=compute_100,code=sm_100")'
    silent out.json jit-cache
}

@test "a runtime that cannot load lazily is not told to" {
    CLIENT=client-10 FAKE_CUDA_DELAY=cuModuleLoadFatBinary=80,cuModuleLoadData=80 client free to-device
    finding out.json eager-device-code "$(says 'before 11.7'), .command == null, .actor == \"builder\""
}

@test "cold-driver keeps the job's own device numbers, and gives no rank the same GPU" {
    export FAKE_CUDA_DEVICES=8 FAKE_CUDA_FIRST_DELAY=cuInit=520
    CUDA_VISIBLE_DEVICES=5,6 client free to-device
    finding out.json cold-driver '(.command | startswith("CUDA_VISIBLE_DEVICES=5 ")), .actor == "user"'
    SLURM_PROCID=3 client free to-device
    finding out.json cold-driver '(.command | startswith("nvidia-smi")), .actor == "site"'
    CUDA_VISIBLE_DEVICES=2 client free to-device
    finding out.json cold-driver '(.advice | test("nvidia-persistenced")), .actor == "site"'
}

second_context() {
    CLIENT=client-driver FAKE_CUDA_DELAY=context=60 client init context=0 device=0 to-device
    finding out.json stray-context "$(says '^cuCtxCreate from client_step')"
    costs stray-context $(($(planted_ns context) / 2))
}

@test "of two contexts on one GPU the idle one is named, and none if both work or neither does" {
    patiently second_context
    export CLIENT=client-driver FAKE_CUDA_DELAY=context=60
    client init context=0 device=0 to-device context=0 to-device
    finding out.json stray-context '.evidence | test("one of") | not'
    client init context=0 to-device device=0 to-device
    silent out.json stray-context
    client init context=0 device=0
    silent out.json stray-context
}

repeated_handles() {
    FAKE_CUDA_DELAY=cublasCreate=3 client free to-device handle:400
    costs library-handle $(($(planted_ns cublasCreate) * 399 / 400))
}

@test "handles cost what their repeats took, also past those that have spans" {
    patiently repeated_handles
}

@test "a slow first handle is named, but not for the driver start that falls within it" {
    FAKE_CUDA_FIRST_DELAY=cublasCreate=200 client free handle to-device
    finding out.json library-handle "$(blames libcublas.so.13), $(says '^The first cublasCreate from client_step')"
    FAKE_CUDA_FIRST_DELAY=cuInit=100,context=140 client handle to-device
    silent out.json library-handle
}

pinned_pairs() {
    FAKE_CUDA_DELAY=cuMemHostAlloc=10,cuMemAllocHost=10 client free to-device pinned=1100000:50
    finding out.json pinned-churn "$(says '1.10 MB of pinned memory 50 times')"
    costs pinned-churn $((($(planted_ns cuMemHostAlloc) + $(planted_ns cuMemAllocHost)) * 49 / 50))
}

@test "pinned-churn costs all the pairs but one, with either runtime" {
    patiently pinned_pairs
    finding out.json pinned-churn "$(says '^client_step ')"
    CLIENT=client-13-static patiently pinned_pairs
}

waiting_copy() {
    FAKE_CUDA_KERNEL_US=5000 client free to-device launch:20 to-host
    finding out.json async-wait "$(says '^cudaMemcpy from client_step.*20 earlier launches')"
    costs async-wait "$(planted_ns wait)"
}

@test "a copy that waits for kernels is not called slow, and a wait in a synchronisation is no finding" {
    patiently waiting_copy
    FAKE_CUDA_KERNEL_US=5000 client free to-device launch:20 sync to-host
    silent out.json async-wait
}

@test "many copies are transfer-bound, but not after kernels that took far longer" {
    export FAKE_CUDA_DELAY=cuMemcpyDtoH=2
    client free to-device to-host=500000:30
    finding out.json transfer-bound "$(says '^30 copies brought 15.0 MB')"
    silent out.json async-wait
    FAKE_CUDA_KERNEL_US=300000 client free to-device launch sync to-host=500000:30
    silent out.json transfer-bound
}

cold_kernels() {
    FAKE_CUDA_DELAY=first-launch=30 client free to-device launch=0:3 launch=1:3 launch=2:3 sync
    finding out.json first-launch "$(says 'first use of 3 kernels.* of kernel_[0-2]'), (.advice | test(\"every kernel once\"))"
    costs first-launch "$(planted_ns first-launch)"
}

@test "each kernel's first launch is set against its later ones" {
    patiently cold_kernels
}

@test "many launches are a finding only while the GPU keeps up" {
    export FAKE_CUDA_BUSY=cuLaunchKernel=0.07
    client free to-device launch:1500 sync
    finding out.json first-launch "$(says '^1,500 launches took'), (.advice | test(\"CUDA graph\"))"
    FAKE_CUDA_KERNEL_US=500 client free to-device launch:1500 sync
    assert_jq out.json 'all(.findings[]; .evidence | test("GPU kept up") | not)'
}

slow_plugin() {
    FAKE_CUDA_DELAY=plugin=120 client mpi free to-device
    finding out.json mpi-init "$(blames mca_fake.so)"
    costs mpi-init "$(planted_ns plugin)"
}

@test "a plug-in's constructor inside MPI_Init is counted once, under mpi-init" {
    patiently slow_plugin
    silent out.json slow-constructor
}

# plugins NAME...: a program whose MPI_Init opens those slow components, as Open MPI would.
plugins() {
    local name
    cc -shared -fPIC -x c - -o plugin.so <<<'int usleep(unsigned);
        __attribute__((constructor)) static void wait_for_device(void) { usleep(90000); }'
    for name; do cp plugin.so "mca_$name.so"; done
    cc -shared -fPIC -x c - -o libmpi.so -ldl <<<'void *dlopen(const char *, int);
        int MPI_Init(int *count, char ***words) {
            for (int i = 1; i < *count; i++) dlopen((*words)[i], 2);
            return 0;
        }'
    cc -x c - -x none -o app -L. -lmpi -Wl,-rpath,"$PWD" <<<'int MPI_Init(int *, char ***);
        int main(int count, char **words) { return MPI_Init(&count, &words); }'
    # shellcheck disable=SC2046 # a word for each
    record out -- ./app $(printf './mca_%s.so ' "$@")
}

@test "only components that MPI can do without are left out, in one order" {
    plugins pml_ob1 accelerator_cuda btl_self coll_basic
    finding out.json mpi-init '.command == null, .actor == "site"'
    plugins pml_ob1 pml_ucx
    finding out.json mpi-init "$(begins "OMPI_MCA_pml='^ucx' ")"
    for order in 'mtl_psm2 mtl_psm' 'mtl_psm mtl_psm2'; do
        # shellcheck disable=SC2086 # two words
        plugins $order
        finding out.json mpi-init "$(begins "OMPI_MCA_mtl='^psm,psm2,ofi' "), $(blames mca_mtl_psm.so)"
    done
    # Without UCX, MPI may take a device pointer for host memory.
    LD_PRELOAD=$FAKES/libcuda.so.1 plugins pml_ucx
    finding out.json mpi-init '.command == null'
}

@test "a call site is the program's own line, not one in the toolkit's headers" {
    need c++
    cat >app.cpp <<'END'
enum cudaError {};
extern "C" cudaError cudaMallocHost(void **, unsigned long), cudaFreeHost(void *);
template <class T> static cudaError cudaMallocHost(T **at, unsigned long bytes) { return cudaMallocHost((void **)at, bytes); }
namespace thrust { template <class T> struct buffer {
    T *data;
    buffer() { cudaMallocHost(&data, 1000); }
    ~buffer() { cudaFreeHost(data); }
}; }
int main() {
    for (int i = 0; i < 10; i++) thrust::buffer<float> buffer;
}
END
    c++ -g -O0 app.cpp -o app "$FAKES/libcudart.so.13" -Wl,-rpath,"$FAKES"
    FAKE_CUDA_DELAY=cuMemHostAlloc=10,cuMemAllocHost=10 record out -- ./app
    finding out.json pinned-churn "$(says '^main [(]app.cpp:10[)] allocated')"
}

@test "a large pinned buffer is named only if it is slower than on huge pages" {
    FAKE_CUDA_DELAY=cuMemHostAlloc=200,cuMemAllocHost=200 client free to-device pinned=300000000
    finding out.json pinned-pool "$(says '^cudaMallocHost from client_step.* to pin 300 MB'), .cost_ns > 170e6"
    FAKE_CUDA_DELAY=cuMemHostAlloc=200,cuMemAllocHost=200 client free to-device pinned=1000000
    silent out.json pinned-pool
}

@test "an MPI_Init that is slow by itself wants a launcher, or else the site's attention" {
    FAKE_CUDA_DELAY=MPI_Init=250 client mpi free to-device
    finding out.json mpi-init "$(blames libmpi.so.40), .estimated, .actor == \"user\", $(says 'mostly waited, and no launcher')"
    PMI_RANK=0 PMI_SIZE=1 FAKE_CUDA_DELAY=MPI_Init=250 client mpi free to-device
    finding out.json mpi-init "$(says 'no other rank'), (.advice | test(\"one rank\") | not)"
    PMI_RANK=0 FAKE_CUDA_DELAY=MPI_Init=250 client mpi free to-device
    finding out.json mpi-init ".actor == \"site\", $(says 'mostly waited.*the slowest rank')"
}

@test "the first sentence gives time that can be saved before a longer wait for kernels" {
    FAKE_CUDA_KERNEL_US=400000 FAKE_CUDA_FIRST_DELAY=cublasCreate=160 client free handle to-device launch to-host
    assert_jq out.json '.findings[0].id == "async-wait", (.summary | test("the first cublasCreate"))'
}

@test "a process that hangs after start-up is not said to have nothing to fix" {
    FAKE_CUDA_HANG=cublasCreate "$FIRSTCALL" run -q -o out -- timeout -s KILL 2 "$FAKES/client-13" free to-device handle 3>&- || true
    assert_jq "$("$FIRSTCALL" report -f json out | "$JQ" .summary)" 'test("did not finish.*in cublasCreate")'
}
