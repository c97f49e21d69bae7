/* A moment: a stretch of wall time with one phase and one owner. It is the only thing that is added
 * up (tally.h) or claimed by a finding. A Moment owns no memory. */
#pragma once

#include "base/array.h"
#include "base/figure.h"
#include "model/owner.h"
#include "model/phase.h"

typedef struct {
    int64_t start_ns, end_ns;
    const struct Node *node;       /* whose moment it is; NULL outside a wait */
    const struct Process *process; /* NULL if the node is static, or too brief to be opened up */
    const struct Piece *piece;     /* of that process's timeline, or NULL */
    const struct Span *span; /* the piece's; after a process's last stamp, the one left open */
    /* What the process was doing. Spans decide; samples divide what they leave open. */
    Phase phase;
    Owner owner;
    bool estimated;
    bool inferred; /* it is only an estimate that the wait was for this node */
    /* A moment of the subject, or of another rank of its job, has no `program`. Any other moment
     * counts towards `program`, with the `relation` PHASE_WRAPPER or PHASE_CHILD. */
    Phase relation;
    const struct Node *program;
    const struct Observation *observation; /* the samples that it was made from, or NULL */
    int64_t queued_ns;             /* the part in which the work was ready to run and had no CPU */
    const struct ScriptLine *line; /* the job script's line that spent it, or NULL */
    const char *others_in;         /* the call in which other ranks waited for this, or NULL */
} Moment;

typedef ARRAY(Moment) Moments;

static inline int64_t moment_ns(const Moment *moment)
{
    return moment->end_ns - moment->start_ns;
}

/* The part of a moment that lies between two times. It may be empty. */
Moment moment_cut(const Moment *moment, int64_t start_ns, int64_t end_ns);
/* The moments that overlap a stretch, uncut. The list must be in order, and the result points
 * into it. */
Moments moments_between(const Moments *moments, int64_t start_ns, int64_t end_ns);
/* How a moment counts in a tally: as its program's, if it is booked to one. */
Phase moment_phase(const Moment *moment);
Owner moment_owner(const Moment *moment);
