/* The lines that a command prints, over many runs. A line that changes from run to run, such as a
 * time, says nothing; one that every run prints is a result. The arena owns everything. */
#pragma once

#include "base/array.h"
#include "base/map.h"

typedef struct {
    size_t runs;
    Strings first_lines; /* those of the first run */
    Map lines;           /* in how many runs each was printed */
} Printed;

/* Reads the end of a run's output. */
void printed_add_run(Arena *arena, Printed *printed, const char *log);
/* A line that all of several runs of `usual` printed, and no run of `changed`; or NULL. */
const char *printed_lost_line(const Printed *usual, const Printed *changed);
