/* What the analyzer knows about each CPU: one static table row each. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t first, last;
} TypeRange;

typedef struct {
    int number; /* EM_X86_64, ... */
    int bits;
    const char *name, *triplet;
    const char *loader;                              /* the usual path of ld.so */
    uint32_t cache_flags;                            /* what marks its libraries in ld.so.cache */
    uint32_t ifunc_type, copy_type, static_tls_type; /* of relocations */
    TypeRange tls_types[2];
} Machine;

/* NULL for a CPU that the table lacks. */
const Machine *machine_find(int number, int bits);
