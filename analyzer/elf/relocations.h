/* Walks the dynamic relocations of an open file. */
#pragma once

#include "elf/image.h"

typedef enum {
    RELOCATION_RELATIVE,
    RELOCATION_SYMBOLIC,
    RELOCATION_PLT,
    RELOCATION_IFUNC,
    RELOCATION_COPY,
    RELOCATION_TLS,
    RELOCATION_STATIC_TLS
} RelocationKind;

/* `symbol` is an index among the dynamic symbols, or 0. */
typedef void RelocationVisitor(void *context, RelocationKind kind, uint32_t symbol);

/* Visits all but the packed relocations. False if a table is out of bounds. */
bool relocations_walk(const Image *image, RelocationVisitor *visit, void *context);
/* How many relative relocations DT_RELR packs. */
int64_t relocations_count_packed(const Image *image);
