/* Whether a file exports a symbol, found through its GNU hash table as ld.so finds it, so that a
 * large library's symbols need not be read. An Exports lasts as long as its image and arena. */
#pragma once

#include "base/map.h"
#include "elf/image.h"

enum {
    EXPORTS_LONGEST_NAME = 64 * 1024
};

typedef struct {
    const Image *image;
    Elf_Data *symbols;
    const uint64_t *filter;
    const uint32_t *buckets, *chains;
    uint32_t filter_words, filter_shift, bucket_count, first_symbol, chain_count;
    Map names;   /* the exported names, if the file has no GNU hash table */
    size_t work; /* roughly the bytes read so far, by which a caller bounds a malformed file */
} Exports;

void exports_open(Arena *arena, const Image *image, Exports *exports);
uint32_t exports_hash(const char *name);
bool exports_has(Exports *exports, const char *name, uint32_t hash);
