/* A wait's processes as rows: all the runs of one program under one parent share a row, so that
 * 10,000 children take one. The arena owns everything. */
#pragma once

#include <jansson.h>

#include "base/map.h"
#include "model/wait/wait.h"

enum {
    TIMELINE_PROGRAMS = 400 /* programs beyond these share one more row */
};

typedef struct {
    Arena *arena;
    const Wait *wait;
    ARRAY(struct ProgramRow *) rows; /* parents first */
    Map by_node, by_name;
} ProgramRows;

ProgramRows program_rows_of(Arena *arena, const Wait *wait);
int64_t program_rows_index(ProgramRows *rows, const Node *node);
/* Sets programs[], which timeline.h describes. */
void program_rows_set(json_t *object, const ProgramRows *rows);
