/* Device code as nvcc embeds it: a wrapper that points at a header, which entries follow. */
#pragma once

#include <stdint.h>

#define FATBIN_WRAPPER_MAGIC 0x466243b1U
#define FATBIN_MAGIC 0xba55ed50U

enum {
    FATBIN_PTX = 1,
    FATBIN_CUBIN = 2
};

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;
    uint32_t compressed_bytes, options_offset;
    uint16_t minor, major;
    uint32_t arch, name_offset, name_bytes;
    uint64_t flags, reserved, uncompressed_bytes;
} FatbinEntry;

typedef struct {
    uint32_t magic, version;
    const FatbinHeader *fatbin;
    const void *prelinked;
} FatbinWrapper;
