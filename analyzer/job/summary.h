/* The little that is kept of each process when a recording is too large to hold: about 3 kB, where
 * a Process takes hundreds. The pool's arena owns everything. */
#pragma once

#include "job/pool.h"
#include "model/wait/wait.h"
#include "recording/placement.h"

typedef struct {
    uint64_t ns : 56;
    uint64_t phase : 8; /* the Phase with most of it */
} LibraryCost;

typedef struct {
    const char *name;
    int64_t ns;
} NamedCost;

typedef ARRAY(NamedCost) NamedCosts; /* the costliest few */

/* A rank's own Wait, with its two tallies packed. */
typedef struct {
    EndKind end;
    bool from_launch;
    int64_t total_ns, queued_ns;
    int64_t after_seen_ns; /* the part of it that follows Node.seen_ns */
    int64_t phase_ns[PHASE_COUNT];
    const int64_t *later_ns; /* by phase: the set-up work that follows the wait */
    bool estimated[PHASE_COUNT];
    LibraryCost *library_costs; /* of each of Summary.libraries */
    NamedCosts packages;
} RankWait;

/* The calls in which ranks wait for one another as they start. */
typedef enum {
    RENDEZVOUS_MPI,
    RENDEZVOUS_NCCL,
    RENDEZVOUS_COUNT
} Rendezvous;

typedef struct {
    const char *call;   /* NULL if it made none */
    int64_t entered_ns; /* since its exec */
    int64_t inside_ns;
    bool open; /* the call has not returned */
} Arrival;

typedef struct {
    const char *uuid, *name;
    int64_t mps; /* 1, 0 or UNKNOWN */
    bool used;
} GpuSeen;

/* What makes one process of a rank more likely than another to be the rank itself. */
enum {
    INTEREST_OWN_IMAGE = 1, /* neither a forked copy nor a wrapper that went on to exec */
    INTEREST_CUDA = 2,
    INTEREST_GPU_WORK = 4,
    INTEREST_MPI = 8
};

typedef struct Summary {
    Node node; /* first, for summary_of(). It is never open, and its texts are pooled */
    Placement place;
    const char *array_id;  /* "4711_3" for a task of a Slurm job array, or NULL */
    const char *node_name; /* Slurm's for the host, or NULL */
    const char *sample;    /* FIRSTCALL_RANKS, or NULL */
    const char *damage;    /* or NULL */
    bool is_task;          /* it has the pid that Slurm started */
    bool has_terminal;     /* it runs somewhere below srun --pty */
    bool quick_dropped;    /* FIRSTCALL_MIN_MS was set */
    bool has_launcher;     /* it was typed after `firstcall run`, or handed over to one */
    bool sets_window;      /* its launcher was given --from or --until, or stopped the command */
    bool is_stuck;         /* see process_is_stuck() */
    bool gpus_listed;      /* CUDA_VISIBLE_DEVICES was set */
    unsigned interest;
    Ending ending;
    size_t family; /* for load/family.c */

    RankWait *wait; /* NULL until it has been measured */
    /* Of the wait's PHASE_WRAPPER: the rank's own scripts, and the launch before those. */
    int64_t scripts_ns, launch_ns;

    Arrival arrivals[RENDEZVOUS_COUNT];
    const LibraryList *libraries;
    int64_t failed_probes;
    ARRAY(Directory) directories;
    NamedCosts calls;
    ARRAY(GpuSeen) gpus;
    int64_t context_ready_ns; /* on its host's clock; UNKNOWN if it made none */
} Summary;

typedef ARRAY(Summary *) Summaries;

/* `node` is the process's, not yet linked. The caller sets the node's `before` and `after`. */
Summary *summary_make(Pool *pool, const Process *process, const Node *node, const char *directory);
/* Packs a wait whose subject is the summary's process. */
void summary_set_wait(Pool *pool, Summary *summary, const Wait *wait);
/* Whether `id` names the process's job: "4711", "4711.0", "4711_3" or "4711_3.0". */
bool summary_is_of_job(const Summary *summary, const char *id);
/* The process's first call of that kind, or NULL. */
const Span *rendezvous_call(const Process *process, Rendezvous kind);

/* For a node of a scan's tree. NULL if the program left no file. */
static inline Summary *summary_of(const Node *node)
{
    return node && node->file ? (Summary *)node : NULL;
}

/* The nearest recorded process that really started it, or that its pid ran before; or NULL. */
Summary *summary_above(const Summary *summary);
/* The outermost process above it, or itself, that `firstcall run` started; or NULL. */
const Summary *summary_launch(const Summary *summary);

/* Where it was last seen; NULL if it was seen to end. */
static inline const char *summary_stopped(const Summary *summary)
{
    const Node *node = &summary->node;
    return node->complete ? NULL : node->stopped ? node->stopped : "where the shim cannot see";
}

/* Ranks are judged without the launch, which is not theirs and may be timed by another clock. */
static inline int64_t summary_own_ns(const Summary *summary, Phase phase)
{
    return summary->wait->phase_ns[phase] - (phase == PHASE_WRAPPER ? summary->launch_ns : 0);
}
