/* The libraries that glibc's ld.so would load for a file, where and why it would find each, and the
 * probes that would fail on the way. Nothing is run. The arena owns the tree. */
#pragma once

#include "elf/loader.h"

typedef enum {
    FOUND_NOWHERE,
    FOUND_AS_FILE, /* the root of the tree */
    FOUND_AS_INTERPRETER,
    FOUND_BY_PATH, /* its name has a slash */
    FOUND_IN_RPATH,
    FOUND_IN_LIBRARY_PATH,
    FOUND_IN_RUNPATH,
    FOUND_IN_CACHE,
    FOUND_IN_DEFAULT
} FoundBy;

typedef struct TreeLibrary TreeLibrary;
typedef ARRAY(TreeLibrary *) TreeLibraries;

/* One element of one search path. */
typedef struct {
    const char *path;    /* with $ORIGIN and its like expanded */
    const char *written; /* as the search path has it */
    FoundBy source;
    const TreeLibrary *owner; /* whose RPATH or RUNPATH it is in, or NULL */
    bool exists;              /* false also if it was never searched */
    int64_t failed_probes, found_count;
} SearchDirectory;

typedef ARRAY(SearchDirectory *) SearchDirectories;

struct TreeLibrary {
    const char *name; /* as first asked for */
    const char *path; /* as ld.so would open it; NULL when missing */
    FoundBy found_by;
    const SearchDirectory *directory; /* where a search found it, or NULL */
    const char *problem;              /* why ld.so would stop at this file, or NULL */
    const char *cache_note;           /* why it is missing though ld.so.cache lists it, or NULL */
    ElfFacts *facts;                  /* NULL when missing, or with a problem */
    bool preloaded;
    size_t index;          /* in Tree.libraries */
    TreeLibrary *parent;   /* the first to ask for it; NULL for the root */
    TreeLibraries needs;   /* in the order of its DT_NEEDED entries */
    Strings failed_probes; /* the paths that ld.so would try in vain */

    /* Set by references_find(). */
    bool referenced; /* another file of the tree binds to it */
    bool reachable;  /* a chain of bindings leads to it from the root */
};

typedef struct {
    TreeLibraries libraries;       /* in load order, the root first, with the missing ones */
    SearchDirectories directories; /* of all the search paths, each path in its own order */
    int64_t failed_probes;
    Loader loader;
} Tree;

typedef struct {
    const char *library_path; /* LD_LIBRARY_PATH, or NULL */
    const char *preload;      /* LD_PRELOAD, or NULL */
    bool headers_only;        /* use facts_read_headers() */
} ResolveOptions;

/* Fails if the file itself is unsound, or past a limit. A missing library is not a failure. */
bool resolve_tree(Arena *arena, const char *path, const ResolveOptions *options, Tree *tree,
                  Error *error);
/* Whether two trees load the same files in the same order. */
bool resolve_same_files(const Tree *a, const Tree *b);
/* The first library that would not load, or NULL. */
const TreeLibrary *resolve_first_missing(const Tree *tree);
