/* Which libraries of a tree anything refers to, by binding each relocation's symbol as ld.so would.
 * What a program reaches through dlsym(), or a constructor's effects, cannot be seen this way. */
#pragma once

#include "elf/resolve.h"

/* Sets `referenced` and `reachable` on each library, erring towards true. Returns false, with both
 * true everywhere, if a file is missing or unreadable: it might refer to any of the others. A file
 * with facts but no path is taken to bind nothing. */
bool references_find(Tree *tree);
/* The same for `reachable` alone, which saves reading the unreachable libraries. */
bool references_find_reachable(Tree *tree);
