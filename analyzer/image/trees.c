#include "image/trees.h"

#include <dirent.h>
#include <fnmatch.h>

#include "base/mounts.h"
#include "base/path.h"
#include "base/text.h"

/* Patterns for the names in a folder. */
#define LIBRARY_FOLDER "@(lib|lib32|lib64|libexec)"
#define PACKAGE_FOLDER "@(site-packages|dist-packages|lib-dynload)"
#define INSTALLER_MARK "@(conda-meta|pyvenv.cfg|.spack|easybuild)"
#define SOURCE_MARK "@(.git|.hg|.svn|CMakeCache.txt|pyproject.toml|setup.py|Makefile)"
#define SCRIPT "!(*-gdb).@(py|sh|R|jl|ipynb|c|cc|cpp|cu|f90|F90)"
#define OF_LIBRARY_FOLDER "@(*.so|*.so.*|*.a|*.la|pkgconfig|cmake|glibc-hwcaps)"
#define OF_PREFIX                                                                                  \
    "@(" LIBRARY_FOLDER "|" INSTALLER_MARK "|bin|sbin|include|share|etc|man|doc|ssl|targets|nvvm|" \
    "compiler_compat|*-conda*-linux-gnu|CACHEDIR.TAG|LICENSE*|.!(git|hg|svn|cache|config|local))"

enum {
    /* Each tree is a mount, and a look-up on the server. Past so many, neighbours are merged. */
    FEW_TREES = 16,
    SOURCE_LEVELS = 2 /* how far above a folder of libraries a source tree's marks are sought */
};

typedef struct {
    Arena *arena;
    Mounts mounts;
    Trees trees;
    Map judged;
} Chooser;

static bool is_named(const char *path, const char *pattern)
{
    return fnmatch(pattern, text_basename(path), FNM_EXTMATCH) == 0;
}

static Strings entries_of(Arena *arena, const char *directory)
{
    Strings paths = {0};
    DIR *stream = opendir(directory);
    if (!stream)
        return paths;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            *ARRAY_PUSH(arena, &paths) = path_join(arena, directory, entry->d_name);
    closedir(stream);
    return paths;
}

static bool has(const char *directory, const char *pattern)
{
    Arena scratch = {0};
    Strings paths = entries_of(&scratch, directory);
    bool found = false;
    ARRAY_EACH (path, &paths)
        found |= is_named(*path, pattern);
    arena_free(&scratch);
    return found;
}

static bool is_in_any(const char *path, const Strings *directories)
{
    ARRAY_EACH (directory, directories)
        if (path_is_within(path, *directory))
            return true;
    return false;
}

static bool is_listed(const char *path, const Strings *paths)
{
    ARRAY_EACH (each, paths)
        if (text_equal(path, *each))
            return true;
    return false;
}

static bool is_shared(const Chooser *chooser, const char *path)
{
    const Mount *mount = mounts_find(&chooser->mounts, path);
    return mount && mount_type_is_shared(mount->type);
}

/* Whether a mount could cover it without hiding a whole file system, or where the user works. */
static bool may_cover(const Chooser *chooser, const char *directory)
{
    return is_shared(chooser, path_parent(chooser->arena, directory)) &&
           !is_listed(directory, &chooser->trees.own);
}

/* A prefix that holds nothing but installed files. ~/.local holds what desktop programs write. */
static bool is_pure_prefix(const Chooser *chooser, const char *directory)
{
    return may_cover(chooser, directory) && !is_named(directory, ".local") &&
           has(directory, LIBRARY_FOLDER) &&
           !has(directory, "!"
                           "(" OF_PREFIX ")");
}

static bool is_in_source_tree(Arena *arena, const char *directory)
{
    for (int level = 0; level <= SOURCE_LEVELS; level++) {
        if (has(directory, INSTALLER_MARK))
            return false;
        if (has(directory, SOURCE_MARK) && !text_equal(directory, getenv("HOME")))
            return true;
        directory = path_parent(arena, directory);
    }
    return false;
}

/* The nearest folder such as PREFIX/lib that holds the directory, or else the directory. */
static const char *library_folder_of(const Chooser *chooser, const char *directory)
{
    for (const char *at = directory; may_cover(chooser, at); at = path_parent(chooser->arena, at))
        if (is_named(at, LIBRARY_FOLDER))
            return at;
    return directory;
}

static void choose(Chooser *chooser, const char *folder)
{
    const char *prefix = path_parent(chooser->arena, folder);
    bool whole = is_named(folder, "@(" LIBRARY_FOLDER "|bin)") && is_pure_prefix(chooser, prefix);
    if (whole || may_cover(chooser, folder))
        *ARRAY_PUSH(chooser->arena, &chooser->trees.chosen) = whole ? prefix : folder;
}

static bool is_new_and_shared(Chooser *chooser, const char *directory)
{
    void **judged = map_at(chooser->arena, &chooser->judged, directory);
    bool is_new = !*judged;
    *judged = chooser;
    return is_new && is_shared(chooser, directory);
}

/* An editable install's entry of sys.path is its source tree, which has at most an .egg-info. */
static void judge_packages(Chooser *chooser, const Used *used)
{
    Arena *arena = chooser->arena;
    ARRAY_EACH (place, &used->package_directories) {
        const char *directory = *place;
        if (!is_new_and_shared(chooser, directory))
            continue;
        if (is_named(directory, PACKAGE_FOLDER) || has(directory, "os.py"))
            choose(chooser, library_folder_of(chooser, directory));
        else if (has(directory, "*.dist-info") && !has(directory, SOURCE_MARK))
            choose(chooser, directory);
        else if (!strstr(directory, "/site-packages/")) /* where a package keeps its own copies */
            *ARRAY_PUSH(arena, &chooser->trees.own) = directory;
    }
}

