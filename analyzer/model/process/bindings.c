#include "model/process/bindings.h"

#include "base/map.h"
#include "base/text.h"
#include "elf/references.h"

enum {
    LEAST_COST_NS = 10 * MILLISECOND,
    LEAST_PERCENT = 4
};

Libraries *bindings_needs(Arena *arena, const Process *process)
{
    Map by_name = {0};
    ARRAY_EACH (library, &process->libraries) {
        const char *names[] = {library->traced->soname, library->name, library->path};
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            void **first = map_at(arena, &by_name, names[i]);
            *first = *first ? *first : library;
        }
    }
    Libraries *needs = arena_alloc(arena, process->libraries.count, sizeof *needs);
    ARRAY_EACH (library, &process->libraries) {
        ARRAY_EACH (name, &library->traced->needed) {
            const Library *needed = map_get(&by_name, *name);
            if (needed && needed != library)
                *ARRAY_PUSH(arena, &needs[library->traced->index]) = needed;
        }
    }
    return needs;
}

static bool was_asked_for(const Library *library)
{
    return !library->requester || library_is(library, LIBRARY_LOADER | LIBRARY_SHIM) ||
           (library->opened_by && library->opened_by->library == library->traced);
}

/* Whether a library with no binding on record is costly, with those that it brings in. */
static bool may_have_unused_library(Arena *arena, const Process *process)
{
    /* Reading every symbol table takes long, and a smaller cost would make no finding. */
    int64_t start_ns = process->startup_end_ns - process->origin_ns;
    ARRAY_EACH (piece, &process->timeline)
        if (piece->start_ns >= process->startup_end_ns && phase_is(piece->phase, TRAIT_SET_UP))
            start_ns += piece->end_ns - piece->start_ns;
    int64_t least_ns =
        larger(LEAST_COST_NS, smaller(SECOND, figure_share(start_ns, LEAST_PERCENT, 100)));
    int64_t *costs = arena_alloc(arena, process->libraries.count, sizeof *costs);
    for (size_t i = process->libraries.count; i--;) {
        const Library *library = &process->libraries.items[i];
        if (was_asked_for(library) || library == process->driver)
            continue;
        for (Step step = 0; step < STEP_COUNT; step++)
            figure_add(&costs[i], library->steps[step].wall_ns);
        if (library->bindings_to <= 0 && costs[i] >= least_ns)
            return true;
        figure_add(&costs[library->requester->traced->index], costs[i]);
    }
    return false;
}

static bool build_tree(Arena *arena, const Process *process, Catalog *catalog, Tree *tree)
{
    TreeLibrary *files = arena_alloc(arena, process->libraries.count, sizeof *files);
    const Libraries *needs = bindings_needs(arena, process);
    ARRAY_EACH (library, &process->libraries) {
        size_t index = library->traced->index;
        TreeLibrary *file = *ARRAY_PUSH(arena, &tree->libraries) = &files[index];
        *file = (TreeLibrary){
            .name = library->name,
            .path = library->path,
            .index = index,
            .facts = ARENA_NEW(arena, ElfFacts),
            .parent = was_asked_for(library) ? NULL : &files[library->requester->traced->index]};
        ARRAY_EACH (needed, &needs[index])
            *ARRAY_PUSH(arena, &file->needs) = &files[(*needed)->traced->index];
        /* The driver and this shim may be absent where the report is made, as on a login node. They
         * bind only to libc, so they are not read. */
        if (library_is(library, LIBRARY_SHIM) ||
            (process->driver &&
             (library == process->driver || library->requester == process->driver))) {
            file->path = NULL;
            continue;
        }
        if (!(file->facts = catalog_file(catalog, library->traced)->headers))
            return false;
    }
    return true;
}

/* FNV-1a over the files' identities. */
const char *bindings_key(Arena *arena, const Process *process)
{
    uint64_t hash = 0xcbf29ce484222325U;
    ARRAY_EACH (library, &process->libraries)
        for (const char *at =
                 arena_printf(arena, "%s %s ", library->path, library->traced->build_id);
             *at; at++)
            hash = (hash ^ (uint8_t)*at) * 0x100000001b3U;
    return arena_printf(arena, "%016llx", (unsigned long long)hash);
}

static const CatalogReferences *look_up(Arena *scratch, const Process *process, Catalog *catalog)
{
    const char *key = bindings_key(scratch, process);
    ARRAY_EACH (references, &catalog->references)
        if (text_equal(references->key, key))
            return references;
    Tree tree = {0};
    if (catalog->from_bundle || !build_tree(scratch, process, catalog, &tree) ||
        !references_find_reachable(&tree))
        return NULL;
    CatalogReferences *references = ARRAY_PUSH(catalog->arena, &catalog->references);
    references->key = arena_strdup(catalog->arena, key);
    ARRAY_EACH (file, &tree.libraries)
        if ((*file)->path && !(*file)->reachable)
            *ARRAY_PUSH(catalog->arena, &references->unreferenced) =
                arena_strdup(catalog->arena, (*file)->path);
    return references;
}

void bindings_attach(Process *process, Catalog *catalog)
{
    Arena scratch = {0};
    const CatalogReferences *references =
        may_have_unused_library(&scratch, process) ? look_up(&scratch, process, catalog) : NULL;
    if (references) {
        process->references_known = true;
        Map unreferenced = {0};
        ARRAY_EACH (path, &references->unreferenced)
            *map_at(&scratch, &unreferenced, *path) = process;
        ARRAY_EACH (library, &process->libraries)
            library->unreferenced = map_get(&unreferenced, library->path);
    }
    arena_free(&scratch);
}
