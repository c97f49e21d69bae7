#include "image/used.h"

#include <limits.h>

#include "base/path.h"
#include "base/text.h"

typedef struct {
    Arena *arena, *scratch;
    Used *used;
    Map real_paths, listed;
} Reader;

/* NULL if it does not exist. Ranks repeat each other's paths, so each is asked for once. */
static const char *real_path(Reader *reader, const char *path)
{
    if (*path != '/')
        return NULL;
    void **known = map_at(reader->arena, &reader->real_paths, path);
    char real[PATH_MAX];
    if (!*known)
        *known = arena_strdup(reader->arena, realpath(path, real) ? real : "");
    return *(const char *)*known ? *known : NULL;
}

static const char *list(Reader *reader, Strings *paths, const char *path)
{
    const char *real = path ? real_path(reader, path) : NULL;
    if (!real)
        return NULL;
    void **listed = map_at(reader->arena, &reader->listed,
                           arena_printf(reader->scratch, "%p%s", (void *)paths, real));
    if (!*listed)
        *ARRAY_PUSH(reader->arena, paths) = real;
    *listed = reader;
    return real;
}

static void note_loaded(Reader *reader, const char *path)
{
    if (path)
        *map_at(reader->arena, &reader->used->loaded, path) = reader->used;
}

static void read_modules(Reader *reader, const Trace *trace)
{
    Arena *scratch = reader->scratch;
    Map directories = {0};
    ARRAY_EACH (package, &trace->packages) {
        const char *real = list(reader, &reader->used->package_directories, package->directory);
        *map_at(scratch, &directories, package->name) = (void *)real;
        if (real)
            list(reader, &reader->used->packages, path_join(scratch, real, package->name));
    }
    ARRAY_EACH (span, &trace->spans) {
        if ((*span)->kind != SPAN_IMPORT)
            continue;
        char *name = arena_strdup(scratch, (*span)->text);
        const char *directory =
            map_get(&directories, arena_strndup(scratch, name, strcspn(name, ".")));
        for (char *dot = name; (dot = strchr(dot, '.'));)
            *dot = '/';
        note_loaded(reader, directory ? path_join(scratch, directory, name) : NULL);
    }
}

static void read_own(Reader *reader, const Trace *trace)
{
    Arena *scratch = reader->scratch;
    const char *directory = pairs_get(&trace->facts, "directory");
    list(reader, &reader->used->own_directories, directory);
    ARRAY_EACH (word, &trace->arguments) {
        if (!directory || !text_ends_with(*word, ".py"))
            continue;
        const char *script =
            real_path(reader, **word == '/' ? *word : path_join(scratch, directory, *word));
        if (script && !strstr(script, "/site-packages/") && !strstr(script, "/lib/python"))
            list(reader, &reader->used->own_directories, path_parent(scratch, script));
    }
}

static void read_trace(Reader *reader, const Trace *trace)
{
    Used *used = reader->used;
    int64_t last_ns = trace->outcome ? trace->outcome->end_ns : trace->last_ns;
    used->start_ns = smaller(used->start_ns, trace->real_time_ns);
    used->end_ns = larger(used->end_ns, trace->real_time_ns + (last_ns - trace->start_ns));
    if (trace->mode == MODE_LAUNCHER)
        return;
    ARRAY_EACH (library, &trace->libraries)
        if (!((*library)->flags & LIBRARY_SHIM))
            note_loaded(reader, list(reader, &used->libraries, (*library)->path));
    ARRAY_EACH (directory, &trace->directories)
        list(reader, &used->search_directories, (*directory)->path);
    int64_t failed_probes = 0;
    ARRAY_EACH (span, &trace->spans)
        failed_probes += (int64_t)(*span)->probes.count;
    used->failed_probes = larger(used->failed_probes, failed_probes);
    const char *library_path = pairs_get(&trace->variables, "LD_LIBRARY_PATH");
    for (char *rest = library_path ? arena_strdup(reader->scratch, library_path) : NULL; rest;)
        list(reader, &used->search_directories,
             list(reader, &used->library_path, strsep(&rest, ":;")));
    read_modules(reader, trace);
    read_own(reader, trace);
}

bool used_read(Arena *arena, const Source *source, Used *used, Error *error)
{
    if (source->redacted)
        return FAIL(error, "%s is redacted, so its paths are not this machine's", source->path);
    *used = (Used){.start_ns = INT64_MAX};
    Arena scratch = {0};
    Reader reader = {arena, &scratch, .used = used};
    Error damage = {""};
    for (size_t i = 0; i < source->files.count; i++) {
        const Trace *trace = source_decode(&scratch, source, i, &damage);
        if (trace)
            read_trace(&reader, trace);
        arena_free(&scratch);
    }
    return used->end_ns || FAIL(error, "%s", damage.message);
}
