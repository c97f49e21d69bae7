/* A fake CUDA runtime over libcuda.so.1. With RUNTIME_VERSION 13000 it finds the driver's functions
 * through cuGetProcAddress_v2 and loads device code as libraries, lazily unless told otherwise.
 * With 10010 it uses dlsym throughout and loads every module with the context. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "fake.h"
#include "plant.h"

#ifndef RUNTIME_VERSION
#define RUNTIME_VERSION 13000
#endif

enum {
    IS_MODERN = RUNTIME_VERSION >= 12000
};

typedef struct Binary {
    const FatbinWrapper *wrapper; /* NULL once unregistered */
    Module *module;
    struct Binary *next;
} Binary;

typedef struct Function {
    const void *stub;
    const char *name;
    Binary *binary;
    Kernel *kernel;
    struct Function *next;
} Function;

static struct {
#define DRIVER(name, suffix, version, parameters) __typeof__(name##suffix) *name##suffix;
#include "driver.def"
#undef DRIVER
} driver;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Binary *binaries;
static Function *functions;
static int driver_status, loading_mode = LOADING_EAGER;
static __thread int chosen_device;
static __thread Context *context;

static void *look_up(void *library, const char *name, const char *symbol, int version)
{
    if (!IS_MODERN)
        return version <= RUNTIME_VERSION ? dlsym(library, symbol) : NULL;
    void *function = NULL;
    int result;
    uint64_t flags = __builtin_strstr(symbol, "_pt") ? PER_THREAD_STREAM : 0;
    driver.cuGetProcAddress_v2(name, &function, version, flags, &result);
    return function;
}

static int open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return ERROR_INSUFFICIENT_DRIVER;
    if (IS_MODERN) {
        driver.cuGetProcAddress_v2 = dlsym(library, "cuGetProcAddress_v2");
        if (!driver.cuGetProcAddress_v2 || look_up(library, "", "", RUNTIME_VERSION) ||
            look_up(library, "cuNoSuchFunction", "", RUNTIME_VERSION))
            return ERROR_INSUFFICIENT_DRIVER;
    }
    /* The first rows replace cuGetProcAddress with what it answers for its own name. */
#define DRIVER(name, suffix, version, parameters) \
    driver.name##suffix = look_up(library, #name, #name #suffix, version);
#include "driver.def"
    int version, count;
    TRY(driver.cuDriverGetVersion(&version));
    TRY(driver.cuInit(0));
    TRY(driver.cuDeviceGetCount(&count));
    return IS_MODERN ? driver.cuModuleGetLoadingMode(&loading_mode) : 0;
}

static void open_driver_once(void)
{
    driver_status = open_driver();
}

static int need_driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_driver_once);
    return driver_status;
}

static int load(Binary *binary)
{
    if (binary->module || !binary->wrapper)
        return 0;
    if (IS_MODERN)
        return driver.cuLibraryLoadData(&binary->module, binary->wrapper, NULL, NULL, 0, NULL, NULL,
                                        0);
    return driver.cuModuleLoadData(&binary->module, binary->wrapper->fatbin);
}

static int load_if_eager(void)
{
    int status = 0;
    pthread_mutex_lock(&lock);
    for (Binary *at = binaries; at && !status && loading_mode == LOADING_EAGER; at = at->next)
        status = load(at);
    pthread_mutex_unlock(&lock);
    return status;
}

static int need_context(void)
{
    if (context)
        return 0;
    TRY(need_driver());
    if (IS_MODERN)
        TRY(load_if_eager());
    Context *current;
    TRY(driver.cuCtxGetCurrent(&current));
    if (!current) {
        TRY(driver.cuDevicePrimaryCtxRetain(&current, chosen_device));
        TRY(driver.cuCtxSetCurrent(current));
    }
    context = current;
    return load_if_eager();
}

void **__cudaRegisterFatBinary(const FatbinWrapper *wrapper)
{
    Binary *binary = malloc(sizeof *binary);
    if (!binary || wrapper->magic != FATBIN_WRAPPER_MAGIC)
        abort();
    pthread_mutex_lock(&lock);
    *binary = (Binary){.wrapper = wrapper, .next = binaries};
    binaries = binary;
    pthread_mutex_unlock(&lock);
    return (void **)binary;
}

void __cudaRegisterFatBinaryEnd(void **handle)
{
    (void)handle;
}

void __cudaUnregisterFatBinary(void **handle)
{
    ((Binary *)handle)->wrapper = NULL;
}

