/* transfer-bound: a "GPU" run that copies its vector to the host at each step and computes there.
 * The cure computes on the GPU and copies once. */
#include "sample.h"

enum {
    STEPS = 300,
    LENGTH = 1 << 20,
    BLOCK = 256
};

static float vector[LENGTH], totals[LENGTH];

static __global__ void accumulate(float *sums, const float *terms)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[i] += terms[i];
}

int main(int argc, char **argv)
{
    bool cured = is_cured(argc, argv);
    float *device_vector, *device_totals;
    vector[0] = 1;
    CHECK(cudaSetDevice(0));
    CHECK(cudaMalloc(&device_vector, sizeof vector));
    CHECK(cudaMalloc(&device_totals, sizeof totals));
    CHECK(cudaMemcpy(device_vector, vector, sizeof vector, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(device_totals, totals, sizeof totals, cudaMemcpyHostToDevice));

    double start_ms = now_ms();
    for (int step = 0; step < STEPS; step++) {
        if (cured) {
            accumulate<<<LENGTH / BLOCK, BLOCK>>>(device_totals, device_vector);
            CHECK(cudaGetLastError());
        } else {
            CHECK(cudaMemcpy(vector, device_vector, sizeof vector, cudaMemcpyDeviceToHost));
            for (int i = 0; i < LENGTH; i++)
                totals[i] += vector[i];
        }
    }
    if (cured) {
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaMemcpy(totals, device_totals, sizeof totals, cudaMemcpyDeviceToHost));
    }
    printf("%.0f steps took %.1f ms\n", totals[0], now_ms() - start_ms);
    return 0;
}
