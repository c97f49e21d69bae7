#include "elf/ldcache.h"

#include <ctype.h>
#include <limits.h>

#include "base/text.h"
#include "elf/bytes.h"

#define OLD_MAGIC "ld.so-1.7.0"
#define MAGIC "glibc-ld.so.cache1.1"
#define EXTENSION_MAGIC 0xeaa42174U
/* In the high word of an entry's hwcaps, above its ISA level: the low word is an index. */
#define NAMED_HWCAPS 0x40000000U
#define ISA_LEVEL_BITS 0x3ffU

enum {
    OLD_COUNT_AT = 12,
    OLD_HEADER_BYTES = 16,
    OLD_ENTRY_BYTES = 12,

    COUNT_AT = 20,
    EXTENSION_AT = 32,
    HEADER_BYTES = 48,

    ENTRY_NAME_AT = 4,
    ENTRY_PATH_AT = 8,
    ENTRY_HWCAPS_AT = 16,
    ENTRY_BYTES = 24,

    EXTENSION_HEADER_BYTES = 8,
    SECTION_OFFSET_AT = 8,
    SECTION_SIZE_AT = 12,
    SECTION_BYTES = 16,
    SECTION_OF_HWCAPS = 1,

    FLAGS_ANY_ELF = 1,
    FLAGS_32_BIT_GLIBC = 3
};

/* ldconfig writes in the machine's own byte order. */
static uint32_t word(Bytes bytes, uint64_t offset)
{
    uint32_t value;
    memcpy(&value, bytes.data + offset, sizeof value);
    return value;
}

static bool has_header(Bytes bytes, uint64_t offset, const char *magic, size_t header_bytes)
{
    return bytes_hold(bytes, offset, header_bytes) &&
           memcmp(bytes.data + offset, magic, strlen(magic)) == 0;
}

/* The offsets of the names of the glibc-hwcaps subdirectories. */
static Bytes find_hwcaps_names(Bytes file, uint64_t at)
{
    if (!at || !bytes_hold(file, at, EXTENSION_HEADER_BYTES) || word(file, at) != EXTENSION_MAGIC)
        return (Bytes){0};
    uint32_t count = word(file, at + sizeof count);
    for (at += EXTENSION_HEADER_BYTES; count-- && bytes_hold(file, at, SECTION_BYTES);
         at += SECTION_BYTES) {
        uint32_t offset = word(file, at + SECTION_OFFSET_AT);
        uint32_t size = word(file, at + SECTION_SIZE_AT);
        if (word(file, at) == SECTION_OF_HWCAPS && bytes_hold(file, offset, size))
            return bytes_part(file, offset, size);
    }
    return (Bytes){0};
}

static bool read_entry(Bytes table, uint64_t at, Bytes hwcaps_names, CacheEntry *entry)
{
    *entry = (CacheEntry){.flags = word(table, at),
                          .name = bytes_text(table, word(table, at + ENTRY_NAME_AT), NAME_MAX),
                          .path = bytes_text(table, word(table, at + ENTRY_PATH_AT), PATH_MAX)};
    uint64_t hwcaps;
    memcpy(&hwcaps, table.data + at + ENTRY_HWCAPS_AT, sizeof hwcaps);
    if ((hwcaps >> 32 & ~ISA_LEVEL_BITS) == NAMED_HWCAPS) {
        uint64_t name_at = (hwcaps & UINT32_MAX) * sizeof(uint32_t);
        if (bytes_hold(hwcaps_names, name_at, sizeof(uint32_t)))
            entry->hwcaps = bytes_text(table, word(hwcaps_names, name_at), NAME_MAX);
        if (!entry->hwcaps)
            return false;
    } else {
        entry->legacy_hwcaps = hwcaps;
    }
    return entry->name && entry->path;
}

