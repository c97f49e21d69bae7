/* The runs of two sides as one table: a row for each phase and owner, and in it a figure for
 * each run. Where one side saw less detail, the other's is merged to match. The arena owns it. */
#pragma once

#include "compare/side.h"

typedef struct {
    Label label;     /* with B's name for the owner, if B has that owner */
    Series sides[2]; /* A's and B's, in the order of the runs until statistics sort them */
    bool estimated;
    bool hidden[2]; /* that side may have spent time on this unseen */
} Row;

typedef ARRAY(Row *) Rows;

typedef struct {
    const Side *sides[2];
    Rows rows;
    Rows packages;           /* by the Python package that was being imported, in any phase */
    Row phases[PHASE_COUNT]; /* each run's sum over the owners */
    Strings notes;
} Lineup;

Lineup lineup_make(Arena *arena, const Side *a, const Side *b);
/* A new row with each run's sum over the phase `label` and the phases that have any of these
 * traits. */
Row lineup_sum(Arena *arena, const Lineup *lineup, Phase label, unsigned traits);
