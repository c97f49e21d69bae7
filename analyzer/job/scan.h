/* Reads a recording of any size, a pid at a time on each of several threads, and keeps a Summary of
 * each process. The arena owns the result. */
#pragma once

#include "job/summary.h"
#include "recording/source.h"

typedef struct {
    const Source *source;
    Summaries summaries; /* in the order of the files */
    Strings problems;    /* of the files that are unreadable or damaged */
} Scan;

Scan scan_source(Arena *arena, const Source *source);
/* Reads one of those processes again, in full. NULL if its file has gone. */
Process *scan_reload(Arena *arena, const Source *source, const Summary *summary);
