/* What a report leads with, for a process and a job alike. A Verdict points into the wait and the
 * findings, and owns nothing. */
#pragma once

#include "findings/finding.h"
#include "job/job.h"

typedef enum {
    VERDICT_FINDING,
    VERDICT_NOTHING,     /* the costs are small, or usual for CUDA and a launcher */
    VERDICT_LARGEST,     /* no rule knows the largest cost, but it has an owner */
    VERDICT_UNEXPLAINED, /* the largest cost has no known owner */
    VERDICT_STUCK_RANKS  /* some ranks did not finish their start-up */
} VerdictKind;

/* The time of one phase, or all that is unexplained. */
typedef struct {
    int64_t ns, estimated_ns;
    const Share *top, *second; /* its largest shares, or NULL */
} Lump;

typedef struct {
    VerdictKind kind;
    const Finding *finding; /* the one to lead with, or NULL */
    bool lies_in_wait;      /* that finding's cost is a part of the wait's total */
    Lump largest;           /* leaving out `floor_ns` if `floor_is_usual` */
    int64_t floor_ns;       /* CUDA's driver and context */
    int64_t launcher_ns;    /* mpirun and its like, in a job */
    bool floor_is_usual;
    bool loader_is_cleared;
    bool loader_is_suspect; /* the loader is cleared, but a reader might suspect it */
    bool first_call_matters;
    bool machine_is_busy; /* other work kept the command from the CPUs */
    bool end_is_doubtful; /* only a loop shows steady work, and it is long beside the wait */
    const Node *failed;   /* the subject or the command, if it failed or was killed */
    bool may_go_on;       /* it showed no steady work, and was not seen to end */
    bool is_stuck;        /* the subject did not get through its start-up, or later set-up work */
    int64_t stuck_ns;     /* how long it was where it was last seen; or UNKNOWN */
} Verdict;

/* `job` is NULL unless the wait is that of a parallel job. */
Verdict verdict_of(const Wait *wait, const Job *job, const Findings *findings);
