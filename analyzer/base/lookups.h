/* The names that one node looks up on one file system. A client remembers each answer, so a name
 * counts once, and so does each directory on the way to it. The arena owns the set. */
#pragma once

#include <stdint.h>

#include "base/map.h"

/* Start with only `mount` set. */
typedef struct {
    const char *mount;
    int64_t paths, failed; /* `paths` includes the failed ones */
    Map known;
} Lookups;

/* Both take a tidy path below the mount. */
void lookups_add_found(Arena *arena, Lookups *lookups, const char *path);
/* A look-up stops at the first component that is not known to exist. So add all found paths before
 * any missing one. */
void lookups_add_missing(Arena *arena, Lookups *lookups, const char *path);
