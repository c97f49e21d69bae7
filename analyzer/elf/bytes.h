/* Integers at any alignment, for the parsers of binary formats. The caller checks the bounds. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/file.h"

static inline bool bytes_hold(Bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

static inline Bytes bytes_part(Bytes bytes, uint64_t offset, uint64_t size)
{
    return (Bytes){bytes.data + offset, (size_t)size};
}

static inline uint64_t bytes_little_endian(Bytes bytes, uint64_t offset, unsigned size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | bytes.data[offset + size];
    return value;
}

/* NULL unless the text ends within the bytes, after at most `longest` characters. */
static inline const char *bytes_text(Bytes bytes, uint64_t offset, size_t longest)
{
    if (offset >= bytes.size)
        return NULL;
    size_t room = bytes.size - (size_t)offset;
    const char *text = (const char *)bytes.data + offset;
    return memchr(text, '\0', room <= longest ? room : longest + 1) ? text : NULL;
}
