#include "elf/loader.h"

#include <elf.h>
#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "elf/hwcaps.h"
#include "elf/machine.h"

enum {
    LARGEST_LOADER_BYTES = 16 << 20,
    LARGEST_CACHE_BYTES = 16 << 20,
    MOST_DEFAULT_DIRECTORIES = 64
};

static const char *find_bytes(Bytes file, const char *from, const char *text, size_t length)
{
    const char *end = (const char *)file.data + file.size;
    return from && from < end ? memmem(from, (size_t)(end - from), text, length) : NULL;
}

static bool mentions(Bytes file, const char *text)
{
    return find_bytes(file, (const char *)file.data, text, strlen(text));
}

static bool is_path_character(char character)
{
    return character > ' ' && character <= '~';
}

/* The next absolute path that ends in `ending`, looking from `*from`, which it moves on. */
static const char *next_path(Bytes file, const char **from, const char *ending)
{
    for (const char *end; (end = find_bytes(file, *from, ending, strlen(ending) + 1));) {
        *from = end + strlen(ending) + 1;
        const char *start = end;
        while (start > (const char *)file.data && is_path_character(start[-1]))
            start--;
        if (*start == '/' && end - start < PATH_MAX)
            return start;
    }
    return NULL;
}

static const char *find_path(Bytes file, const char *ending, const char *usual)
{
    const char *from = (const char *)file.data;
    const char *path = next_path(file, &from, ending);
    return path ? path : usual;
}

/* The directories lie end to end in the loader's constants: "/lib64/\0/usr/lib64/\0". */
static Strings find_default_directories(Arena *arena, Bytes file)
{
    Strings directories = {0};
    const char *from = (const char *)file.data;
    const char *path = next_path(file, &from, "/");
    while (path && !strstr(path, "/lib"))
        path = next_path(file, &from, "/");
    const char *end = (const char *)file.data + file.size;
    for (; path && path < end && *path == '/' && text_ends_with(path, "/") &&
           strstr(path, "/lib") && directories.count < MOST_DEFAULT_DIRECTORIES;
         path += strlen(path) + 1)
        *ARRAY_PUSH(arena, &directories) = arena_strndup(arena, path, strlen(path) - 1);
    return directories;
}

static Strings usual_directories(Arena *arena, const Machine *machine, int bits)
{
    Strings directories = {0};
    if (machine) {
        *ARRAY_PUSH(arena, &directories) = arena_printf(arena, "/lib/%s", machine->triplet);
        *ARRAY_PUSH(arena, &directories) = arena_printf(arena, "/usr/lib/%s", machine->triplet);
    }
    *ARRAY_PUSH(arena, &directories) = bits == 64 ? "/lib64" : "/lib";
    *ARRAY_PUSH(arena, &directories) = bits == 64 ? "/usr/lib64" : "/usr/lib";
    return directories;
}

/* "lib64" of /usr/lib64, and "lib/x86_64-linux-gnu" of Debian's /lib/x86_64-linux-gnu. */
static const char *lib_of(const char *directory)
{
    const char *last = directory;
    for (const char *at = directory; (at = strstr(at, "/lib")); at++)
        last = at + 1;
    return last;
}

/* Every subset of the names, in ld.so's order. */
static void add_legacy_subdirectories(Arena *arena, Loader *loader, const Strings *names)
{
    for (size_t subset = ((size_t)1 << names->count) - 1; subset > 0; subset--) {
        const char *path = "";
        for (size_t i = 0; i < names->count; i++)
            if (subset >> (names->count - 1 - i) & 1)
                path = arena_printf(arena, "%s%s/", path, names->items[i]);
        *ARRAY_PUSH(arena, &loader->subdirectories) = path;
    }
}

/* Vendors backport features, so the loader's version does not tell which subdirectories it
 * searches. The strings in its file do. */
static void choose_subdirectories(Arena *arena, Loader *loader, Bytes file, int machine)
{
    bool has_levels = mentions(file, "glibc-hwcaps");
    bool has_legacy = loader->is_glibc && (!has_levels || mentions(file, "Legacy HWCAP"));
    Hwcaps hwcaps = hwcaps_detect(arena, machine, has_levels || mentions(file, "haswell"));
    loader->platform = hwcaps.platform;
    if (has_levels) {
        loader->cache_filter.hwcaps = hwcaps.levels;
        ARRAY_EACH (level, &hwcaps.levels)
            *ARRAY_PUSH(arena, &loader->subdirectories) =
                arena_printf(arena, "glibc-hwcaps/%s/", *level);
    }
    if (has_legacy) {
        loader->cache_filter.legacy_hwcaps = hwcaps.legacy_bits;
        add_legacy_subdirectories(arena, loader, &hwcaps.legacy);
    }
    *ARRAY_PUSH(arena, &loader->subdirectories) = "";
}

static void read_cache(Arena *arena, Loader *loader)
{
    Bytes bytes;
    Error error;
    if (access(loader->cache_path, F_OK) == 0 &&
        !(file_read(arena, loader->cache_path, LARGEST_CACHE_BYTES, &bytes, &error) &&
          ldcache_parse(arena, bytes, &loader->cache, &error)))
        loader->cache_problem = arena_strdup(arena, error.message);
}

Loader loader_describe(Arena *arena, const ElfFacts *file)
{
    const Machine *machine = machine_find(file->machine, file->bits);
    Loader loader = {.path = file->interpreter};
    if (!loader.path && machine)
        loader.path = machine->loader;
    Bytes bytes = {0};
    Error ignored;
    if (loader.path && file_read(arena, loader.path, LARGEST_LOADER_BYTES, &bytes, &ignored))
        loader.is_glibc = mentions(bytes, "GLIBC_PRIVATE");
    if (!loader.is_glibc)
        bytes = (Bytes){0};
    loader.default_directories = find_default_directories(arena, bytes);
    if (!loader.default_directories.count)
        loader.default_directories = usual_directories(arena, machine, file->bits);
    loader.lib = lib_of(loader.default_directories.items[0]);
    loader.preload_path = find_path(bytes, "/ld.so.preload", "/etc/ld.so.preload");
    loader.cache_path = find_path(bytes, "/ld.so.cache", "/etc/ld.so.cache");
    loader.cache_filter.flags = machine ? machine->cache_flags : 0;
    choose_subdirectories(arena, &loader, bytes, file->machine);
    read_cache(arena, &loader);
    return loader;
}
