/* Counts the paths and the bytes that the subject's node asked each file server for. */
#include "base/path.h"
#include "base/text.h"
#include "model/wait/storage.h"

enum {
    MOST_SAMPLES_APART = 6
};

typedef struct {
    FileSystem *system;
    const char *path;
} FailedLookup;

typedef struct {
    Arena *arena;
    FileSystems *all;
    ARRAY(FailedLookup) missing; /* counted last, when all that exists is known */
    Map listed;
} Counter;

static bool is_counted(const FileSystem *system)
{
    return system && (system->is_shared || system->is_image);
}

static void found(Counter *counter, FileSystem *system, const char *path)
{
    Arena scratch = {0};
    if (is_counted(system))
        lookups_add_found(counter->arena, &system->lookups, path_tidy(&scratch, path));
    arena_free(&scratch);
}

static void missing(Counter *counter, FileSystem *system, const char *path)
{
    if (!is_counted(system) || map_get(&counter->listed, path))
        return;
    *map_at(counter->arena, &counter->listed, path) = system;
    *ARRAY_PUSH(counter->arena, &counter->missing) =
        (FailedLookup){system, path_tidy(counter->arena, path)};
}

/* ld.so tries a directory that does not exist in one search only. */
static void count_libraries(Counter *counter, Arena *scratch, const Process *process)
{
    const Trace *trace = process->trace;
    ARRAY_EACH (library, &process->libraries)
        if (!library_is(library, LIBRARY_SHIM))
            found(counter,
                  storage_of_path(counter->arena, counter->all, library->path,
                                  library->traced->filesystem),
                  library->path);
    const Span **first_tried = arena_alloc(scratch, trace->directories.count, sizeof(Span *));
    ARRAY_EACH (span, &trace->spans) {
        ARRAY_EACH (probe, &(*span)->probes) {
            const TraceDirectory *directory = probe->directory;
            FileSystem *system =
                directory ? storage_of_directory(counter->all, directory->path) : NULL;
            if (!system)
                continue;
            if (!first_tried[directory->index])
                first_tried[directory->index] = *span;
            else if (first_tried[directory->index] != *span)
                found(counter, system, directory->path);
            missing(counter, system,
                    arena_printf(scratch, "%s%s", directory->path, text_basename((*span)->text)));
        }
    }
}

/* The names stand for those that Python tries, whose suffixes depend on its version. */
static void count_module(Counter *counter, Arena *scratch, const Import *import, bool is_package)
{
    static const char *const extensions[] = {"__init__.TAG.so", "__init__.abi3.so", "__init__.so"};
    const Package *package = import->package;
    FileSystem *system = storage_of_path(counter->arena, counter->all, package->directory,
                                         package->filesystem_magic);
    if (!is_counted(system))
        return;
    char *name = arena_strdup(scratch, import->module);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    const char *stem = path_join(scratch, package->directory, name);
    for (size_t i = 0; is_package && i < COUNT_OF(extensions); i++)
        missing(counter, system, path_join(scratch, stem, extensions[i]));
    stem = is_package ? path_join(scratch, stem, "__init__") : stem;
    found(counter, system, arena_printf(scratch, "%s.py", stem));
    found(counter, system,
          arena_printf(scratch, "%s/__pycache__/%s", path_parent(scratch, stem),
                       text_basename(stem)));
}

static void count_modules(Counter *counter, Arena *scratch, const Process *process)
{
    Map parents = {0}, extensions = {0};
    ARRAY_EACH (library, &process->libraries)
        *map_at(scratch, &extensions, library->label) = library;
    ARRAY_EACH (import, &process->python.imports) {
        const char *dot = strrchr(import->module, '.');
        if (dot && !import->missing)
            *map_at(scratch, &parents,
                    arena_strndup(scratch, import->module, (size_t)(dot - import->module))) =
                import;
    }
    ARRAY_EACH (import, &process->python.imports)
        if (!import->missing && import->package && import->package->directory &&
            !map_get(&extensions, import->module))
            count_module(counter, scratch, import, map_get(&parents, import->module));
}

