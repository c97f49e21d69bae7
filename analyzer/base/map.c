#include "base/map.h"

#include <stdint.h>
#include <string.h>

typedef struct MapSlot {
    const char *key;
    uint64_t hash;
    void *value;
} MapSlot;

static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash ^ hash >> 32;
}

static MapSlot *find_slot(const Map *map, const char *key, uint64_t hash)
{
    for (size_t index = hash;; index++) {
        MapSlot *slot = &map->slots[index & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

static void grow(Arena *arena, Map *map)
{
    Map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 4 : 32};
    larger.slots = arena_alloc(arena, larger.capacity, sizeof *larger.slots);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key)
            *find_slot(&larger, map->slots[i].key, map->slots[i].hash) = map->slots[i];
    *map = larger;
}

void *map_get(const Map *map, const char *key)
{
    return map->count ? find_slot(map, key, hash_text(key))->value : NULL;
}

void **map_at(Arena *arena, Map *map, const char *key)
{
    if (map->count * 2 >= map->capacity)
        grow(arena, map);
    uint64_t hash = hash_text(key);
    MapSlot *slot = find_slot(map, key, hash);
    if (!slot->key) {
        *slot = (MapSlot){.key = arena_strdup(arena, key), .hash = hash};
        map->count++;
    }
    return &slot->value;
}
