#include "base/path.h"

#include <string.h>

bool path_is_within(const char *path, const char *directory)
{
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && (!path[length] || path[length] == '/');
}

const char *path_tidy(Arena *arena, const char *path)
{
    char *tidy = arena_alloc(arena, strlen(path) + 2, 1), *end = tidy;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            end = end > tidy ? memrchr(tidy, '/', (size_t)(end - tidy)) : tidy;
        } else if (length > 1 || *path != '.') {
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    *end = '\0';
    return *tidy ? tidy : "/";
}

const char *path_parent(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash > path ? arena_strndup(arena, path, (size_t)(slash - path)) : "/";
}

const char *path_join(Arena *arena, const char *directory, const char *name)
{
    return arena_printf(arena, "%s/%s", strcmp(directory, "/") == 0 ? "" : directory, name);
}
