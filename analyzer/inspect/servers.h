/* What loading a program's libraries would ask of each shared file system, from a cold node. The
 * arena owns the list. */
#pragma once

#include "base/lookups.h"
#include "elf/resolve.h"

typedef struct {
    const char *type;
    Lookups lookups;
    int64_t file_count, file_bytes; /* of which ld.so reads only the pages that are touched */
} ServerLoad;

typedef ARRAY(ServerLoad) ServerLoads;

ServerLoads servers_measure(Arena *arena, const Tree *tree);
