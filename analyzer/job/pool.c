#include "job/pool.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/process/names.h"

const char *pool_text(Pool *pool, const char *text)
{
    if (!text)
        return NULL;
    void **place = map_at(pool->arena, &pool->texts, text);
    return *place = *place ? *place : arena_strdup(pool->arena, text);
}

static const LibraryFile *pool_library(Pool *pool, Arena *scratch, const Library *library)
{
    const char *build_id = library->traced->build_id;
    void **place = map_at(pool->arena, &pool->libraries,
                          arena_printf(scratch, "%s %" PRIx32 " %s", build_id,
                                       library->traced->filesystem, library->path));
    if (!*place) {
        LibraryFile *file = *place = ARENA_NEW(pool->arena, LibraryFile);
        *file = (LibraryFile){pool_text(pool, library->path), pool_text(pool, build_id),
                              pool_text(pool, library->filesystem),
                              filesystem_is_remote(library->traced->filesystem)};
    }
    return *place;
}

static bool is_same_file(const LibraryFile *file, const Library *library)
{
    return text_equal(file->path, library->path) &&
           text_equal(file->build_id, library->traced->build_id) &&
           text_equal(file->filesystem, library->filesystem);
}

/* Most ranks load what the one before them did, which spares the look-ups. */
const LibraryList *pool_list(Pool *pool, const Process *process)
{
    Arena scratch = {0};
    LibraryList list = {0};
    const LibraryList *last = pool->last_list;
    uint64_t hash = 0;
    ARRAY_EACH (library, &process->libraries) {
        if (library_is(library, LIBRARY_SHIM))
            continue;
        const LibraryFile *file = last && list.count < last->count ? last->items[list.count] : NULL;
        if (!file || !is_same_file(file, library))
            file = pool_library(pool, &scratch, library);
        *ARRAY_PUSH(&scratch, &list) = file;
        hash = (hash ^ hash >> 29 ^ (uintptr_t)file) * 0x9e3779b97f4a7c15U;
    }
    void **place =
        map_at(pool->arena, &pool->lists, arena_printf(&scratch, "%zu %" PRIx64, list.count, hash));
    if (!*place) {
        LibraryList *kept = *place = ARENA_NEW(pool->arena, LibraryList);
        RESERVE(pool->arena, kept, list.count);
        ARRAY_EACH (file, &list)
            *ARRAY_PUSH(pool->arena, kept) = *file;
    }
    arena_free(&scratch);
    return pool->last_list = *place;
}
