/* async-wait: times a loop of launches without waiting for them. The loop looks far too fast, and
 * the small copy after it far too slow. The cure synchronises before it reads the clock. */
#include "sample.h"

enum {
    STEPS = 30,
    PRODUCTS_PER_STEP = 4000000
};

static __global__ void multiply(float *values, float factor)
{
    float value = values[threadIdx.x];
    for (int i = 0; i < PRODUCTS_PER_STEP; i++)
        value = value * factor + 1;
    values[threadIdx.x] = value;
}

int main(int argc, char **argv)
{
    bool cured = is_cured(argc, argv);
    float values[32] = {0}, *device_values;
    CHECK(cudaSetDevice(0));
    CHECK(cudaMalloc(&device_values, sizeof values));
    CHECK(cudaMemcpy(device_values, values, sizeof values, cudaMemcpyHostToDevice));

    double start_ms = now_ms();
    for (int step = 0; step < STEPS; step++) {
        multiply<<<1, 32>>>(device_values, 0.5F);
        CHECK(cudaGetLastError());
    }
    if (cured)
        CHECK(cudaDeviceSynchronize());
    double loop_end_ms = now_ms();
    CHECK(cudaMemcpy(values, device_values, sizeof values, cudaMemcpyDeviceToHost));
    printf("%d steps took %.1f ms, and copying %zu bytes took %.1f ms\n", STEPS,
           loop_end_ms - start_ms, sizeof values, now_ms() - loop_end_ms);
    return 0;
}
