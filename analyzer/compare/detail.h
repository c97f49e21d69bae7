/* How much detail two sides can be compared in. One side may have split some time into phases, by
 * spans or samples, while the other side has the same time in one coarse phase. That would look
 * like a difference. So the finer side's phases are merged to match, unless they are far larger
 * than the coarse time that could hide them. */
#pragma once

#include "compare/side.h"

typedef struct {
    bool merges_loader;  /* audit mode against preload mode */
    bool merges_rest[2]; /* all but the loader, against a program that the shim cannot enter */
    bool merges_imports;
    bool merges_samples;
    bool shows_no_cpu; /* waiting for a CPU gets its own row, apart from the work that waited */
} Detail;

/* Adds a note for each merge that would puzzle a reader. */
Detail detail_choose(Arena *arena, const Side *const *sides, Strings *notes);
/* The part with its label after the merges. */
Part detail_merge(const Detail *detail, size_t side, Part part);
/* Whether that side may have spent time on the phase without its showing. */
bool detail_hides(const Detail *detail, size_t side, Phase phase);
