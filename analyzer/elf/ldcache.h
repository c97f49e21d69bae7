/* ld.so.cache, in the formats that ldconfig has written since glibc 2.2. The arena owns the table,
 * whose text points into the input. */
#pragma once

#include "base/array.h"
#include "base/file.h"

typedef struct {
    const char *name, *path; /* NULL if out of bounds */
    uint32_t flags;
    uint64_t legacy_hwcaps; /* the bits that the CPU must have */
    const char *hwcaps;     /* the subdirectory of glibc-hwcaps, or NULL */
} CacheEntry;

typedef ARRAY(CacheEntry) LdCache;

/* The entries that one ld.so on one CPU accepts. */
typedef struct {
    uint32_t flags;
    uint64_t legacy_hwcaps;
    Strings hwcaps; /* best first */
} CacheFilter;

bool ldcache_parse(Arena *arena, Bytes bytes, LdCache *cache, Error *error);
/* The path that ld.so would take from the cache, or NULL. */
const char *ldcache_find(const LdCache *cache, const char *name, const CacheFilter *filter);
/* The entry for a name that ldcache_find() misses although `ldconfig -p` lists it, or NULL. An
 * entry that the filter accepts is preferred: it was missed for being out of order, and sets
 * `out_of_order`. */
const CacheEntry *ldcache_find_missed(const LdCache *cache, const char *name,
                                      const CacheFilter *filter, bool *out_of_order);
