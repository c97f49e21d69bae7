/* library-handle: creates and destroys a cuBLAS handle at every step. The cure creates one. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "sample.h"

enum {
    STEPS = 1000,
    LENGTH = 1024
};

int main(int argc, char **argv)
{
    bool cured = is_cured(argc, argv);
    static float vector[LENGTH];
    const float factor = 2;
    void *device_vector;
    CHECK(cudaSetDevice(0));
    CHECK(cudaMalloc(&device_vector, sizeof vector));
    CHECK(cudaMemcpy(device_vector, vector, sizeof vector, cudaMemcpyHostToDevice));

    double start_ms = now_ms();
    cublasHandle_t handle = NULL;
    for (int step = 0; step < STEPS; step++) {
        if (!cured || step == 0)
            CHECK(cublasCreate(&handle));
        CHECK(cublasSscal(handle, LENGTH, &factor, device_vector, 1));
        CHECK(cudaDeviceSynchronize());
        if (!cured || step == STEPS - 1)
            CHECK(cublasDestroy(handle));
    }
    printf("%d steps took %.1f ms\n", STEPS, now_ms() - start_ms);
    return 0;
}
