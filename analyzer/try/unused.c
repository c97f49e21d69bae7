#include "try/unused.h"

#include "base/map.h"
#include "base/text.h"

enum {
    LEFT_ALONE_PERCENT = 10 /* of the cost, at most */
};

typedef struct {
    const char *path;
    int64_t ns; /* with the unused libraries that it needs, which others may need too */
} Candidate;

const Library *library_at(const Process *process, const char *path)
{
    ARRAY_EACH (library, &process->libraries)
        if (text_equal(library->path, path))
            return library;
    return NULL;
}

const char *unused_needed_name(const Process *process, const char *path)
{
    const Library *unused = library_at(process, path);
    if (unused && *unused->traced->soname)
        return unused->traced->soname;
    ARRAY_EACH (library, &process->libraries)
        ARRAY_EACH (name, &library->traced->needed)
            if (text_equal(text_basename(*name), text_basename(path)))
                return *name;
    return text_basename(path);
}

/* These cost next to nothing, and whatever stays loaded is likely to need them. */
static bool is_c_runtime(const char *path)
{
    static const char *const names[] = {"libm.so",  "libpthread.so", "libdl.so",
                                        "librt.so", "libutil.so",    "libgcc_s.so"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(text_basename(path), names[i]))
            return true;
    return false;
}

static bool is_listed(const Strings *paths, const char *path)
{
    ARRAY_EACH (each, paths)
        if (text_equal(*each, path))
            return true;
    return false;
}

/* The libraries at `paths` and those that they brought in, by name. Adds their cost to
 * `total_ns`. */
static Map libraries_brought_in(Arena *arena, const Process *process, const Strings *paths,
                                int64_t *total_ns)
{
    Map brought_in = {0};
    ARRAY_EACH (library, &process->libraries) {
        const Library *requester = library->requester;
        if (!is_listed(paths, library->path) &&
            !(requester && map_get(&brought_in, requester->name)))
            continue;
        *map_at(arena, &brought_in, library->name) = library;
        *map_at(arena, &brought_in, library->traced->soname) = library;
        *total_ns += library->startup_ns;
    }
    return brought_in;
}

static int64_t cost_with_needs(const Map *brought_in, const char *path)
{
    Arena scratch = {0};
    Map seen = {0};
    Strings names = {0};
    int64_t ns = 0;
    *ARRAY_PUSH(&scratch, &names) = path;
    for (size_t i = 0; i < names.count; i++) {
        Library *library = map_get(brought_in, text_basename(names.items[i]));
        if (!library || map_get(&seen, library->path))
            continue;
        *map_at(&scratch, &seen, library->path) = library;
        ns += library->startup_ns;
        ARRAY_EACH (name, &library->traced->needed)
            *ARRAY_PUSH(&scratch, &names) = *name;
    }
    arena_free(&scratch);
    return ns;
}

static int by_cost(const void *left, const void *right)
{
    return ORDER(((const Candidate *)left)->ns, ((const Candidate *)right)->ns);
}

/* The cheapest libraries are left alone. A library's cost includes all that it needs, so one that
 * is left alone never depends on a stand-in. */
Strings unused_worth_replacing(Arena *arena, const Process *process, const Strings *paths)
{
    int64_t total_ns = 0, left_ns = 0;
    Map brought_in = libraries_brought_in(arena, process, paths, &total_ns);
    ARRAY(Candidate) candidates = {0};
    ARRAY_EACH (path, paths)
        if (!is_c_runtime(*path))
            *ARRAY_PUSH(arena, &candidates) =
                (Candidate){*path, cost_with_needs(&brought_in, *path)};
    ARRAY_SORT(&candidates, by_cost);
    Strings kept = {0};
    ARRAY_EACH (candidate, &candidates)
        if ((left_ns += candidate->ns) >= figure_share(total_ns, LEFT_ALONE_PERCENT, 100))
            *ARRAY_PUSH(arena, &kept) = candidate->path;
    return kept.count ? kept : *paths;
}

const char *unused_elsewhere(Arena *arena, const Run *run, const Strings *paths)
{
    ARRAY_EACH (process, &run->processes) {
        if (text_equal((*process)->exe, run->subject->exe))
            continue;
        ARRAY_EACH (library, &(*process)->libraries)
            ARRAY_EACH (path, paths)
                if (text_equal(library->name, text_basename(*path)))
                    return arena_printf(arena,
                                        "the command also runs %s, which may need the real %s",
                                        text_basename((*process)->exe), library->name);
    }
    return NULL;
}