void __cudaRegisterFunction(void **handle, const void *stub, const char *function, const char *name,
                            int thread_limit, void *thread, void *block, void *block_size,
                            void *grid_size, void *warp_size)
{
    Function *entry = malloc(sizeof *entry);
    if (!entry || function != name || thread_limit != -1 || thread || block || block_size ||
        grid_size || warp_size)
        abort();
    pthread_mutex_lock(&lock);
    *entry = (Function){.stub = stub, .name = name, .binary = (Binary *)handle, .next = functions};
    functions = entry;
    pthread_mutex_unlock(&lock);
}

static int find_kernel(const void *stub, Kernel **kernel)
{
    Function *function = functions;
    while (function && (function->stub != stub || !function->binary->wrapper))
        function = function->next;
    if (!function)
        return ERROR_INVALID_DEVICE_FUNCTION;
    if (!function->kernel) {
        TRY(load(function->binary));
        TRY((IS_MODERN ? driver.cuLibraryGetKernel : driver.cuModuleGetFunction)(
            &function->kernel, function->binary->module, function->name));
    }
    *kernel = function->kernel;
    return 0;
}

int cudaLaunchKernel(const void *stub, Dim3 grid, Dim3 block, void **parameters,
                     size_t shared_bytes, void *stream)
{
    PLANTED("cudaLaunchKernel");
    TRY(need_context());
    Kernel *kernel = NULL;
    pthread_mutex_lock(&lock);
    int status = find_kernel(stub, &kernel);
    pthread_mutex_unlock(&lock);
    TRY(status);
    return driver.cuLaunchKernel(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                 (unsigned)shared_bytes, stream, parameters, NULL);
}

int cudaRuntimeGetVersion(int *version)
{
    PLANTED("cudaRuntimeGetVersion");
    *version = RUNTIME_VERSION;
    return 0;
}

int cudaDriverGetVersion(int *version)
{
    PLANTED("cudaDriverGetVersion");
    TRY(need_driver());
    return driver.cuDriverGetVersion(version);
}

int cudaGetDeviceCount(int *count)
{
    PLANTED("cudaGetDeviceCount");
    TRY(need_driver());
    return driver.cuDeviceGetCount(count);
}

int cudaGetDevice(int *device)
{
    PLANTED("cudaGetDevice");
    *device = chosen_device;
    return need_driver();
}

/* From CUDA 12 on, choosing a device creates its context. */
int cudaSetDevice(int device)
{
    PLANTED("cudaSetDevice");
    TRY(need_driver());
    TRY(driver.cuDeviceGet(&device, device));
    if (context && device != chosen_device) {
        TRY(driver.cuCtxSetCurrent(NULL));
        context = NULL;
    }
    chosen_device = device;
    return IS_MODERN ? need_context() : 0;
}

int cudaMalloc(void **pointer, size_t bytes)
{
    PLANTED("cudaMalloc");
    TRY(need_context());
    return driver.cuMemAlloc_v2(pointer, bytes);
}

int cudaFree(void *pointer)
{
    PLANTED("cudaFree");
    TRY(need_context());
    return pointer ? driver.cuMemFree_v2(pointer) : 0;
}

int cudaMallocHost(void **pointer, size_t bytes)
{
    PLANTED("cudaMallocHost");
    TRY(need_context());
    return driver.cuMemHostAlloc(pointer, bytes, 0);
}

int cudaFreeHost(void *pointer)
{
    PLANTED("cudaFreeHost");
    TRY(need_context());
    return driver.cuMemFreeHost(pointer);
}

#define MEMCPY(symbol, suffix)                                                          \
    int symbol(void *to, const void *from, size_t bytes, int kind)                      \
    {                                                                                   \
        PLANTED("cudaMemcpy");                                                          \
        TRY(need_context());                                                            \
        return (kind == COPY_TO_DEVICE ? driver.cuMemcpyHtoD##suffix                    \
                : kind == COPY_TO_HOST ? driver.cuMemcpyDtoH##suffix                    \
                                       : driver.cuMemcpyDtoD##suffix)(to, from, bytes); \
    }
MEMCPY(cudaMemcpy, _v2)
MEMCPY(cudaMemcpy_ptds, _v2_ptds)

int cudaDeviceSynchronize(void)
{
    PLANTED("cudaDeviceSynchronize");
    TRY(need_context());
    return driver.cuCtxSynchronize();
}
