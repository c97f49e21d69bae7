/* What the launchers' samples add to a wait. All of it is an estimate. The arena given to
 * sampled_open() owns everything. Times are on the tree's clock, unless a function says otherwise.
 */
#pragma once

#include "model/moment.h"
#include "model/tree/tree.h"
#include "recording/samples.h"

/* What a thread was seen doing for a stretch of time. */
typedef struct Observation {
    Phase phase; /* one with TRAIT_SAMPLED */
    bool queued; /* the thread was ready to run, and had no CPU */
    Owner owner;
    const SampledThread *thread;
    const SampledStack *stack;   /* or NULL */
    const SampledTarget *target; /* for PHASE_READ and PHASE_BLOCKED; else NULL */
    int64_t start_ns, end_ns;    /* on its host's clock */
    int64_t bytes;               /* read in that time */
} Observation;

typedef ARRAY(Observation) Observations;

typedef struct Sampled Sampled;

/* Needs only tree->launchers. Never NULL: with no samples, the rest add nothing. */
Sampled *sampled_open(Arena *arena, const ProcessTree *tree);
/* Whether any launcher ran its sampler. */
bool sampled_any(const Sampled *sampled);
/* Adds sentences on what the sampler was refused, or on how to get samples if there are none. */
void sampled_add_notes(const Sampled *sampled, Strings *notes);

/* Divides the moments of PHASE_PROGRAM and PHASE_UNSEEN by what samples saw, and sets the queued_ns
 * of the others. Parts keep the rest of their moment. What no sample covers stays as it was. The
 * list grows in `arena`, which must own it. */
void sampled_divide(Arena *arena, Sampled *sampled, Moments *moments);
/* Appends what samples saw within a moment of any phase, as moments with an observation. They may
 * leave gaps. A wait for another thread is followed to what that one was doing. */
void sampled_within(Sampled *sampled, const Moment *moment, Moments *seen);

/* What a node's first thread was doing, on its host's clock. If `followed`, a wait for another
 * thread is replaced by what that one was doing. */
Observations sampled_first_thread(Arena *arena, Sampled *sampled, const Node *node,
                                  int64_t start_ns, int64_t end_ns, bool followed);
/* The first sample in a function whose name holds this text: of the subject, or else of any process
 * on its host. UNKNOWN if there is none. */
int64_t sampled_first_in(const Sampled *sampled, const Node *subject, const char *name);

/* A stretch in which a process did nothing but wait, perhaps for another one. */
typedef struct {
    int64_t start_ns, end_ns;
    /* CAUSE_CHILD, PIPE, LOCK, SOCKET, CONNECT, POLL, SIGNAL, THREAD (with no thread of its own at
     * work), SLEEP (which may be a loop that polls) or OTHER (the call could not be read). */
    Cause cause;
    int64_t pid;      /* of the other process, or 0 if unknown */
    const char *peer; /* the address of a network socket; else empty */
} SampledWait;

typedef ARRAY(SampledWait) SampledWaits;

/* In order. The times, given and returned, are on that host's clock. */
SampledWaits sampled_waits(Sampled *sampled, const char *host, int64_t pid, int64_t start_ns,
                           int64_t end_ns);

typedef struct {
    const char *host;
    const SampledProgram *program; /* its times are on that host's clock */
} SeenProgram;

typedef ARRAY(SeenProgram) SeenPrograms;

/* Every program that was seen, whether the shim recorded it or not. One that lived for less than a
 * few milliseconds may be absent. */
const SeenPrograms *sampled_programs(const Sampled *sampled);
