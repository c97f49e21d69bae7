#include "store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "recording/trace.h"
#include "store/folder.h"

enum {
    MOST_SAME_NAMES = 100
};

const char *spool_make(Arena *arena, const char *parent, Error *error)
{
    char resolved[PATH_MAX];
    if (!file_make_directories(arena, parent, error))
        return NULL;
    if (file_disk_is_full(parent)) {
        error_set(error, "cannot write to %s: %s", parent, strerror(ENOSPC));
        return NULL;
    }
    const char *spool = realpath(parent, resolved)
                            ? mkdtemp(arena_printf(arena, "%s/firstcall-spool-XXXXXX", resolved))
                            : NULL;
    if (!spool)
        error_set(error, "cannot write to %s: %s", parent, strerror(errno));
    return spool;
}

/* An earlier run may have left a file of the same name. The new file then gets a suffix, which
 * still sorts it next to the other files of its pid. */
static FILE *create_unique(Arena *arena, const char *path)
{
    int stem = (int)(strlen(path) - strlen(FORMAT_SUFFIX));
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    for (int i = 1; descriptor < 0 && errno == EEXIST && i < MOST_SAME_NAMES; i++)
        descriptor = open(arena_printf(arena, "%.*s-%d" FORMAT_SUFFIX, stem, path, i),
                          O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w");
}

static bool move_file(Arena *scratch, const char *from, const char *to, Error *error)
{
    Bytes bytes;
    if (!file_read(scratch, from, TRACE_LIMIT_BYTES, &bytes, error) ||
        !file_make_directories(scratch, dirname(arena_strdup(scratch, to)), error))
        return false;
    FILE *file = create_unique(scratch, to);
    bool written = file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    if (!file || fclose(file) != 0 || !written)
        return FAIL(error, "cannot write %s: %s", to, strerror(errno));
    unlink(from);
    rmdir(dirname(arena_strdup(scratch, from)));
    return true;
}

bool spool_empty(Arena *arena, const char *spool, const char *directory, Error *error)
{
    Strings files;
    Error none;
    folder_list(arena, spool, &files, &none);
    ARRAY_EACH (file, &files) {
        Arena scratch = {0};
        bool moved =
            move_file(&scratch, *file,
                      arena_printf(&scratch, "%s%s", directory, *file + strlen(spool)), error);
        arena_free(&scratch);
        if (!moved)
            return false;
    }
    rmdir(spool);
    return true;
}
