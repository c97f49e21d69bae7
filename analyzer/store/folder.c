#include "store/folder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"
#include "format.h"

typedef struct {
    Arena *arena;
    Strings *files;
    size_t entries_seen;
    Error *error;
} Walk;

bool folder_is_resource_fork(const char *path)
{
    return text_starts_with(text_basename(path), "._");
}

bool folder_is_recording(const char *path)
{
    return text_ends_with(path, FORMAT_SUFFIX) && !folder_is_resource_fork(path);
}

size_t folder_pid_prefix_length(const char *path)
{
    const char *name = text_basename(path), *suffix = strrchr(name, '.');
    const char *dot = suffix ? memrchr(name, '.', (size_t)(suffix - name)) : NULL;
    return dot ? (size_t)(dot + 1 - path) : 0;
}

pid_t folder_writer_pid(const char *path)
{
    size_t length = folder_pid_prefix_length(path);
    const char *dot = length && isdigit(path[length]) ? memrchr(path, '.', length - 1) : NULL;
    return dot ? (pid_t)strtol(dot + 1, NULL, 10) : 0;
}

/* Links to directories are not followed, so there are no cycles. */
static bool is_directory(const struct dirent *entry, const char *path)
{
    struct stat status;
    return entry->d_type == DT_DIR ||
           (entry->d_type == DT_UNKNOWN && lstat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* NOLINTNEXTLINE(misc-no-recursion): at most FOLDER_MOST_LEVELS deep */
static bool walk_directory(Walk *walk, const char *path, int level)
{
    DIR *directory = opendir(path);
    if (!directory)
        return level > 0 || FAIL(walk->error, "cannot read %s: %s", path, strerror(errno));
    bool going = true;
    for (const struct dirent *entry; going && (entry = readdir(directory));) {
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
            continue;
        const char *child = arena_printf(walk->arena, "%s%s%s", path,
                                         text_ends_with(path, "/") ? "" : "/", entry->d_name);
        if (++walk->entries_seen > FOLDER_MOST_FILES)
            going = FAIL(walk->error,
                         "there are over %s files in and around %s: name a smaller directory",
                         text_count(walk->arena, FOLDER_MOST_FILES), path);
        else if (is_directory(entry, child))
            going = level == FOLDER_MOST_LEVELS || walk_directory(walk, child, level + 1);
        else if (folder_is_recording(entry->d_name))
            *ARRAY_PUSH(walk->arena, walk->files) = child;
    }
    closedir(directory);
    return going;
}

int folder_order(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool folder_list(Arena *arena, const char *path, Strings *files, Error *error)
{
    struct stat status;
    *files = (Strings){0};
    if (stat(path, &status) != 0)
        return FAIL(error, "no recording at '%s': %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode)) {
        *ARRAY_PUSH(arena, files) = path;
        return true;
    }
    Walk walk = {arena, files, 0, error};
    if (!walk_directory(&walk, path, 0))
        return false;
    ARRAY_SORT(files, folder_order);
    if (!walk.entries_seen)
        return FAIL(error,
                    "no recording in %s: the directory is empty. A program that is fully "
                    "static or setuid ignores LD_PRELOAD; 'firstcall run' can still time it",
                    path);
    return files->count ||
           FAIL(error, "%s is not a firstcall recording: it holds no *" FORMAT_SUFFIX " file",
                path);
}
