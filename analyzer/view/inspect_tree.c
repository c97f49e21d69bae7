/* Where each library is found and why, and the probes that fail. */
#include "base/text.h"
#include "base/values.h"
#include "view/inspect.h"

enum {
    DEEPEST_INDENT = 8,
    MOST_DIRECTORY_ROWS = 20
};

static const struct {
    const char *key, *words;
} sources[] = {
    [FOUND_NOWHERE] = {NULL, "NOT FOUND"},
    [FOUND_AS_FILE] = {"file", ""},
    [FOUND_AS_INTERPRETER] = {"interpreter", "interpreter"},
    [FOUND_BY_PATH] = {"path", "its path"},
    [FOUND_IN_RPATH] = {"rpath", "RPATH"},
    [FOUND_IN_LIBRARY_PATH] = {"ld_library_path", "LD_LIBRARY_PATH"},
    [FOUND_IN_RUNPATH] = {"runpath", "RUNPATH"},
    [FOUND_IN_CACHE] = {"cache", "ld.so.cache"},
    [FOUND_IN_DEFAULT] = {"default", "default path"},
};

static const char *path_of(const TreeLibrary *library)
{
    return library ? library->path : NULL;
}

static const char *source_words(Arena *arena, FoundBy source, const TreeLibrary *owner)
{
    if (!owner)
        return sources[source].words;
    return arena_printf(arena, "%s of %s", sources[source].words, inspection_name(owner));
}

/* The library's path as the table shows it: without the file name if that is the name asked for,
 * and without the "./" that each level of "$ORIGIN/." adds. */
static const char *place_of(Arena *arena, const TreeLibrary *library)
{
    if (!library->path)
        return NULL;
    char *place = arena_strdup(arena, library->path);
    for (char *dot = place; (dot = strstr(dot, "/./"));)
        memmove(dot, dot + 2, strlen(dot + 2) + 1);
    const char *name = text_basename(place);
    if (text_equal(name, inspection_name(library)))
        place[name - place] = '\0';
    return place;
}

static void add_branch(Document *document, Table *table, const Tree *tree,
                       const TreeLibrary *library, int depth)
{
    Arena *arena = document->arena;
    const TreeLibrary *owner = library->directory ? library->directory->owner : NULL;
    /* The tree shows the parent already, so only an inherited path names its owner. */
    const char *why =
        source_words(arena, library->found_by, owner == library->parent ? NULL : owner);
    DOCUMENT_ROW(document, table,
                 arena_printf(arena, "%*s%s", 2 * (int)smaller(depth, DEEPEST_INDENT), "",
                              inspection_name(library)),
                 arena_printf(arena, "%s%s%s", why, library->preloaded ? ", preloaded" : "",
                              library->problem ? ", UNUSABLE" : ""),
                 place_of(arena, library));
    for (size_t i = library->index + 1; i < tree->libraries.count; i++)
        if (tree->libraries.items[i]->parent == library)
            add_branch(document, table, tree, tree->libraries.items[i], depth + 1);
}

static void set_resolution(json_t *object, const TreeLibrary *library)
{
    set_text(object, "name", library->name);
    set_text(object, "needed_by", path_of(library->parent));
    set_text(object, "found_by", sources[library->found_by].key);
    set_text(object, "search_path_of",
             library->directory ? path_of(library->directory->owner) : NULL);
    set_flag(object, "preloaded", library->preloaded);
    set_figure(object, "failed_probes", (int64_t)library->failed_probes.count);
    set_value(object, "failed_probe_paths", value_texts(&library->failed_probes));
}

void view_inspect_tree(Document *document, const Tree *tree, json_t *libraries)
{
    static const Column columns[] = {
        {"library", COLUMN_TEXT}, {"found by", COLUMN_TEXT}, {"in", COLUMN_TEXT}};
    if (tree->libraries.count > 1) {
        document_add(document, BLOCK_HEADING, "Libraries, each under the first file that needs it");
        add_branch(document, document_table(document, columns, COUNT_OF(columns)), tree,
                   tree->libraries.items[0], 0);
    }
    json_t *missing = set_array(document->json, "missing");
    size_t loaded_count = 0;
    ARRAY_EACH (place, &tree->libraries) {
        const TreeLibrary *library = *place;
        json_t *object =
            library->facts ? json_array_get(libraries, loaded_count++) : append_object(missing);
        set_resolution(object, library);
        if (library->facts)
            continue;
        set_text(object, "path", library->path);
        set_text(object, "problem", library->problem);
        if (library->problem)
            document_add(document, BLOCK_NOTE, "%s.", library->problem);
    }
}

static int by_failed_probes(const void *first, const void *second)
{
    const SearchDirectory *a = *(SearchDirectory *const *)first;
    const SearchDirectory *b = *(SearchDirectory *const *)second;
    return a->failed_probes != b->failed_probes ? ORDER(b->failed_probes, a->failed_probes)
                                                : strcmp(a->path, b->path);
}

static void add_directories(Document *document, SearchDirectories *searched)
{
    static const Column columns[] = {{"failed", COLUMN_NUMBER},
                                     {"found", COLUMN_NUMBER},
                                     {"directory", COLUMN_TEXT},
                                     {"from", COLUMN_TEXT}};
    Arena *arena = document->arena;
    Table *table = document_table(document, columns, COUNT_OF(columns));
    ARRAY_SORT(searched, by_failed_probes);
    for (size_t i = 0; i < searched->count && i < MOST_DIRECTORY_ROWS; i++) {
        const SearchDirectory *directory = searched->items[i];
        DOCUMENT_ROW(document, table, text_count(arena, directory->failed_probes),
                     text_count(arena, directory->found_count),
                     arena_printf(arena, "%s%s", *directory->path ? directory->path : ".",
                                  directory->exists ? "" : " (absent)"),
                     source_words(arena, directory->source, directory->owner));
    }
    if (searched->count > MOST_DIRECTORY_ROWS)
        document_add(document, BLOCK_NOTE, "And %zu more. --probes lists every probe.",
                     searched->count - MOST_DIRECTORY_ROWS);
}

void view_inspect_search(Document *document, const Tree *tree, bool lists_probes)
{
    set_figure(document->json, "failed_probes", tree->failed_probes);
    json_t *list = set_array(document->json, "directories");
    SearchDirectories failing = {0};
    ARRAY_EACH (place, &tree->directories) {
        SearchDirectory *directory = *place;
        if (directory->failed_probes)
            *ARRAY_PUSH(document->arena, &failing) = directory;
        else if (!directory->found_count)
            continue;
        json_t *object = append_object(list);
        set_text(object, "path", *directory->path ? directory->path : ".");
        set_text(object, "source", sources[directory->source].key);
        set_text(object, "search_path_of", path_of(directory->owner));
        set_flag(object, "exists", directory->exists);
        set_figure(object, "failed_probes", directory->failed_probes);
        set_figure(object, "found", directory->found_count);
    }
    if (!tree->failed_probes)
        return;
    document_add(
        document, BLOCK_HEADING, "Search: %s",
        text_counted(document->arena, tree->failed_probes, "failed probe", "failed probes"));
    if (failing.count)
        add_directories(document, &failing);
    if (!lists_probes)
        return;
    document_add(document, BLOCK_HEADING, "Failed probes");
    ARRAY_EACH (library, &tree->libraries)
        ARRAY_EACH (path, &(*library)->failed_probes)
            document_add(document, BLOCK_CODE, "%s", *path);
}
