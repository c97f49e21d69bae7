/* gpu-sharing: each rank leaves CUDA to initialise on its first call, so all of them land on device
 * 0 at once, inside cublasCreate, which gets the blame. The cure first chooses a device by rank. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "sample.h"

enum {
    LENGTH = 1024
};

int main(int argc, char **argv)
{
    static float vector[LENGTH] = {3, 4};
    double start_ms = now_ms();
    if (is_cured(argc, argv)) {
        int count;
        CHECK(cudaGetDeviceCount(&count));
        CHECK(cudaSetDevice(launcher_rank() % count));
    }
    void *device_vector;
    cublasHandle_t handle;
    float norm;
    int device;
    double handle_start_ms = now_ms();
    CHECK(cublasCreate(&handle));
    double handle_ms = now_ms() - handle_start_ms;
    CHECK(cudaMalloc(&device_vector, sizeof vector));
    CHECK(cudaMemcpy(device_vector, vector, sizeof vector, cudaMemcpyHostToDevice));
    CHECK(cublasSnrm2(handle, LENGTH, device_vector, 1, &norm));
    CHECK(cudaGetDevice(&device));
    printf("rank %d got %g from device %d in %.1f ms; cublasCreate took %.1f ms\n", launcher_rank(),
           norm, device, now_ms() - start_ms, handle_ms);
    CHECK(cublasDestroy(handle));
    return 0;
}
