/* The wait: one path through a command's processes, which says for each moment what the user was
 * waiting for. Work that ran beside the path is not in it. The arena owns everything. Times are on
 * the tree's clock. */
#pragma once

#include "model/tree/tree.h"
#include "model/wait/stages.h"
#include "model/wait/window.h"

/* All the runs of one program, other than the subject. */
typedef struct {
    const char *name;
    Phase relation;
    const Node *first;
    const char *started_by; /* the name of the first one's parent, or NULL */
    int64_t count, lifetime_ns;
    ProgramKind kind;
    int64_t waited_ns;    /* on the path; the rest of their lives ran beside it or after it */
    int64_t estimated_ns; /* the part of waited_ns that is inferred from CPU time */
} ProgramGroup;

typedef struct {
    const ProcessTree *tree;
    const Process *subject;
    Window window;
    int64_t start_ns, end_ns, total_ns;
    int64_t run_end_ns;    /* the last that was seen of the command */
    int64_t set_up_end_ns; /* of the last import, load, compile or first launch */
    int64_t stopped_ns;    /* when --stop-after-startup ended the command; or UNKNOWN */
    WindowEnd end;
    Steady steady;           /* has a sign only if the wait ends where steady work begins */
    Moments run;             /* the moments touch, never overlap, and fill the run */
    Tally tally, later;      /* of the wait, and of the rest of the run */
    LibraryTally *libraries; /* the part of `tally` of each of the subject's, by index */
    Strings notes;
    struct Sampled *sampled;
    /* Only wait_build() fills in these. */
    Moments moments, later_moments; /* the two parts of `run` */
    Stages stages;
    ARRAY(ProgramGroup) programs; /* the most waited for first */
} Wait;

/* The tree must have a subject that is open. Fails only if the window's end cannot be known. */
const Wait *wait_build(Arena *arena, const ProcessTree *tree, Window window, Error *error);
/* The same wait with only its ends and brief tallies (see tally_of_rank()), as a job needs them. */
const Wait *wait_measure(Arena *arena, const ProcessTree *tree, Window window, Error *error);

/* A step of wait_build(), in programs.c. */
void wait_group_programs(Arena *arena, Wait *wait);
