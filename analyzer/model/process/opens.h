/* What each library of a process asked of dlopen. The arena owns the answer. */
#pragma once

#include "model/process/process.h"

typedef struct {
    const Library *library;
    ARRAY(const Span *) firsts; /* its calls that were the first for their name */
    const Span *repeat;         /* the longest of the others, or NULL */
    const bool *is_first;       /* by span index; the same for every library */
    bool was_opened;            /* some dlopen named the library itself */
} Opener;

/* One for each library, by its index. */
Opener *opens_by_library(Arena *arena, const Process *process);
