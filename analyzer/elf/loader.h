/* The search settings of one build of ld.so: its default directories, its cache and the
 * subdirectories that it searches. They are read from its file, which is never run. The arena owns
 * everything. */
#pragma once

#include "elf/facts.h"
#include "elf/ldcache.h"

typedef struct {
    const char *path; /* NULL if the file names none and its CPU is unknown */
    bool is_glibc;    /* false also when it cannot be read; the defaults then apply */
    Strings default_directories;
    Strings subdirectories;     /* in search order, each ending in '/', and "" last */
    const char *lib, *platform; /* $LIB and $PLATFORM, or NULL */
    const char *preload_path, *cache_path;
    const char *cache_problem; /* why a cache that exists is not used, or NULL */
    LdCache cache;
    CacheFilter cache_filter;
} Loader;

/* The loader of a program, or for a library the usual one of its CPU. */
Loader loader_describe(Arena *arena, const ElfFacts *file);
