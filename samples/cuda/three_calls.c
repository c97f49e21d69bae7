/* The smallest CUDA program, whose first call pays for all of CUDA's initialisation.
 * With BIG defined it also calls the one host function of a library full of kernels. */
#include <cuda_runtime_api.h>

#include "sample.h"

int big(void);

int main(void)
{
    double value = 1;
    void *device_value = NULL;
#ifdef BIG
    value = big();
#endif
    double start_ms = now_ms();
    CHECK(cudaFree(0));
    double first_ms = now_ms();
    CHECK(cudaMalloc(&device_value, sizeof value));
    CHECK(cudaMemcpy(device_value, &value, sizeof value, cudaMemcpyHostToDevice));
    printf("the first call took %.1f ms, the other two %.1f ms\n", first_ms - start_ms,
           now_ms() - first_ms);
    return 0;
}
