/* A wait added up by labels that are the same in any run, whatever its directories and versions.
 * Unlike a Tally's share, a Part also keeps its label without samples, its package and whether it
 * waited for a CPU, so that detail.h can merge it afterwards. firstcall's own time is a part like
 * any other. The arena owns everything, and no Part points into a Wait. */
#pragma once

#include "model/wait/wait.h"

typedef struct {
    Phase phase;
    Owner owner;
    const char *key; /* the same for this owner in any run; "" for none */
} Label;

typedef struct {
    Label label;
    Label spanned;       /* what it would have been called without samples */
    const char *package; /* the Python package that was being imported, or NULL */
    int64_t amount;      /* nanoseconds; in Timing.eager_parts, a weight */
    bool estimated;
    bool refined; /* samples, or the span of a sleep, gave it another label */
    bool sampled; /* that other label is an estimate */
    bool no_cpu;  /* the work was ready to run, and waited for a CPU */
} Part;

typedef ARRAY(Part) Parts;

Parts parts_of(Arena *arena, const Wait *wait, const Moments *moments);
/* The library may be NULL. */
Label label_of_library(Arena *arena, Phase phase, const Library *library);
/* What makes a library the same one on both sides. */
const char *label_library_key(Arena *arena, const Library *library);

static inline Label label_of_phase(Phase phase)
{
    return (Label){phase, .key = ""};
}
