/* Numbers texts in the order that they are first met, for adding things up by name. */
#pragma once

#include <stdint.h>

#include "base/map.h"

/* A key that is new gets the next index, which is the number of keys before it. */
static inline size_t tally_index(Arena *arena, Map *map, const char *key)
{
    void **place = map_at(arena, map, key);
    if (!*place)
        *place = (void *)(uintptr_t)map->count;
    return (uintptr_t)*place - 1;
}
