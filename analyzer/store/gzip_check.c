#include "store/gzip_check.h"

#define ZLIB_CONST
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <zlib.h>

#include "store/bundle_file.h"

enum {
    BLOCK_BYTES = 64 * 1024,
    GZIP_ONLY = 16 /* added to the window's size */
};

static bool begins_stream(const uint8_t *data, size_t size)
{
    return size >= 2 && data[0] == 0x1f && data[1] == 0x8b;
}

/* A file may hold several streams, and padding after the last. */
static bool inflates(Bytes bytes)
{
    uint8_t block[BLOCK_BYTES];
    z_stream stream = {.next_in = bytes.data,
                       .avail_in = bytes.size < UINT_MAX ? (unsigned)bytes.size : UINT_MAX};
    if (!begins_stream(bytes.data, bytes.size) ||
        inflateInit2(&stream, MAX_WBITS + GZIP_ONLY) != Z_OK)
        return true;
    int status = Z_OK;
    for (int64_t room = 2 * (int64_t)BUNDLE_LIMIT_BYTES; status == Z_OK && room > 0;) {
        stream.next_out = block;
        stream.avail_out = sizeof block;
        status = inflate(&stream, Z_NO_FLUSH);
        room -= BLOCK_BYTES - stream.avail_out;
        if (status == Z_STREAM_END && begins_stream(stream.next_in, stream.avail_in))
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

bool gzip_is_sound(Packed packed)
{
    struct stat status;
    if (packed.descriptor < 0 || fstat(packed.descriptor, &status) != 0)
        return inflates(packed.bytes);
    size_t size = (size_t)status.st_size;
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, packed.descriptor, 0);
    if (data == MAP_FAILED)
        return true;
    bool is_sound = inflates((Bytes){data, size});
    munmap(data, size);
    return is_sound;
}
