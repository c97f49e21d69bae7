/* Checks from a recording that a cure took effect, and that it did no more than that. */
#include <limits.h>

#include "base/map.h"
#include "base/text.h"
#include "try/cure.h"

static const char *real_path(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_strdup(arena, resolved) : path;
}

/* Every library of every process, under its name and under its real path. */
static Map files_of(Arena *arena, const Run *run)
{
    Map files = {0};
    ARRAY_EACH (process, &run->processes) {
        ARRAY_EACH (library, &(*process)->libraries) {
            if (strchr(library->path, '/') && map_get(&files, library->path))
                continue;
            *map_at(arena, &files, library->name) = library;
            *map_at(arena, &files, library->path) = library;
            *map_at(arena, &files, real_path(arena, library->path)) = library;
        }
    }
    return files;
}

static const char *check_same_files(Arena *arena, const Cure *cure, const Run *as_is,
                                    const Run *cured, bool whole)
{
    Map before = files_of(arena, as_is), after = files_of(arena, cured);
    ARRAY_EACH (process, &cured->processes)
        ARRAY_EACH (library, &(*process)->libraries)
            if (!map_get(&before, library->path) && map_get(&before, library->name) &&
                !text_starts_with(library->path, cure->directory) &&
                !map_get(&before, real_path(arena, library->path)))
                return arena_printf(arena, "%s then resolves to another file, %s", library->name,
                                    library->path);
    ARRAY_EACH (process, &as_is->processes)
        ARRAY_EACH (library, &(*process)->libraries)
            if ((whole || (*process == as_is->subject && library->startup_ns)) &&
                library->found_by != RULE_PATH && !library_is(library, LIBRARY_PROGRAM) &&
                !map_get(&after, library->name))
                return arena_printf(arena, "%s is then not loaded", library->name);
    return NULL;
}

static const char *check_variables(Arena *arena, const Cure *cure, const Run *as_is,
                                   const Run *cured, bool whole)
{
    bool changes_search = false;
    ARRAY_EACH (setting, &cure->remedy.settings) {
        const char *seen = process_variable(cured->subject, setting->name);
        if (seen && !text_equal(seen, setting->value) &&
            text_equal(seen, process_variable(as_is->subject, setting->name)))
            return arena_printf(arena, "the command sets %s itself, so change it there",
                                setting->name);
        changes_search |= text_equal(setting->name, "LD_LIBRARY_PATH");
    }
    return changes_search ? check_same_files(arena, cure, as_is, cured, whole) : NULL;
}

static const char *check_stand_ins(Arena *arena, const Cure *cure, const Process *cured)
{
    ARRAY_EACH (library, &cured->libraries)
        ARRAY_EACH (path, &cure->remedy.unused)
            if (text_equal(library->path, *path))
                return arena_printf(arena, "the real %s was loaded all the same", library->name);
    return NULL;
}

static bool loads_from(const Process *process, const char *directory)
{
    ARRAY_EACH (library, &process->libraries)
        if (text_starts_with(library->path, directory))
            return true;
    return false;
}

const char *cure_check(Arena *arena, const Cure *cure, const Run *as_is, const Run *cured,
                       bool whole)
{
    switch (cure->kind) {
    case CURE_VARIABLES:
        return check_variables(arena, cure, as_is, cured, whole);
    case CURE_STAGE:
        return loads_from(cured->subject, cure->directory)
                   ? check_same_files(arena, cure, as_is, cured, whole)
                   : "the copies were not loaded";
    case CURE_STAND_IN:
        return check_stand_ins(arena, cure, cured->subject);
    default:
        return NULL;
    }
}
