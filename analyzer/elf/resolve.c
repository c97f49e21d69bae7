#include "elf/resolve.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "elf/search.h"

enum {
    MOST_LIBRARIES = 4096,
    LARGEST_PRELOAD_BYTES = 64 * 1024
};

/* What ld.so keeps for each loaded file. */
typedef struct {
    const char *origin;
    SearchDirectories rpath, runpath;
} Paths;

typedef struct {
    Arena *arena;
    const ResolveOptions *options;
    Tree *tree;
    Search search;
    ARRAY(Paths) paths; /* beside Tree.libraries */
    SearchDirectories library_path, defaults;
    Map by_name, by_identity, missing;
    TreeLibrary *interpreter; /* loaded from the start, but listed where it is first needed */
} Resolver;

/* NULL when the file is gone. */
static const char *identity_of(Arena *arena, const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return NULL;
    return arena_printf(arena, "%llx:%llx", (unsigned long long)status.st_dev,
                        (unsigned long long)status.st_ino);
}

/* The kernel gives ld.so the program's real path. A library keeps the path that it was found by. */
static const char *origin_of(Arena *arena, const TreeLibrary *library)
{
    char buffer[PATH_MAX];
    const char *path = library->path;
    if (library->facts->is_program && realpath(path, buffer))
        path = buffer;
    else if (*path != '/' && getcwd(buffer, sizeof buffer))
        path = arena_printf(arena, "%s/%s", strcmp(buffer, "/") != 0 ? buffer : "", path);
    return dirname(arena_strdup(arena, path));
}

static void remember(Resolver *resolver, Map *map, const char *key, TreeLibrary *library)
{
    void **place = key ? map_at(resolver->arena, map, key) : NULL;
    if (place && !*place)
        *place = library;
}

static void remember_file(Resolver *resolver, TreeLibrary *library)
{
    remember(resolver, &resolver->by_name, library->path, library);
    remember(resolver, &resolver->by_name, library->facts ? library->facts->soname : NULL, library);
    remember(resolver, &resolver->by_identity, identity_of(resolver->arena, library->path),
             library);
}

static void append(Resolver *resolver, TreeLibrary *library, TreeLibrary *parent)
{
    library->parent = parent;
    library->index = resolver->tree->libraries.count;
    *ARRAY_PUSH(resolver->arena, &resolver->tree->libraries) = library;
    Paths *paths = ARRAY_PUSH(resolver->arena, &resolver->paths);
    const ElfFacts *facts = library->facts;
    if (!facts)
        return;
    paths->origin = origin_of(resolver->arena, library);
    paths->rpath = search_split(&resolver->search, facts->runpath ? NULL : facts->rpath,
                                FOUND_IN_RPATH, library, paths->origin);
    paths->runpath =
        search_split(&resolver->search, facts->runpath, FOUND_IN_RUNPATH, library, paths->origin);
}

static bool read_facts(const Resolver *resolver, TreeLibrary *library, Error *error)
{
    ElfFacts *facts = ARENA_NEW(resolver->arena, ElfFacts);
    bool done = resolver->options->headers_only
                    ? facts_read_headers(resolver->arena, library->path, facts, error)
                    : facts_read(resolver->arena, library->path, facts, error);
    library->facts = done ? facts : NULL;
    return done;
}

static void load(Resolver *resolver, TreeLibrary *library)
{
    Error error;
    if (!read_facts(resolver, library, &error)) {
        library->problem = arena_strdup(resolver->arena, error.message);
    } else if (library->facts->is_program) {
        library->problem =
            arena_printf(resolver->arena, "%s is a program, not a library", library->path);
        library->facts = NULL;
    }
    remember_file(resolver, library);
}

static bool find_file(Resolver *resolver, const TreeLibrary *requester, TreeLibrary *library)
{
    Search *search = &resolver->search;
    const Paths *paths = resolver->paths.items;
    const char *name = library->name;
    if (strchr(name, '/'))
        return search_file(search, name, FOUND_BY_PATH, library);
    for (const TreeLibrary *owner = requester; owner && !requester->facts->runpath;
         owner = owner->parent)
        if (search_directories(search, &paths[owner->index].rpath, name, library))
            return true;
    if (search_directories(search, &resolver->library_path, name, library) ||
        search_directories(search, &paths[requester->index].runpath, name, library))
        return true;
    const Loader *loader = &resolver->tree->loader;
    const char *cached = ldcache_find(&loader->cache, name, &loader->cache_filter);
    bool defaults = !requester->facts->no_default_libraries;
    if (cached && (defaults || !search_is_in_default_directory(search, cached)) &&
        search_file(search, cached, FOUND_IN_CACHE, library))
        return true;
    return defaults && search_directories(search, &resolver->defaults, name, library);
}

