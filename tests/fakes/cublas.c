/* A fake cuBLAS handle. Like NVIDIA's, the library has a static runtime of its own. */
#include "fake.h"
#include "plant.h"

int cublasCreate_v2(void **handle)
{
    PLANTED("cublasCreate");
    return cudaMalloc(handle, 1024);
}

int cublasDestroy_v2(void *handle)
{
    PLANTED("cublasDestroy");
    return cudaFree(handle);
}