/* A search along a path says nothing of where the next file is read from. */
static FileSystem *system_read_from(Counter *counter, const SampledTarget *target)
{
    bool is_search = target && target->cause == CAUSE_METADATA && strstr(target->path, ".so");
    return is_search ? NULL : storage_of_target(counter->arena, counter->all, target);
}

static void add_bytes(Arena *scratch, Map *sums, FileSystem *system, int64_t bytes)
{
    if (!is_counted(system))
        return;
    void **slot = map_at(scratch, sums, system->lookups.mount);
    int64_t *sum = *slot = *slot ? *slot : ARENA_NEW(scratch, int64_t);
    figure_add(sum, bytes);
    system->read_bytes = larger(system->read_bytes, *sum);
}

/* Major faults did wait for storage, so their bytes go to the next file system that a sample names.
 * A read may be of a pipe or a cache, so it counts only between two close samples that name the
 * same file system. Mapped data is mostly touched in order and fetched ahead with no fault, so it
 * counts as a read does, by the growth of the mapping. So does code in older recordings. */
static void count_thread(Counter *counter, Arena *scratch, const SampledThread *thread, Map *sums)
{
    FileSystem *previous = NULL;
    int64_t apart = 0, read_bytes = 0, fetched_bytes = 0;
    bool is_in_data = false;
    ARRAY_EACH (sample, &thread->samples) {
        const SampledTarget *target = sample->target;
        FileSystem *system = system_read_from(counter, target);
        bool is_fault =
            target && (target->cause == CAUSE_PAGE_FAULT || target->cause == CAUSE_PAGING);
        if (system && is_fault)
            is_in_data = !storage_is_code(target->path, thread->program->exe);
        figure_add(&read_bytes, sample->read_bytes);
        if (is_in_data || !sample->fetched_bytes)
            figure_add(&read_bytes, sample->mapped_bytes);
        else
            figure_add(&fetched_bytes, sample->fetched_bytes);
        apart += !is_fault && sample->cpu_ns;
        if (!system)
            continue;
        if (target->cause == CAUSE_READ && !strstr(target->path, "/__pycache__/"))
            found(counter, system, target->path);
        add_bytes(scratch, sums, system, fetched_bytes);
        if (system == previous && apart <= MOST_SAMPLES_APART)
            add_bytes(scratch, sums, system, read_bytes);
        previous = system;
        apart = read_bytes = fetched_bytes = 0;
    }
    add_bytes(scratch, sums, previous, fetched_bytes);
}

/* Processes of a node share what it has read, so the bytes are those of the one that read most. */
static void count_bytes(Counter *counter, const SampledProgram *program)
{
    Arena scratch = {0};
    Map sums = {0};
    ARRAY_EACH (thread, &program->threads)
        count_thread(counter, &scratch, *thread, &sums);
    arena_free(&scratch);
}

void storage_count_load(Arena *arena, const Wait *wait, FileSystems *all)
{
    bool any = false;
    ARRAY_EACH (system, all)
        any |= is_counted(*system);
    if (!any)
        return;
    Counter counter = {arena, .all = all};
    const ProcessTree *tree = wait->tree;
    ARRAY_EACH (node, &tree->nodes) {
        Arena scratch = {0};
        const Process *process = !(*node)->earlier && text_equal((*node)->host, tree->subject->host)
                                     ? tree_open(&scratch, tree, *node)
                                     : NULL;
        if (process) {
            storage_note_mounts(arena, all, process->trace);
            count_libraries(&counter, &scratch, process);
            count_modules(&counter, &scratch, process);
        }
        arena_free(&scratch);
    }
    ARRAY_EACH (launcher, &tree->launchers)
        if ((*launcher)->samples &&
            text_equal(pairs_get(&(*launcher)->facts, "host"), tree->subject->host))
            ARRAY_EACH (program, &(*launcher)->samples->programs)
                count_bytes(&counter, *program);
    ARRAY_EACH (each, &counter.missing)
        lookups_add_missing(arena, &each->system->lookups, each->path);
}
