/* A hash map from text to a pointer, in an arena. A zeroed map is empty. Keys are copied. */
#pragma once

#include "base/arena.h"

typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

/* NULL when the key is absent. */
void *map_get(const Map *map, const char *key);
/* The place of the key's value, which holds NULL when the key is new. Valid until the next call. */
void **map_at(Arena *arena, Map *map, const char *key);
