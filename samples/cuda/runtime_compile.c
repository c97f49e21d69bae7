/* runtime-compile: compiles its kernel with NVRTC at every start. Given a file's name, it keeps the
 * cubin there and compiles only when that is missing, which is the cure. */
#include <cuda.h>
#include <nvrtc.h>

#include "sample.h"

static const char source[] = "extern \"C\" __global__ void iterate(double *values) {\n"
                             "    double value = values[threadIdx.x];\n"
                             "#pragma unroll\n"
                             "    for (int i = 0; i < 50; i++)\n"
                             "        value = exp(-value) + log(value + i + 1);\n"
                             "    values[threadIdx.x] = value;\n"
                             "}\n";

__attribute__((aligned(16))) static char cubin[4 << 20];

static size_t compile(CUdevice device)
{
    int major, minor;
    CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    char target[64];
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d%d", major, minor);
    const char *options[] = {target};
    nvrtcProgram program;
    size_t bytes;
    CHECK(nvrtcCreateProgram(&program, source, "iterate.cu", 0, NULL, NULL));
    CHECK(nvrtcCompileProgram(program, 1, options));
    CHECK(nvrtcGetCUBINSize(program, &bytes));
    CHECK(bytes > sizeof cubin);
    CHECK(nvrtcGetCUBIN(program, cubin));
    CHECK(nvrtcDestroyProgram(&program));
    return bytes;
}

static void get_cubin(CUdevice device, const char *cache)
{
    FILE *file = cache ? fopen(cache, "rb") : NULL;
    if (file) {
        CHECK(fread(cubin, 1, sizeof cubin, file) == 0 || fclose(file));
        return;
    }
    size_t bytes = compile(device);
    if (cache) {
        file = fopen(cache, "wb");
        CHECK(!file || fwrite(cubin, 1, bytes, file) != bytes || fclose(file));
    }
}

int main(int argc, char **argv)
{
    CUdevice device;
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));

    double start_ms = now_ms();
    get_cubin(device, argc > 1 ? argv[1] : NULL);
    printf("getting the cubin took %.1f ms\n", now_ms() - start_ms);

    CUmodule module;
    CUfunction function;
    CUdeviceptr values;
    void *parameters[] = {&values};
    CHECK(cuModuleLoadData(&module, cubin));
    CHECK(cuModuleGetFunction(&function, module, "iterate"));
    CHECK(cuMemAlloc(&values, 32 * sizeof(double)));
    CHECK(cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, NULL, parameters, NULL));
    CHECK(cuCtxSynchronize());
    return 0;
}
