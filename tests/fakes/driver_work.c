/* The fake libcuda.so.1: device code, launches, memory and waits. Device memory is host memory. */
#include <stdlib.h>
#include <string.h>

#include "driver.h"

enum {
    KERNEL_MAGIC = 0x6b65726e
};

struct Module {
    bool needs_jit;
};

struct Kernel {
    int magic;
    bool was_launched;
    char name[];
};

static int library_count;
static int64_t busy_until_ns; /* when the kernels launched so far will have finished */

static int compile(void)
{
    PLANTED("jit");
    return 0;
}

/* An image is a wrapper, a fat binary, a cubin or PTX text. */
static int load(Module **module, const void *image)
{
    if (!image)
        return ERROR_INVALID_IMAGE;
    uint32_t magic;
    memcpy(&magic, image, sizeof magic);
    const FatbinHeader *header = magic == FATBIN_WRAPPER_MAGIC ? ((FatbinWrapper *)image)->fatbin
                                 : magic == FATBIN_MAGIC       ? image
                                                               : NULL;
    bool needs_jit = header ? ((const FatbinEntry *)(header + 1))->kind == FATBIN_PTX
                            : memcmp(image, "\177ELF", 4) != 0;
    *module = malloc(sizeof **module);
    if (!*module)
        return ERROR_OUT_OF_MEMORY;
    (*module)->needs_jit = needs_jit;
    return needs_jit ? compile() : 0;
}

int cuLibraryLoadData(Module **library, const void *image, const int *jit_options,
                      void **jit_values, unsigned jit_count, const int *options, void **values,
                      unsigned count)
{
    PLANTED("cuLibraryLoadData");
    TRY(driver_need_init());
    if ((jit_count && (!jit_options || !jit_values)) || (count && (!options || !values)))
        return ERROR_INVALID_VALUE;
    __atomic_add_fetch(&library_count, 1, __ATOMIC_RELAXED);
    return load(library, image);
}

/* As in the real driver, much of eager loading hides in the creation of a context. */
int driver_load_libraries_eagerly(void)
{
    for (int i = 0; driver_is_eager() && i < library_count; i++)
        PLANTED("eager");
    return 0;
}

int cuModuleLoadData(Module **module, const void *image)
{
    PLANTED("cuModuleLoadData");
    TRY(driver_need_context());
    return load(module, image);
}

static int find_kernel(Kernel **kernel, const Module *module, const char *name)
{
    if (!module || !name)
        return ERROR_INVALID_VALUE;
    size_t bytes = strlen(name) + 1;
    *kernel = calloc(1, sizeof **kernel + bytes);
    if (!*kernel)
        return ERROR_OUT_OF_MEMORY;
    (*kernel)->magic = KERNEL_MAGIC;
    memcpy((*kernel)->name, name, bytes);
    return 0;
}

int cuLibraryGetKernel(Kernel **kernel, Module *library, const char *name)
{
    PLANTED("cuLibraryGetKernel");
    return find_kernel(kernel, library, name);
}

int cuModuleGetFunction(Kernel **function, Module *module, const char *name)
{
    PLANTED("cuModuleGetFunction");
    return find_kernel(function, module, name);
}

static int need_kernel(const Kernel *kernel)
{
    return kernel && kernel->magic == KERNEL_MAGIC ? 0 : ERROR_INVALID_HANDLE;
}

int cuKernelGetFunction(Kernel **function, Kernel *kernel)
{
    PLANTED("cuKernelGetFunction");
    *function = kernel;
    return need_kernel(kernel);
}

int cuKernelGetName(const char **name, Kernel *kernel)
{
    PLANTED("cuKernelGetName");
    TRY(need_kernel(kernel));
    *name = kernel->name;
    return 0;
}

int cuFuncGetName(const char **name, Kernel *function)
{
    PLANTED("cuFuncGetName");
    TRY(need_kernel(function));
    *name = function->name;
    return 0;
}

