/* The steps of a program that is linked to the driver and has no runtime. */
#include "client.h"

static int launch(void)
{
    static const char cubin[64] = "\177ELF";
    static Kernel *kernel;
    if (!kernel) {
        Module *module;
        TRY(cuModuleLoadData(&module, cubin));
        TRY(cuModuleGetFunction(&kernel, module, "_Z8kernel_0Pf"));
    }
    void *extra[] = {NULL};
    LaunchEcho echo = LAUNCH_ECHO;
    echo.extra = extra;
    void *parameters[] = {&echo};
    return cuLaunchKernel(kernel, echo.grid.x, echo.grid.y, echo.grid.z, echo.block.x, echo.block.y,
                          echo.block.z, echo.shared_bytes, echo.stream, parameters, extra);
}

int client_step(const char *step, long number)
{
    static char host[1 << 20], device[sizeof host];
    size_t bytes = number > 0 ? (size_t)number : 1024;
    size_t copied = bytes < sizeof host ? bytes : sizeof host;
    void *pointer;
    Context *context;
    if (is(step, "init"))
        return cuInit(0);
    if (is(step, "device")) {
        TRY(cuDevicePrimaryCtxRetain(&context, (int)number));
        return cuCtxSetCurrent(context);
    }
    if (is(step, "context"))
        return cuCtxCreate_v2(&context, 0, (int)number);
    if (is(step, "malloc"))
        return cuMemAlloc_v2(&pointer, bytes);
    if (is(step, "to-device"))
        return cuMemcpyHtoD_v2(device, host, copied);
    if (is(step, "to-host"))
        return cuMemcpyDtoH_v2(host, device, copied);
    if (is(step, "per-thread"))
        return cuMemcpyHtoD_v2_ptds(device, host, copied);
    if (is(step, "sync"))
        return cuCtxSynchronize();
    if (is(step, "pinned")) {
        TRY(cuMemAllocHost_v2(&pointer, bytes));
        return cuMemFreeHost(pointer);
    }
    return is(step, "launch") ? launch() : UNKNOWN_STEP;
}