static const char *explain_cache(const Resolver *resolver, const TreeLibrary *requester,
                                 const char *name)
{
    const Loader *loader = &resolver->tree->loader;
    const char *path = ldcache_find(&loader->cache, name, &loader->cache_filter), *why;
    bool out_of_order = false;
    const CacheEntry *missed =
        path ? NULL
             : ldcache_find_missed(&loader->cache, name, &loader->cache_filter, &out_of_order);
    if (missed) {
        path = missed->path;
        why = out_of_order ? "out of order, and ld.so's search by bisection misses it. Ask the "
                             "site to run ldconfig, or add that directory to LD_LIBRARY_PATH"
                           : "for another CPU or ABI. Install the build for this one";
    } else if (!path) {
        return NULL;
    } else if (requester->facts->no_default_libraries &&
               search_is_in_default_directory(&resolver->search, path)) {
        why = "-z nodefaultlib shuts out the default directories. Add that one to LD_LIBRARY_PATH";
    } else if (access(path, R_OK) == 0) {
        why = "that file is now for another CPU. Ask the site to run ldconfig";
    } else {
        why = errno == EACCES ? "you may not read that file"
                              : "that file is gone. Install it again, or ask the site to run "
                                "ldconfig if it has moved";
    }
    return arena_printf(resolver->arena, "%s lists %s at %s, but %s", loader->cache_path, name,
                        path, why);
}

/* Returns a library that is loaded already, or else a new one that is not yet in the tree. */
static TreeLibrary *find_library(Resolver *resolver, const TreeLibrary *requester, const char *name)
{
    TreeLibrary *earlier = map_get(&resolver->by_name, name);
    if (earlier)
        return earlier;
    TreeLibrary *library = ARENA_NEW(resolver->arena, TreeLibrary);
    library->name = name;
    if (!find_file(resolver, requester, library)) {
        earlier = map_get(&resolver->missing, name);
        library->cache_note = earlier ? NULL : explain_cache(resolver, requester, name);
    } else {
        const char *identity = identity_of(resolver->arena, library->path);
        earlier = identity ? map_get(&resolver->by_identity, identity) : NULL;
        remember(resolver, &resolver->by_name, name, earlier ? earlier : library);
        if (!earlier)
            load(resolver, library);
    }
    if (!earlier)
        return library;
    ARRAY_EACH (path, &library->failed_probes)
        *ARRAY_PUSH(resolver->arena, &earlier->failed_probes) = *path;
    return earlier;
}

static bool is_listed(const Resolver *resolver, const TreeLibrary *library)
{
    return library->parent || library == resolver->tree->libraries.items[0];
}

/* NULL when an optional library cannot be loaded. */
static TreeLibrary *require(Resolver *resolver, TreeLibrary *requester, const char *name,
                            bool optional)
{
    const char *expanded =
        search_expand(&resolver->search, name, resolver->paths.items[requester->index].origin);
    TreeLibrary *library = find_library(resolver, requester, expanded ? expanded : name);
    if (optional && !library->facts)
        return NULL;
    if (!library->path)
        remember(resolver, &resolver->missing, library->name, library);
    if (!is_listed(resolver, library))
        append(resolver, library, requester);
    *ARRAY_PUSH(resolver->arena, &requester->needs) = library;
    return library;
}

static bool within_limits(const Resolver *resolver, Error *error)
{
    if (resolver->tree->libraries.count > MOST_LIBRARIES)
        return FAIL(error, "%s loads more than the limit of %s libraries",
                    resolver->search.root->path, text_count(resolver->arena, MOST_LIBRARIES));
    return search_within_limits(&resolver->search, error);
}

static bool require_all(Resolver *resolver, TreeLibrary *requester, const Strings *names,
                        bool optional, Error *error)
{
    ARRAY_EACH (name, names) {
        require(resolver, requester, *name, optional);
        if (!within_limits(resolver, error))
            return false;
    }
    return true;
}

