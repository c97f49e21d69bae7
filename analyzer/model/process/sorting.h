/* The time that ld.so spends sorting libraries by their dependencies. The sorter of glibc before
 * 2.35 takes cubic time or worse where they depend on each other in cycles. Nothing marks its end:
 * it runs between the last mapping and the first relocation of a load. So it is estimated, as the
 * CPU time there that the other work cannot explain. */
#pragma once

#include "model/process/process.h"

/* The part of a piece of the timeline that was sorting; mostly 0. */
int64_t sorting_ns(const Process *process, const Piece *piece);
/* How many libraries are in a cycle of dependencies, or lie between two; `example` is one. */
int64_t sorting_count_in_cycles(const Process *process, const Library **example);
