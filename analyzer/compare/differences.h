/* What else differs between two sides, besides their times, and whether that spoils the comparison.
 * Each side is represented by its typical run. The arena owns everything. */
#pragma once

#include "compare/side.h"

typedef enum {
    DIFFERS_IN_MACHINE,
    DIFFERS_IN_PROGRAM,
    DIFFERS_IN_VARIABLE,
    DIFFERS_IN_PACKAGE, /* its version */
    DIFFERS_IN_LIBRARY, /* its path, or its being there at all */
    DIFFERS_IN_BUILD_ID,
    DIFFERS_IN_FILE_SYSTEM,
    DIFFERENCE_KIND_COUNT
} DifferenceKind;

typedef struct {
    DifferenceKind kind;
    const char *name;
    const char *a, *b; /* NULL where a side lacks it */
} Difference;

typedef ARRAY(Difference) Differences;

Differences differences_find(Arena *arena, const Side *a, const Side *b);

/* In warnings.c. Sentences on what makes the verdict mean less than it seems to. */
Strings differences_warn(Arena *arena, const Side *a, const Side *b,
                         const Differences *differences);
/* The warnings that concern one side alone. `name` is like "A". */
void side_warn(Arena *arena, const Side *side, const char *name, Strings *warnings);
/* Whether the side's files had to be read from storage. */
bool side_is_cold(const Side *side);
