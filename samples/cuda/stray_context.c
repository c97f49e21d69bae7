/* stray-context, on one GPU: a helper makes a context of its own only to ask how much memory the
 * GPU has, and the work runs in another. The cure asks the device, which needs no context. */
#include <cuda.h>
#include <cuda_runtime_api.h>

#include "sample.h"

__attribute__((noinline)) static size_t probe_memory(bool cured)
{
    CUdevice device;
    size_t free_bytes, total_bytes;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    if (cured) {
        CHECK(cuDeviceTotalMem(&total_bytes, device));
        return total_bytes;
    }
    CUcontext context;
#if CUDA_VERSION >= 13000
    CHECK(cuCtxCreate(&context, NULL, 0, device));
#else
    CHECK(cuCtxCreate(&context, 0, device));
#endif
    CHECK(cuMemGetInfo(&free_bytes, &total_bytes));
    CHECK(cuCtxPopCurrent(&context));
    return total_bytes;
}

int main(int argc, char **argv)
{
    size_t bytes = probe_memory(is_cured(argc, argv));
    void *device_bytes;
    CHECK(cudaSetDevice(0));
    CHECK(cudaMalloc(&device_bytes, sizeof bytes));
    CHECK(cudaMemcpy(device_bytes, &bytes, sizeof bytes, cudaMemcpyHostToDevice));
    printf("the GPU has %zu MiB\n", bytes >> 20);
    return 0;
}
