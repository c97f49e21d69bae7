/* The fakes' interfaces, which have the real ABIs and need no toolkit. Handles belong to the fake
 * that made them, for the life of the process. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "fatbin.h"

enum {
    ERROR_INVALID_VALUE = 1,
    ERROR_OUT_OF_MEMORY = 2,
    ERROR_NOT_INITIALIZED = 3,
    ERROR_INSUFFICIENT_DRIVER = 35,
    ERROR_INVALID_DEVICE_FUNCTION = 98,
    ERROR_NO_DEVICE = 100,
    ERROR_INVALID_DEVICE = 101,
    ERROR_INVALID_IMAGE = 200,
    ERROR_INVALID_CONTEXT = 201,
    ERROR_INVALID_HANDLE = 400,
    ERROR_NOT_SUPPORTED = 801,
};
enum {
    LOADING_EAGER = 1,
    LOADING_LAZY = 2
};
enum {
    COPY_TO_DEVICE = 1,
    COPY_TO_HOST = 2,
    COPY_ON_DEVICE = 3
};
enum {
    PER_THREAD_STREAM = 2,
    MAX_DEVICES = 64
};

typedef struct Context Context;
typedef struct Module Module;
typedef struct Kernel Kernel;

typedef struct {
    unsigned x, y, z;
} Dim3;

/* A fake kernel's first parameter repeats the launch's other arguments, so that the driver can
 * tell when one of them was lost on the way. */
typedef struct {
    Dim3 grid, block;
    unsigned shared_bytes;
    void *stream;
    void **extra;
} LaunchEcho;

#define LAUNCH_PARAMETERS                                                                  \
    Kernel *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, \
        unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,           \
        void **parameters, void **extra

#ifndef FAKE_STATIC
#pragma GCC visibility push(default)
#endif

#define DRIVER(name, suffix, version, parameters) int name##suffix parameters;
#include "driver.def"
#undef DRIVER

void **__cudaRegisterFatBinary(const FatbinWrapper *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
void __cudaRegisterFunction(void **handle, const void *stub, const char *function, const char *name,
                            int thread_limit, void *thread, void *block, void *block_size,
                            void *grid_size, void *warp_size);
int cudaRuntimeGetVersion(int *version);
int cudaDriverGetVersion(int *version);
int cudaGetDeviceCount(int *count);
int cudaGetDevice(int *device);
int cudaSetDevice(int device);
int cudaMalloc(void **pointer, size_t bytes);
int cudaFree(void *pointer);
int cudaMallocHost(void **pointer, size_t bytes);
int cudaFreeHost(void *pointer);
int cudaMemcpy(void *to, const void *from, size_t bytes, int kind);
int cudaMemcpy_ptds(void *to, const void *from, size_t bytes, int kind);
int cudaLaunchKernel(const void *stub, Dim3 grid, Dim3 block, void **parameters,
                     size_t shared_bytes, void *stream);
int cudaDeviceSynchronize(void);

#ifndef FAKE_STATIC
#pragma GCC visibility pop
#endif
#pragma GCC visibility push(default)

int cublasCreate_v2(void **handle);
int cublasDestroy_v2(void *handle);
int MPI_Init(int *argc, char ***argv);
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int MPI_Finalize(void);

#pragma GCC visibility pop
