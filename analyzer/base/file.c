#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/text.h"

static bool read_open_file(Arena *arena, int descriptor, const char *path, size_t limit,
                           Bytes *bytes, Error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, "%s is not a regular file", path);
    size_t size = (size_t)status.st_size;
    if (size > limit)
        return FAIL(error, "%s is %s, over the limit of %s", path,
                    text_bytes(arena, status.st_size), text_bytes(arena, (int64_t)limit));
    uint8_t *data = arena_alloc(arena, size + 1, 1);
    *bytes = (Bytes){data, 0};
    while (bytes->size < size) {
        ssize_t got = read(descriptor, data + bytes->size, size - bytes->size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return FAIL(error, "cannot read %s: %s", path, strerror(errno));
        bytes->size += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool file_read(Arena *arena, const char *path, size_t limit, Bytes *bytes, Error *error)
{
    /* O_NONBLOCK, or opening a FIFO would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL(error, "cannot open %s: %s", path, strerror(errno));
    bool done = read_open_file(arena, descriptor, path, limit, bytes, error);
    close(descriptor);
    return done;
}

bool file_make_directories(Arena *arena, const char *path, Error *error)
{
    struct stat status;
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] != '/' && path[length] != '\0')
            continue;
        const char *step = arena_strndup(arena, path, length);
        if (stat(step, &status) != 0 && mkdir(step, 0700) != 0 && errno != EEXIST)
            return FAIL(error, "cannot create %s: %s", step, strerror(errno));
    }
    return (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) ||
           FAIL(error, "'%s' is not a directory", path);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    enum {
        OPEN_DIRECTORIES = 16
    };
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

bool file_check_writable(Arena *arena, const char *path, Error *error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!*path || (exists && S_ISDIR(status.st_mode)))
        return FAIL(error, "cannot write '%s': give the name of a file", path);
    return access(exists ? path : dirname(arena_strdup(arena, path)), W_OK) == 0 ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool file_begin(Arena *arena, const char *path, NewFile *file, Error *error)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0;
    *file = (NewFile){.path = path};
    if (!exists || S_ISREG(status.st_mode))
        file->temporary_path = arena_printf(arena, "%s.%d.part", path, getpid());
    file->stream = file->temporary_path ? fopen(file->temporary_path, "wxe") : fopen(path, "we");
    if (!file->stream)
        return FAIL(error, "cannot write %s: %s", path, strerror(errno));
    if (exists && file->temporary_path)
        fchmod(fileno(file->stream), status.st_mode & 0777);
    return true;
}

bool file_commit(NewFile *file, Error *error)
{
    bool written = !ferror(file->stream);
    written &= fclose(file->stream) == 0;
    file->stream = NULL;
    if (written && (!file->temporary_path || rename(file->temporary_path, file->path) == 0))
        return true;
    error_set(error, "cannot write %s: %s", file->path, strerror(errno));
    file_abandon(file);
    return false;
}

void file_abandon(NewFile *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary_path)
        unlink(file->temporary_path);
}

bool file_disk_is_full(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks &&
           !(geteuid() ? disk.f_bavail : disk.f_bfree);
}
