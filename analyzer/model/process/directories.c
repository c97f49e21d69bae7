#include "base/map.h"
#include "base/text.h"
#include "model/process/build.h"

static bool is_hwcaps_name(const char *name)
{
    static const char *const names[] = {"tls",     "x86_64",  "haswell", "xeon_phi", "avx512_1",
                                        "aarch64", "atomics", "altivec", "dfp"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return true;
    return text_starts_with(name, "power") && name[strlen("power")] >= '1' &&
           name[strlen("power")] <= '9';
}

static char *without_last_slash(Arena *arena, const char *path)
{
    size_t length = strlen(path);
    return *path ? arena_strndup(arena, path, length - (length > 1 && path[length - 1] == '/'))
                 : arena_strdup(arena, ".");
}

/* ld.so tries a directory's hwcaps subdirectories before the directory itself. A search directory
 * that itself has such a name, like /opt/lib/x86_64, is recognised because its own subdirectories
 * were tried just before it. */
static const char *directory_in_search_path(Arena *arena, const char *path, const char *previous)
{
    char *base = without_last_slash(arena, path), *modern = strstr(base, "/glibc-hwcaps/");
    if (modern) {
        modern[modern == base] = '\0';
        return base;
    }
    for (char *slash; !text_equal(base, previous) && (slash = strrchr(base, '/')) &&
                      slash != base && is_hwcaps_name(slash + 1);)
        *slash = '\0';
    return base;
}

static int by_cost(const void *left, const void *right)
{
    const Directory *a = left, *b = right;
    return a->failed_ns != b->failed_ns ? ORDER(b->failed_ns, a->failed_ns)
                                        : strcmp(a->path, b->path);
}

void build_directories(Arena *arena, Process *process)
{
    const Trace *trace = process->trace;
    process->failed_probes = trace->mode == MODE_AUDIT ? 0 : UNKNOWN;
    Arena scratch = {0};
    Map by_rule[UINT8_MAX + 1] = {0};
    ARRAY(Directory *) merged = {0};
    Directory **of_traced = arena_alloc(&scratch, trace->directories.count, sizeof(Directory *));
    const char *path = NULL;
    process->traced_directories = arena_alloc(arena, trace->directories.count, sizeof(char *));
    ARRAY_EACH (traced, &trace->directories) {
        path = directory_in_search_path(&scratch, (*traced)->path, path);
        void **place = map_at(&scratch, &by_rule[(uint8_t)(*traced)->rule], path);
        if (!*place) {
            Directory *fresh = *ARRAY_PUSH(&scratch, &merged) = *place =
                ARENA_NEW(&scratch, Directory);
            *fresh = (Directory){arena_strdup(arena, path), (*traced)->rule, 0, 0};
        }
        of_traced[(*traced)->index] = *place;
        process->traced_directories[(*traced)->index] = of_traced[(*traced)->index]->path;
    }
    ARRAY_EACH (span, &trace->spans) {
        ARRAY_EACH (probe, &(*span)->probes) {
            figure_add(&process->failed_probes, 1);
            if (probe->directory) {
                of_traced[probe->directory->index]->failed_probes++;
                figure_add(&of_traced[probe->directory->index]->failed_ns, probe->ns);
            }
        }
    }
    ARRAY_EACH (directory, &merged)
        if ((*directory)->failed_probes)
            *ARRAY_PUSH(arena, &process->directories) = **directory;
    ARRAY_SORT(&process->directories, by_cost);
    arena_free(&scratch);
}
