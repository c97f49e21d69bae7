/* What a report leads with. A Verdict points into the wait and the findings, and owns nothing. */
#pragma once

#include "findings/finding.h"
#include "model/wait/wait.h"

typedef enum {
    VERDICT_FINDING,
    VERDICT_NOTHING,     /* to fix: what there is is small, or is CUDA's floor */
    VERDICT_LARGEST,     /* no rule knows the largest cost, but it has an owner */
    VERDICT_UNEXPLAINED, /* the largest cost has none */
} VerdictKind;

/* The time of one phase, or all that is unexplained. */
typedef struct {
    int64_t ns, estimated_ns;
    const WaitShare *top, *second; /* its largest shares, or NULL */
} Lump;

typedef struct {
    VerdictKind kind;
    const Finding *finding; /* the one to lead with, or NULL */
    Lump largest;           /* but for CUDA's floor, if that is usual */
    int64_t floor_ns;       /* CUDA's driver and context */
    bool floor_is_usual;
    bool loader_is_cleared;
    bool runs_on; /* far longer than the wait, with no GPU work */
    Lump later;   /* the largest cost of that */

    const Node *failed; /* the subject or the command, if it failed or was killed */
    bool may_go_on;     /* it has done no GPU work, and was not seen to end */
    bool is_stuck;      /* the subject did not get through its start-up, or later set-up work */
    int64_t stuck_ns;   /* how long it was where it was last seen; or UNKNOWN */
} Verdict;

Verdict verdict_of(const Wait *wait, const Findings *findings);