static void preload(Resolver *resolver, const char *list)
{
    for (char *rest = list ? arena_strdup(resolver->arena, list) : NULL; rest;) {
        const char *name = strsep(&rest, " \t\n:");
        TreeLibrary *library =
            *name ? require(resolver, resolver->tree->libraries.items[0], name, true) : NULL;
        if (library)
            library->preloaded = true;
    }
}

/* In the file, though not in the variable, a # starts a comment. */
static const char *without_comments(Arena *arena, const char *list)
{
    char *text = arena_strdup(arena, list);
    for (char *at = text; (at = strchr(at, '#'));)
        memset(at, ' ', strcspn(at, "\n"));
    return text;
}

static void load_interpreter(Resolver *resolver)
{
    const char *path = resolver->tree->loader.path;
    const char *identity = identity_of(resolver->arena, path);
    if (identity ? map_get(&resolver->by_identity, identity) != NULL
                 : !resolver->search.root->interpreter)
        return;
    TreeLibrary *interpreter = resolver->interpreter = ARENA_NEW(resolver->arena, TreeLibrary);
    interpreter->name = path;
    if (identity) {
        interpreter->path = path;
        interpreter->found_by = FOUND_AS_INTERPRETER;
        load(resolver, interpreter);
    }
}

static void start(Resolver *resolver, TreeLibrary *root)
{
    Search *search = &resolver->search;
    Loader *loader = &resolver->tree->loader;
    *loader = loader_describe(resolver->arena, root->facts);
    append(resolver, root, NULL);
    remember_file(resolver, root);
    if (root->facts->fully_static)
        return;
    bool secure = root->facts->secure;
    resolver->library_path =
        search_split(search, secure ? NULL : resolver->options->library_path, FOUND_IN_LIBRARY_PATH,
                     NULL, resolver->paths.items[0].origin);
    resolver->defaults =
        search_split(search, text_join(resolver->arena, &loader->default_directories, ":"),
                     FOUND_IN_DEFAULT, NULL, NULL);
    load_interpreter(resolver);
    preload(resolver, secure ? NULL : resolver->options->preload);
    Bytes list;
    Error ignored;
    if (file_read(resolver->arena, loader->preload_path, LARGEST_PRELOAD_BYTES, &list, &ignored))
        preload(resolver, without_comments(resolver->arena, (const char *)list.data));
}

bool resolve_tree(Arena *arena, const char *path, const ResolveOptions *options, Tree *tree,
                  Error *error)
{
    *tree = (Tree){0};
    Resolver resolver = {.arena = arena, .options = options, .tree = tree};
    TreeLibrary *root = ARENA_NEW(arena, TreeLibrary);
    *root = (TreeLibrary){.name = path, .path = path, .found_by = FOUND_AS_FILE};
    if (!read_facts(&resolver, root, error))
        return false;
    resolver.search = (Search){.arena = arena, .tree = tree, .root = root->facts};
    start(&resolver, root);
    for (size_t i = 0; i < tree->libraries.count; i++) { /* breadth first, as the list grows */
        TreeLibrary *library = tree->libraries.items[i];
        const ElfFacts *facts = library->facts;
        if (facts && !(require_all(&resolver, library, &facts->needed, false, error) &&
                       require_all(&resolver, library, &facts->filtees, false, error) &&
                       require_all(&resolver, library, &facts->optional_filtees, true, error)))
            return false;
    }
    if (resolver.interpreter && !is_listed(&resolver, resolver.interpreter) &&
        root->facts->interpreter) {
        append(&resolver, resolver.interpreter, root);
        *ARRAY_PUSH(arena, &root->needs) = resolver.interpreter;
    }
    return within_limits(&resolver, error);
}

bool resolve_same_files(const Tree *a, const Tree *b)
{
    Arena scratch = {0};
    bool same = a->libraries.count == b->libraries.count;
    for (size_t i = 0; same && i < a->libraries.count; i++)
        same = text_equal(identity_of(&scratch, a->libraries.items[i]->path),
                          identity_of(&scratch, b->libraries.items[i]->path));
    arena_free(&scratch);
    return same;
}

const TreeLibrary *resolve_first_missing(const Tree *tree)
{
    ARRAY_EACH (library, &tree->libraries)
        if (!(*library)->facts)
            return *library;
    return NULL;
}
