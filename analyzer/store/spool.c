#include "store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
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

typedef struct {
    const char *path; /* NULL until it is made */
    off_t size;
} Copy;

static Copy *copy_of(Spool *spool, const char *file)
{
    void **slot = map_at(&spool->arena, &spool->copies, file);
    return *slot = *slot ? *slot : ARENA_NEW(&spool->arena, Copy);
}

/* An earlier run or process may have left a file of the same name. The new file then gets a suffix,
 * which still sorts it next to the other files of its pid. */
static int create_unique(Spool *spool, const char *path, Copy *copy)
{
    Arena *arena = &spool->arena;
    int stem = (int)(strlen(path) - strlen(FORMAT_SUFFIX));
    const char *name = path;
    int descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    for (int i = 1; descriptor < 0 && errno == EEXIST && i < MOST_SAME_NAMES; i++) {
        name = arena_printf(arena, "%.*s-%d" FORMAT_SUFFIX, stem, path, ++spool->last_suffix);
        descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    *copy = (Copy){descriptor < 0 ? NULL : arena_strdup(arena, name), 0};
    return descriptor;
}

/* A file server may report a failed write only when the file is closed. */
static bool append(const char *from, int to, Copy *copy)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    off_t size = copy->size;
    ssize_t sent = source < 0 || lseek(to, size, SEEK_SET) < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(to, source, &size, TRACE_LIMIT_BYTES);
    int problem = sent < 0 ? errno : 0;
    close(source);
    problem = close(to) != 0 ? errno : problem;
    copy->size = problem ? copy->size : size;
    errno = problem;
    return !problem;
}

static bool copy_file(Spool *spool, Arena *scratch, const char *from, Error *error)
{
    Copy *copy = copy_of(spool, from);
    struct stat status;
    if (stat(from, &status) != 0 || (copy->path && status.st_size == copy->size))
        return true;
    /* On a full disk, the shim takes back its last records. */
    copy->size = status.st_size < copy->size ? 0 : copy->size;
    const char *path = arena_printf(scratch, "%s%s", spool->recording, from + strlen(spool->path));
    int to = copy->path
                 ? open(copy->path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC | (copy->size ? 0 : O_TRUNC))
                 : -1;
    if (!copy->path || (to < 0 && errno == ENOENT)) {
        if (!file_make_directories(scratch, dirname(arena_strdup(scratch, path)), error))
            return false;
        to = create_unique(spool, path, copy);
    }
    return (to >= 0 && append(from, to, copy)) ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

static bool copy_all(Spool *spool, bool moves, Error *error)
{
    Arena scratch = {0};
    Strings files;
    Error none;
    bool copied = true;
    folder_list(&scratch, spool->path, &files, &none);
    for (size_t i = 0; copied && i < files.count; i++)
        if ((copied = copy_file(spool, &scratch, files.items[i], error)) && moves)
            unlink(files.items[i]);
    arena_free(&scratch);
    if (copied && moves)
        file_remove_tree(spool->path);
    return copied;
}

bool spool_copy(Spool *spool, Error *error)
{
    return copy_all(spool, false, error);
}

/* The map is made anew, since a long job may have a million files. */
void spool_remove(Spool *spool, const Strings *files)
{
    Spool old = *spool;
    spool->arena = (Arena){0};
    spool->copies = (Map){0};
    ARRAY_EACH (file, files)
        if (unlink(*file) == 0)
            *map_at(&old.arena, &old.copies, *file) = NULL;
    Strings rest;
    Error none;
    folder_list(&old.arena, spool->path, &rest, &none);
    ARRAY_EACH (file, &rest) {
        const Copy *copy = map_get(&old.copies, *file);
        if (copy && copy->path)
            *copy_of(spool, *file) = (Copy){arena_strdup(&spool->arena, copy->path), copy->size};
    }
    arena_free(&old.arena);
}

bool spool_move(Spool *spool, Error *error)
{
    return copy_all(spool, true, error);
}

bool spool_empty(const char *path, const char *recording, Error *error)
{
    Spool spool = {path, .recording = recording};
    bool moved = spool_move(&spool, error);
    arena_free(&spool.arena);
    return moved;
}
