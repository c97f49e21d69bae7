/* Numbers texts in the order that they are first met, for adding things up by name. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/map.h"

/* A key that is new gets the next index, which is the number of keys before it. */
static inline size_t keyed_index(Arena *arena, Map *map, const char *key)
{
    void **place = map_at(arena, map, key);
    if (!*place)
        *place = (void *)(uintptr_t)map->count;
    return (uintptr_t)*place - 1;
}

/* The item of `array` that belongs to the key. It is pushed, zeroed, if the key is new. */
#define KEYED_ITEM(arena, array, map_arena, map, key)                                 \
    __extension__({                                                                   \
        size_t index_ = keyed_index(map_arena, map, key);                             \
        index_ < (array)->count ? &(array)->items[index_] : ARRAY_PUSH(arena, array); \
    })
