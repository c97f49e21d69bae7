/* Reads a recording of any size, a pid at a time on each of several threads, and keeps a Summary of
 * each process. The arena owns the result. */
#pragma once

#include "job/summary.h"
#include "store/source.h"

typedef struct Scan {
    const Source *source;
    Summaries
        summaries; /* in the order of the files. Their nodes are linked, on the real-time clock */
    Strings problems; /* of the files that are unreadable or damaged */
    Pool *pool;
} Scan;

Scan scan_source(Arena *arena, const Source *source);
/* The same, and measures the wait of each rank as far as its own pid's files tell it. */
Scan scan_within(Arena *arena, const Source *source, const Window *window);
/* Reads one of those processes again, in full. NULL if its file has gone. */
Process *scan_reload(Arena *arena, const Source *source, const Summary *summary);

/* The process and the scratch arena last until it returns. */
typedef void ScanVisitor(void *context, Arena *scratch, Process *process);
/* Calls the visitor with each process in full, one at a time, and returns how many there were. */
size_t scan_each_process(const Source *source, ScanVisitor *visit, void *context);
