/* first-launch: warms up one kernel, then times 10,000 tiny launches of 200 others, each of which
 * has yet to be loaded. The cure does the same sums in one launch. */
#include "sample.h"

enum {
    STAGES = 200,
    ROUNDS = 50
};

static __global__ void clear(float *values)
{
    values[threadIdx.x] = 0;
}

template <int STAGE> static __global__ void add_stage(float *values)
{
    values[threadIdx.x] += STAGE;
}

static __global__ void add_all_stages(float *values)
{
    for (int round = 0; round < ROUNDS; round++)
        for (int stage = STAGES; stage > 0; stage--)
            values[threadIdx.x] += (float)stage;
}

template <int STAGE> static void launch_stages(float *values)
{
    add_stage<STAGE><<<1, 32>>>(values);
    launch_stages<STAGE - 1>(values);
}

template <> void launch_stages<0>(float *)
{
}

int main(int argc, char **argv)
{
    bool cured = is_cured(argc, argv);
    float *values, sum;
    CHECK(cudaSetDevice(0));
    CHECK(cudaMalloc(&values, 32 * sizeof *values));
    clear<<<1, 32>>>(values);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());

    double start_ms = now_ms();
    if (cured)
        add_all_stages<<<1, 32>>>(values);
    else
        for (int round = 0; round < ROUNDS; round++)
            launch_stages<STAGES>(values);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    double took_ms = now_ms() - start_ms;
    CHECK(cudaMemcpy(&sum, values, sizeof sum, cudaMemcpyDeviceToHost));
    printf("summing to %.0f took %.1f ms\n", sum, took_ms);
    return 0;
}