bool ldcache_parse(Arena *arena, Bytes bytes, LdCache *cache, Error *error)
{
    *cache = (LdCache){0};
    uint64_t start = 0;
    if (has_header(bytes, 0, OLD_MAGIC, OLD_HEADER_BYTES)) { /* the new table follows, aligned */
        start = OLD_HEADER_BYTES + (uint64_t)word(bytes, OLD_COUNT_AT) * OLD_ENTRY_BYTES;
        start += start % sizeof(uint64_t);
    }
    if (!has_header(bytes, start, MAGIC, HEADER_BYTES))
        return FAIL(error, "it is not in a format that ldconfig writes");
    Bytes table = bytes_part(bytes, start, bytes.size - start);
    uint64_t count = word(table, COUNT_AT);
    if (!bytes_hold(table, HEADER_BYTES, count * ENTRY_BYTES))
        return FAIL(error, "it is truncated");
    Bytes hwcaps_names = find_hwcaps_names(bytes, word(table, EXTENSION_AT));
    for (uint64_t i = 0; i < count; i++) {
        CacheEntry *entry = ARRAY_PUSH(arena, cache);
        if (!read_entry(table, HEADER_BYTES + i * ENTRY_BYTES, hwcaps_names, entry))
            entry->path = NULL;
    }
    return true;
}

static bool accepts(const CacheFilter *filter, const CacheEntry *entry)
{
    return (entry->flags == filter->flags ||
            (filter->flags == FLAGS_32_BIT_GLIBC && entry->flags == FLAGS_ANY_ELF)) &&
           !(entry->legacy_hwcaps & ~filter->legacy_hwcaps);
}

/* The order of ldconfig, in which a run of digits counts as a number. */
static int compare_names(const char *a, const char *b)
{
    while (*a) {
        bool a_is_digit = isdigit((unsigned char)*a), b_is_digit = isdigit((unsigned char)*b);
        if (a_is_digit != b_is_digit)
            return a_is_digit ? 1 : -1;
        if (!a_is_digit && *a != *b)
            break;
        if (!a_is_digit) {
            a++;
            b++;
            continue;
        }
        char *a_rest, *b_rest;
        unsigned long a_number = strtoul(a, &a_rest, 10), b_number = strtoul(b, &b_rest, 10);
        if (a_number != b_number)
            return ORDER(a_number, b_number);
        a = a_rest;
        b = b_rest;
    }
    return ORDER(*a, *b);
}

static bool has_name(const CacheEntry *entry, const char *name)
{
    return entry->name && compare_names(name, entry->name) == 0;
}

/* ld.so does a binary search that assumes descending order, so it misses an entry that is out of
 * order. */
static LdCache entries_named(const LdCache *cache, const char *name)
{
    for (size_t low = 0, end = cache->count; low < end;) {
        size_t middle = (low + end - 1) / 2, last = middle;
        if (!cache->items[middle].name)
            break;
        int order = compare_names(name, cache->items[middle].name);
        if (order) {
            low = order < 0 ? middle + 1 : low;
            end = order < 0 ? end : middle;
            continue;
        }
        while (middle && has_name(&cache->items[middle - 1], name))
            middle--;
        while (last + 1 < end && has_name(&cache->items[last + 1], name))
            last++;
        return (LdCache){cache->items + middle, last + 1 - middle, 0};
    }
    return (LdCache){0};
}

const char *ldcache_find(const LdCache *cache, const char *name, const CacheFilter *filter)
{
    const char *best = NULL;
    size_t best_rank = filter->hwcaps.count + 1;
    LdCache named = entries_named(cache, name);
    ARRAY_EACH (entry, &named) {
        if (!entry->path || !accepts(filter, entry))
            continue;
        size_t rank = 0;
        while (rank < filter->hwcaps.count &&
               !text_equal(filter->hwcaps.items[rank], entry->hwcaps))
            rank++;
        if (rank < best_rank && (!entry->hwcaps || rank < filter->hwcaps.count)) {
            best = entry->path;
            best_rank = rank;
        }
    }
    return best;
}

const CacheEntry *ldcache_find_missed(const LdCache *cache, const char *name,
                                      const CacheFilter *filter, bool *out_of_order)
{
    const CacheEntry *listed = NULL;
    *out_of_order = false;
    ARRAY_EACH (entry, cache) {
        if (!entry->path || !has_name(entry, name))
            continue;
        if ((*out_of_order = ldcache_find(&(LdCache){entry, 1, 0}, name, filter) != NULL))
            return entry;
        listed = listed ? listed : entry;
    }
    return listed;
}
