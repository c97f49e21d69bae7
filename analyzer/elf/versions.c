#include "elf/versions.h"

#include <limits.h>

#include "elf/bytes.h"

enum {
    MOST_VERSIONS = 4096,
    INDEX_BITS = 0x7fff,

    /* The records are the same in both classes. */
    NEED_FILE_AT = 4,
    NEED_FIRST_AT = 8,
    NEED_NEXT_AT = 12,
    WANTED_FLAGS_AT = 4,
    WANTED_INDEX_AT = 6,
    WANTED_NAME_AT = 8,
    WANTED_NEXT_AT = 12,
    DEFINED_FIRST_AT = 12,
    DEFINED_NEXT_AT = 16
};

/* Returns 0 for an address outside the file, which also ends every chain. */
static uint32_t number_at(const Image *image, uint64_t address, size_t size)
{
    Bytes bytes = image_at(image, address);
    bool big_endian = image->header.e_ident[EI_DATA] == ELFDATA2MSB;
    uint32_t number = 0;
    for (size_t i = 0; i < size && size <= bytes.size; i++)
        number = number << CHAR_BIT | bytes.data[big_endian ? i : size - 1 - i];
    return number;
}

static const char *text_at(Arena *arena, const Image *image, uint64_t address)
{
    const char *text = bytes_text(image->strings, number_at(image, address, 4), NAME_MAX);
    return text && *text ? arena_strdup(arena, text) : NULL;
}

static uint64_t follow(const Image *image, uint64_t record, uint64_t link_at)
{
    uint32_t step = number_at(image, record + link_at, 4);
    return step ? record + step : 0;
}

VersionNeeds versions_needed(Arena *arena, const Image *image)
{
    VersionNeeds needs = {0};
    int steps = 0;
    for (uint64_t need = image_dynamic(image, DT_VERNEED); need && steps++ < MOST_VERSIONS;
         need = follow(image, need, NEED_NEXT_AT)) {
        const char *file = text_at(arena, image, need + NEED_FILE_AT);
        for (uint64_t at = follow(image, need, NEED_FIRST_AT); at && steps++ < MOST_VERSIONS;
             at = follow(image, at, WANTED_NEXT_AT)) {
            const char *name = text_at(arena, image, at + WANTED_NAME_AT);
            if (file && name)
                *ARRAY_PUSH(arena, &needs) = (VersionNeed){
                    file, name, number_at(image, at + WANTED_INDEX_AT, 2) & INDEX_BITS,
                    number_at(image, at + WANTED_FLAGS_AT, 2) & VER_FLG_WEAK};
        }
    }
    return needs;
}

Strings versions_defined(Arena *arena, const Image *image)
{
    Strings names = {0};
    int steps = 0;
    for (uint64_t at = image_dynamic(image, DT_VERDEF); at && steps++ < MOST_VERSIONS;
         at = follow(image, at, DEFINED_NEXT_AT)) {
        const char *name = text_at(arena, image, follow(image, at, DEFINED_FIRST_AT));
        if (name)
            *ARRAY_PUSH(arena, &names) = name;
    }
    return names;
}

const VersionNeed *versions_of_symbol(const Image *image, const VersionNeeds *needs,
                                      uint32_t symbol)
{
    uint64_t table = image_dynamic(image, DT_VERSYM);
    unsigned index = table ? number_at(image, table + 2 * (uint64_t)symbol, 2) & INDEX_BITS : 0;
    ARRAY_EACH (need, needs)
        if (index && need->index == index)
            return need;
    return NULL;
}
