/* The symbols and versions that a tree's files need and no library defines. The arena owns the
 * list. */
#pragma once

#include "elf/resolve.h"

typedef struct {
    const TreeLibrary *requester;
    const TreeLibrary *provider;  /* the library that should have it, or NULL if none is named */
    const char *version, *symbol; /* either may be NULL */
    bool at_first_call;           /* a function that is bound lazily */
} Unresolved;

typedef ARRAY(Unresolved) UnresolvedList;

/* Symbols are checked only if every library was found. A tree with a library at its root may get
 * any symbol from the program that loads it, so there only those with a version are checked. */
UnresolvedList unresolved_find(Arena *arena, const Tree *tree);
