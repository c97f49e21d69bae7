/* The steps of a program that uses the runtime, cuBLAS and MPI. */
#include "client.h"

int client_step(const char *step, long number)
{
    static char host[1 << 20], device[sizeof host];
    size_t bytes = number > 0 ? (size_t)number : 1024;
    size_t copied = bytes < sizeof host ? bytes : sizeof host;
    void *pointer;
    int value;
    if (is(step, "free"))
        return cudaFree(NULL);
    if (is(step, "get-device"))
        return cudaGetDevice(&value);
    if (is(step, "count"))
        return cudaGetDeviceCount(&value);
    if (is(step, "device"))
        return cudaSetDevice((int)number);
    if (is(step, "malloc"))
        return cudaMalloc(&pointer, bytes);
    if (is(step, "to-device"))
        return cudaMemcpy(device, host, copied, COPY_TO_DEVICE);
    if (is(step, "to-host"))
        return cudaMemcpy(host, device, copied, COPY_TO_HOST);
    if (is(step, "per-thread"))
        return cudaMemcpy_ptds(device, host, copied, COPY_TO_DEVICE);
    if (is(step, "sync"))
        return cudaDeviceSynchronize();
    if (is(step, "pinned")) {
        TRY(cudaMallocHost(&pointer, bytes));
        return cudaFreeHost(pointer);
    }
    if (is(step, "launch")) {
        LaunchEcho echo = LAUNCH_ECHO;
        void *parameters[] = {&echo};
        return cudaLaunchKernel(module_stub((int)number), echo.grid, echo.block, parameters,
                                echo.shared_bytes, echo.stream);
    }
    if (is(step, "handle")) {
        TRY(cublasCreate_v2(&pointer));
        return cublasDestroy_v2(pointer);
    }
    if (is(step, "mpi"))
        return MPI_Init(NULL, NULL);
    if (is(step, "mpi-thread"))
        return MPI_Init_thread(NULL, NULL, 1, &value);
    return UNKNOWN_STEP;
}
