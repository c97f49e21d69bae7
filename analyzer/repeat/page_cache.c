#include "repeat/page_cache.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"

enum {
    CHUNK_BYTES = 1024 * 1024
};

Strings page_cache_own_files(Arena *arena, const Process *process)
{
    Strings paths = {0};
    *ARRAY_PUSH(arena, &paths) = arena_strdup(arena, process->exe);
    ARRAY_EACH (library, &process->libraries)
        if (!library_is(library, LIBRARY_PROGRAM | LIBRARY_LOADER | LIBRARY_SHIM) &&
            library != process->driver && !text_starts_with(library->name, "libc.so") &&
            !text_starts_with(library->name, "libnvidia-"))
            *ARRAY_PUSH(arena, &paths) = arena_strdup(arena, library->path);
    return paths;
}

void page_cache_evict(const Strings *paths)
{
    ARRAY_EACH (path, paths) {
        int file = open(*path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file < 0)
            continue;
        fdatasync(file); /* the pages of a file that was just built are dirty, and would stay */
        posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
        close(file);
    }
}

void page_cache_fill(const Strings *paths)
{
    Arena scratch = {0};
    char *chunk = paths->count ? arena_alloc(&scratch, CHUNK_BYTES, 1) : NULL;
    ARRAY_EACH (path, paths) {
        int file = open(*path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file < 0)
            continue;
        while (read(file, chunk, CHUNK_BYTES) > 0)
            continue;
        close(file);
    }
    arena_free(&scratch);
}
