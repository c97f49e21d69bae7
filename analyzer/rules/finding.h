/* A finding: one cause of a slow start, with its cost, its evidence and its cure. Its text lives in
 * the arena of whoever asked for it. */
#pragma once

#include "base/array.h"
#include "base/figure.h"

/* Who has to act. */
typedef enum {
    ACTOR_USER,
    ACTOR_BUILDER,
    ACTOR_SITE
} Actor;

typedef struct {
    const char *id;       /* as in docs/findings.md */
    const char *library;  /* the path of the library at fault, or NULL */
    int64_t cost_ns;      /* the wall time that the cure could save, or UNKNOWN */
    bool estimated;       /* whether cost_ns is an estimate */
    const char *summary;  /* what the time "went to", for a report's first sentence; may be NULL */
    bool after_startup;   /* the cost is not part of start-up */
    const char *evidence; /* whole sentences */
    const char *advice;   /* whole sentences */
    const char *command;  /* a shell line or a flag to paste, or NULL */
    Actor actor;
} Finding;

typedef ARRAY(Finding) Findings;