static int launch(Kernel *function, const LaunchEcho *seen, void **parameters)
{
    static int64_t kernel_ns = -1;
    TRY(driver_need_context());
    TRY(need_kernel(function));
    const LaunchEcho *sent = parameters ? parameters[0] : NULL;
    if (!sent || memcmp(&sent->grid, &seen->grid, sizeof(Dim3)) != 0 ||
        memcmp(&sent->block, &seen->block, sizeof(Dim3)) != 0 ||
        sent->shared_bytes != seen->shared_bytes || sent->stream != seen->stream ||
        sent->extra != seen->extra)
        return ERROR_INVALID_VALUE;
    if (!function->was_launched) {
        function->was_launched = true;
        PLANTED("first-launch");
    }
    if (kernel_ns < 0)
        kernel_ns = plant_number("FAKE_CUDA_KERNEL_US", 0) * 1000;
    if (kernel_ns) {
        int64_t now_ns = plant_now_ns();
        busy_until_ns = (busy_until_ns > now_ns ? busy_until_ns : now_ns) + kernel_ns;
    }
    return 0;
}

#define LAUNCH(symbol)                                                                           \
    int symbol(LAUNCH_PARAMETERS)                                                                \
    {                                                                                            \
        PLANTED("cuLaunchKernel");                                                               \
        LaunchEcho seen = {                                                                      \
            {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream, extra}; \
        return launch(function, &seen, parameters);                                              \
    }
LAUNCH(cuLaunchKernel)
LAUNCH(cuLaunchKernel_ptsz)

static int wait_for_kernels(void)
{
    TRY(driver_need_context());
    int64_t left_ns = busy_until_ns ? busy_until_ns - plant_now_ns() : 0;
    if (left_ns > 0)
        plant_sleep("wait", left_ns);
    return 0;
}

int cuCtxSynchronize(void)
{
    PLANTED("cuCtxSynchronize");
    return wait_for_kernels();
}

#define SYNCHRONIZE(symbol)             \
    int symbol(void *stream)            \
    {                                   \
        (void)stream;                   \
        PLANTED("cuStreamSynchronize"); \
        return wait_for_kernels();      \
    }
SYNCHRONIZE(cuStreamSynchronize)
SYNCHRONIZE(cuStreamSynchronize_ptsz)

/* `ready` says whether the copy may go ahead, once it may. */
#define COPY(name, suffix, ready, ...)                                        \
    int name##suffix(void *to, const void *from, size_t bytes, ##__VA_ARGS__) \
    {                                                                         \
        PLANTED(#name);                                                       \
        TRY(ready());                                                         \
        memcpy(to, from, bytes);                                              \
        return 0;                                                             \
    }
COPY(cuMemcpyHtoD, _v2, wait_for_kernels)
COPY(cuMemcpyHtoD, _v2_ptds, wait_for_kernels)
COPY(cuMemcpyDtoH, _v2, wait_for_kernels)
COPY(cuMemcpyDtoH, _v2_ptds, wait_for_kernels)
COPY(cuMemcpyDtoD, _v2, driver_need_context)
COPY(cuMemcpyDtoD, _v2_ptds, driver_need_context)
COPY(cuMemcpyHtoDAsync, _v2, driver_need_context, __attribute__((unused)) void *stream)
COPY(cuMemcpyHtoDAsync, _v2_ptsz, driver_need_context, __attribute__((unused)) void *stream)
COPY(cuMemcpyDtoHAsync, _v2, driver_need_context, __attribute__((unused)) void *stream)
COPY(cuMemcpyDtoHAsync, _v2_ptsz, driver_need_context, __attribute__((unused)) void *stream)

static int allocate(void **pointer, size_t bytes)
{
    TRY(driver_need_context());
    *pointer = calloc(1, bytes);
    return *pointer ? 0 : ERROR_OUT_OF_MEMORY;
}

/* The first ABI had 32-bit pointers, and no context of today accepts it. */
int cuMemAlloc(unsigned *pointer, unsigned bytes)
{
    (void)bytes;
    PLANTED("cuMemAlloc");
    *pointer = 0;
    return ERROR_INVALID_CONTEXT;
}

int cuMemAlloc_v2(void **pointer, size_t bytes)
{
    PLANTED("cuMemAlloc");
    return allocate(pointer, bytes);
}

int cuMemAllocHost_v2(void **pointer, size_t bytes)
{
    PLANTED("cuMemAllocHost");
    return allocate(pointer, bytes);
}

int cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags)
{
    (void)flags;
    PLANTED("cuMemHostAlloc");
    return allocate(pointer, bytes);
}

int cuMemFree_v2(void *pointer)
{
    PLANTED("cuMemFree");
    free(pointer);
    return wait_for_kernels();
}

int cuMemFreeHost(void *pointer)
{
    PLANTED("cuMemFreeHost");
    free(pointer);
    return wait_for_kernels();
}
