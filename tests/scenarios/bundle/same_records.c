/* Passes recordings through the rewriter that --redact uses, with no text changed, and fails unless
 * every byte is kept. A field that is written and that records.def lacks would be lost. Prints the
 * name of each record that it met.
 *
 *   same-records FILE... */
#include "recording/decoder.h"
#include "recording/records.h"

static const char *const names[256] = {
#define RECORD(name, type, layout) [type] = #name,
#include "records.def"
#undef RECORD
};

static const char *unchanged(void *context, const TextPlace *place, const char *text)
{
    (void)context, (void)place;
    return text;
}

static Cursor records_of(Bytes file)
{
    return (Cursor){file.data + FORMAT_MAGIC_BYTES, file.data + file.size};
}

static bool is_kept(Arena *arena, const char *path, Error *error)
{
    Bytes file;
    if (!file_read(arena, path, TRACE_LIMIT_BYTES, &file, error))
        return false;
    Cursor before = records_of(file), payload, copy;
    Cursor after = records_of(records_rewrite(arena, file, unchanged, NULL));
    for (uint8_t type, copied;
         cursor_has_more(&before) && !decode_frame(&before, &type, &payload);) {
        size_t size = (size_t)(payload.end - payload.at);
        if (decode_frame(&after, &copied, &copy) || copied != type ||
            (size_t)(copy.end - copy.at) != size || memcmp(copy.at, payload.at, size) != 0)
            return FAIL(error, "%s: a record of type %d is changed or lost", path, type);
        puts(names[type]);
    }
    return true;
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        Arena arena = {0};
        Error error;
        bool kept = is_kept(&arena, words[i], &error);
        arena_free(&arena);
        if (!kept) {
            notice("%s", error.message);
            return 1;
        }
    }
    return 0;
}
