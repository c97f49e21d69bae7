/* ptx-jit, jit-cache: one kernel, built as PTX alone so that the driver has to compile it.
 * ptx-jit-cured is built with a cubin for the GPU. */
#include "sample.h"

static __global__ void iterate(double *values)
{
    double value = values[threadIdx.x];
#pragma unroll
    for (int i = 0; i < 100; i++)
        value = exp(-value) + log(value + i + 1);
    values[threadIdx.x] = value;
}

int main()
{
    double *values;
    double start_ms = now_ms();
    CHECK(cudaMalloc(&values, 32 * sizeof *values));
    iterate<<<1, 32>>>(values);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    printf("the first result took %.1f ms\n", now_ms() - start_ms);
    return 0;
}
