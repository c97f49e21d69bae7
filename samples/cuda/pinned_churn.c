/* pinned-churn: every factorisation allocates and frees the same pinned workspace.
 * The cure keeps it. */
#include <cuda_runtime_api.h>

#include "sample.h"

enum {
    STEPS = 100,
    WORKSPACE_BYTES = 1100000
};

__attribute__((noinline)) static void factorise(void *matrix, bool keeps_workspace)
{
    static void *workspace;
    if (!workspace)
        CHECK(cudaMallocHost(&workspace, WORKSPACE_BYTES));
    memset(workspace, 1, WORKSPACE_BYTES);
    CHECK(cudaMemcpy(matrix, workspace, WORKSPACE_BYTES, cudaMemcpyHostToDevice));
    if (!keeps_workspace) {
        CHECK(cudaFreeHost(workspace));
        workspace = NULL;
    }
}

int main(int argc, char **argv)
{
    bool cured = is_cured(argc, argv);
    void *matrix;
    CHECK(cudaSetDevice(0));
    CHECK(cudaMalloc(&matrix, WORKSPACE_BYTES));
    double start_ms = now_ms();
    for (int step = 0; step < STEPS; step++)
        factorise(matrix, cured);
    printf("%d factorisations took %.1f ms\n", STEPS, now_ms() - start_ms);
    return 0;
}
