/* ld.so's search paths, and its probes along them: the layer under resolve.h. The arena owns
 * everything. */
#pragma once

#include "base/map.h"
#include "elf/resolve.h"

typedef struct {
    Arena *arena;
    Tree *tree;
    const ElfFacts *root;
    Map presence;       /* by directory: which of its subdirectories exist, as ld.so remembers */
    int64_t step_count; /* of work done, against the limit */
} Search;

/* Replaces $ORIGIN, $LIB and $PLATFORM. NULL where ld.so would drop the text. */
const char *search_expand(Search *search, const char *text, const char *origin);
/* Splits a search path, which may be NULL, and adds its directories to the tree. */
SearchDirectories search_split(Search *search, const char *text, FoundBy source,
                               const TreeLibrary *owner, const char *origin);
/* Both set the library's path and found_by if ld.so would stop at a file, and note what fails. */
bool search_file(Search *search, const char *path, FoundBy source, TreeLibrary *library);
bool search_directories(Search *search, const SearchDirectories *directories, const char *name,
                        TreeLibrary *library);
bool search_is_in_default_directory(const Search *search, const char *path);
/* Past a limit, the functions above do nothing, and this one fails. */
bool search_within_limits(const Search *search, Error *error);
