/* The wait: one path through a command's processes, which says for each moment what the user was
 * waiting for. Work that ran beside the path is not in it. The arena owns everything. Times are on
 * the tree's clock. */
#pragma once

#include "model/owner.h"
#include "model/tree/tree.h"
#include "model/wait/window.h"

typedef struct {
    int64_t start_ns, end_ns;
    const Node *node;       /* whose moment it is */
    const Process *process; /* NULL if the node is static, or too brief to be opened up */
    const Piece *piece;     /* of that process's timeline, or NULL */
    const Span *span;       /* the piece's; after a process's last stamp, the one left open */
    /* What the process was doing. Spans decide; samples divide what they leave open. */
    Phase phase;
    Owner owner;
    bool estimated;
    bool inferred; /* that it is this node's moment at all is an estimate */
    /* Unless the node is the subject, the moment is booked to a program, as PHASE_WRAPPER or
     * PHASE_CHILD. `program` is NULL for the subject's own. */
    const Node *program;
    Phase relation;
    const struct Sighting *sighting; /* the samples that it was made from, or NULL */
} Moment;

typedef ARRAY(Moment) Moments;

typedef struct WaitShare {
    Phase phase;
    Owner owner;
    int64_t ns, estimated_ns;
    /* What it opens up into, largest first: the phases and owners within another program, or what
     * samples saw within a span. They add up to at most `ns`. */
    ARRAY(struct WaitShare) parts;
} WaitShare;

typedef ARRAY(WaitShare) WaitShares;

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
    int64_t start_ns, end_ns, total_ns, unexplained_ns;
    WindowEnd end;
    Moments moments;              /* they touch, never overlap, and fill the window */
    WaitShares shares;            /* largest first, adding up to total_ns */
    ARRAY(ProgramGroup) programs; /* the most waited for first */
    /* The same from the end of the wait to the last that was seen of the command. */
    int64_t run_end_ns;
    int64_t stopped_ns;    /* when --stop-after-startup ended the command; or UNKNOWN */
    Moments later_moments; /* they follow `moments` in memory */
    WaitShares later;
    Strings notes;
    struct Sampled *sampled;
} Wait;

/* The tree must have a subject that is open. Fails only if the window's end cannot be known. */
const Wait *wait_build(Arena *arena, const ProcessTree *tree, Window window, Error *error);

/* Whether a share's time has no owner that a person could act on. */
bool wait_is_unexplained(Phase phase, const Owner *owner);
/* The sum of the shares of that phase. */
int64_t wait_phase_ns(const Wait *wait, Phase phase);
/* Whose a piece is, as far as spans tell. */
Owner piece_owner(const Piece *piece);
/* How a moment counts in the shares: as its program's, if that is not the subject. */
Phase moment_phase(const Moment *moment);
Owner moment_owner(const Moment *moment);
/* The shares of any moments. `sampled` may be NULL. */
WaitShares wait_shares_of(Arena *arena, const Moments *moments, struct Sampled *sampled);
