#include "launch/shim.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define BY_PLATFORM(platform) "libfirstcall/" platform "/libfirstcall.so"

enum {
    AUDITOR_NAME_BYTES = 255, /* ld.so skips a longer one without a word */
    MOST_LINKS = 1000
};

const char *shim_find(Arena *arena, Error *error)
{
    static const char *const places[] = {"../lib", "../lib64", "../lib/firstcall"};
    char found[PATH_MAX], own[PATH_MAX] = "";
    const char *chosen = getenv("FIRSTCALL_SHIM");
    if (chosen && *chosen) {
        if (realpath(chosen, found))
            return arena_strdup(arena, found);
        error_set(error, "FIRSTCALL_SHIM names %s: %s", chosen, strerror(errno));
        return NULL;
    }
    const char *directory =
        readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? dirname(own) : ".";
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (realpath(arena_printf(arena, "%s/%s/libfirstcall.so", directory, places[i]), found))
            return arena_strdup(arena, found);
    error_set(error, "cannot find libfirstcall.so in %s/../lib; set FIRSTCALL_SHIM to it",
              directory);
    return NULL;
}

/* ld.so splits its lists at spaces and colons, and expands $LIB and its like. */
bool shim_path_suits_loader(const char *path)
{
    return *path == '/' && !strpbrk(path, " :$") && strlen(path) < AUDITOR_NAME_BYTES;
}

/* The directory must be the user's alone: anyone who can write there could put code into the user's
 * programs. */
static bool make_private_directory(Arena *arena, const char *path)
{
    struct stat status;
    Error ignored;
    return file_make_directories(arena, path, &ignored) && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* A link is never changed, so launchers can race and each installation keeps its own. */
static const char *link_in(Arena *arena, const char *directory, const char *shim)
{
    for (int number = 0; number < MOST_LINKS; number++) {
        const char *link = arena_printf(arena, "%s/libfirstcall.so.%d", directory, number);
        char target[PATH_MAX] = "";
        if (!shim_path_suits_loader(link) || !make_private_directory(arena, directory) ||
            (symlink(shim, link) != 0 && errno != EEXIST))
            return NULL;
        if (readlink(link, target, sizeof target - 1) > 0 && text_equal(target, shim))
            return link;
    }
    return NULL;
}

/* shim.mk describes this name. ld.so takes the token's value from the kernel, or refines it. */
static const char *name_by_platform(Arena *arena, const char *path)
{
    const char *platform = (const char *)getauxval(AT_PLATFORM);
    const char *directory = dirname(arena_strdup(arena, path));
    const char *name = arena_printf(arena, "%s/" BY_PLATFORM("$PLATFORM"), directory);
    char found[PATH_MAX];
    bool usable =
        platform && strlen(name) < AUDITOR_NAME_BYTES &&
        realpath(arena_printf(arena, "%s/" BY_PLATFORM("%s"), directory, platform), found);
    return usable && text_equal(found, path) ? name : path;
}

const char *shim_name_for_loader(Arena *arena, const char *path, Error *error)
{
    if (shim_path_suits_loader(path))
        return name_by_platform(arena, path);
    /* Home comes first, since a job's other nodes see it too. */
    const char *home = getenv("HOME"), *temporary = getenv("TMPDIR");
    const char *const places[] = {
        home && *home ? arena_printf(arena, "%s/.cache/firstcall", home) : "",
        arena_printf(arena, "%s/firstcall-%u", temporary && *temporary ? temporary : "/tmp",
                     geteuid())};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *link = link_in(arena, places[i], path);
        if (link)
            return link;
    }
    error_set(error,
              "ld.so cannot preload %s, whose path is too long or has a space, a colon or a dollar "
              "sign, and no link to it can be made in ~/.cache/firstcall; install firstcall "
              "elsewhere",
              path);
    return NULL;
}
