/* Embeds one fat binary and registers its KERNELS kernels before main, as nvcc's output does. */
#include "module.h"

#include <stdio.h>

#ifndef KERNELS
#define KERNELS 4
#endif
#ifndef KIND
#define KIND FATBIN_CUBIN
#endif

enum {
    CODE_BYTES = 1024 * KERNELS
};

__attribute__((section(".nv_fatbin"))) static const struct {
    FatbinHeader header;
    FatbinEntry entry;
    char code[CODE_BYTES];
} fatbin = {
    {FATBIN_MAGIC, 1, sizeof(FatbinHeader), sizeof(FatbinEntry) + CODE_BYTES},
    {.kind = KIND,
     .version = 0x101,
     .header_bytes = sizeof(FatbinEntry),
     .bytes = CODE_BYTES,
     .arch = 90,
     .flags = 0x11},
    "no real code",
};

__attribute__((section(".nvFatBinSegment"))) static FatbinWrapper wrapper = {
    FATBIN_WRAPPER_MAGIC, 1, &fatbin.header, NULL};

static char names[KERNELS][32];
static void **handle;

const void *module_stub(int index)
{
    return names[index % KERNELS];
}

__attribute__((constructor)) static void register_module(void)
{
    handle = __cudaRegisterFatBinary(&wrapper);
    for (int i = 0; i < KERNELS; i++) {
        char *name = names[i];
        snprintf(name, sizeof *names, "_Z%dkernel_%dPf", snprintf(NULL, 0, "kernel_%d", i), i);
        __cudaRegisterFunction(handle, module_stub(i), name, name, -1, NULL, NULL, NULL, NULL,
                               NULL);
    }
    __cudaRegisterFatBinaryEnd(handle);
}

__attribute__((destructor)) static void unregister_module(void)
{
    __cudaUnregisterFatBinary(handle);
}