static void judge_libraries(Chooser *chooser, const char *directory, const Strings *own_packages)
{
    Arena *arena = chooser->arena;
    if (!is_new_and_shared(chooser, directory) || is_in_any(directory, &chooser->trees.chosen) ||
        is_in_any(directory, own_packages))
        return;
    const char *folder = library_folder_of(chooser, directory);
    const char *prefix = path_parent(arena, folder);
    bool installed = is_named(folder, LIBRARY_FOLDER) ? !has(folder, SCRIPT)
                     : is_named(folder, "bin")
                         ? is_pure_prefix(chooser, prefix) || has(prefix, "conda-meta")
                         : !has(folder, "!"
                                        "(" OF_LIBRARY_FOLDER ")");
    if (installed && !is_in_source_tree(arena, folder))
        choose(chooser, folder);
}

/* A folder comes just before what it holds. */
static int by_path(const void *left, const void *right)
{
    const unsigned char *a = *(const unsigned char *const *)left;
    const unsigned char *b = *(const unsigned char *const *)right;
    for (; *a && *a == *b; b++)
        a++;
    return ORDER(*a == '/' ? 1 : *a, *b == '/' ? 1 : *b);
}

static void keep_outermost(Strings *paths)
{
    ARRAY_SORT(paths, by_path);
    size_t kept = 0;
    ARRAY_EACH (path, paths)
        if (!kept || !path_is_within(*path, paths->items[kept - 1]))
            paths->items[kept++] = *path;
    paths->count = kept;
}

/* A folder that holds nothing but trees takes their place, and so adds nothing to the image. */
static bool merge_once(Chooser *chooser)
{
    Strings *chosen = &chooser->trees.chosen;
    Map asked = {0};
    bool merged = false;
    for (size_t i = 0, count = chosen->count; i < count; i++) {
        const char *parent = path_parent(chooser->arena, chosen->items[i]);
        void **was_asked = map_at(chooser->arena, &asked, parent);
        if (*was_asked)
            continue;
        *was_asked = chooser;
        Strings entries = entries_of(chooser->arena, parent);
        bool only_trees = entries.count && may_cover(chooser, parent);
        ARRAY_EACH (entry, &entries)
            only_trees = only_trees && is_listed(*entry, chosen);
        if (only_trees)
            *ARRAY_PUSH(chooser->arena, chosen) = parent;
        merged |= only_trees;
    }
    keep_outermost(chosen);
    return merged;
}

static void note_left_out(Chooser *chooser, const char *directory)
{
    Trees *trees = &chooser->trees;
    if (is_shared(chooser, directory) && !is_in_any(directory, &trees->chosen))
        *ARRAY_PUSH(chooser->arena, &trees->left_out) = directory;
}

/* What the user names overrules what was judged. */
static void apply_wishes(Arena *arena, Trees *trees, const Strings *with, const Strings *without)
{
    Strings chosen = {0}, own = {0};
    ARRAY_EACH (tree, &trees->chosen)
        if (!is_in_any(*tree, without) && !is_listed(*tree, &trees->own))
            *ARRAY_PUSH(arena, &chosen) = *tree;
    ARRAY_EACH (tree, with)
        *ARRAY_PUSH(arena, &chosen) = *tree;
    ARRAY_EACH (directory, &trees->own)
        if (!is_in_any(*directory, with) || is_listed(*directory, without))
            *ARRAY_PUSH(arena, &own) = *directory;
    trees->chosen = chosen;
    trees->own = own;
    keep_outermost(&trees->chosen);
}

Trees trees_choose(Arena *arena, const Used *used, const Strings *with, const Strings *without)
{
    Chooser chooser = {arena, .mounts = mounts_read(arena)};
    Trees *trees = &chooser.trees;
    ARRAY_EACH (directory, &used->own_directories)
        *ARRAY_PUSH(arena, &trees->own) = *directory;
    ARRAY_EACH (directory, without)
        *ARRAY_PUSH(arena, &trees->own) = *directory;
    judge_packages(&chooser, used);
    Strings own_packages = {0};
    ARRAY_EACH (package, &used->packages)
        if (is_listed(path_parent(arena, *package), &trees->own))
            *ARRAY_PUSH(arena, &own_packages) = *package;
    ARRAY_EACH (library, &used->libraries)
        judge_libraries(&chooser, path_parent(arena, *library), &own_packages);
    ARRAY_EACH (directory, &used->search_directories)
        if (is_named(*directory, LIBRARY_FOLDER))
            judge_libraries(&chooser, *directory, &own_packages);
    apply_wishes(arena, trees, with, without);
    while (trees->chosen.count > FEW_TREES && merge_once(&chooser))
        continue;
    ARRAY_EACH (library, &used->libraries)
        note_left_out(&chooser, path_parent(arena, *library));
    ARRAY_EACH (directory, &used->package_directories)
        note_left_out(&chooser, *directory);
    keep_outermost(&trees->left_out);
    ARRAY_EACH (directory, &used->library_path)
        trees->shared_library_path_count += is_shared(&chooser, *directory);
    return *trees;
}
