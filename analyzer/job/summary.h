/* The little that is kept of each process when a recording is too large to hold: about 3 kB, where
 * a Process takes hundreds. The pool's arena owns everything. */
#pragma once

#include "job/pool.h"
#include "model/process/program.h"
#include "model/wait/window.h"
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

/* Where a process's time went, up to some end. */
typedef struct {
    int64_t phase_ns[PHASE_COUNT];
    int64_t later_ns[PHASE_CUDA_CALLS]; /* set-up work after that end */
    unsigned estimated_phases;          /* a bit for each */
    LibraryCost *library_costs;         /* of each of Summary.libraries */
} Breakdown;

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
    size_t first_file; /* in the Source, of those with its pid */
    const char *file, *directory;
    const char *exe, *host;
    Placement place;
    const char *array_id;  /* "4711_3" for a task of a Slurm job array, or NULL */
    const char *node_name; /* Slurm's for the host, or NULL */
    bool is_task;          /* it has the pid that Slurm started */
    bool has_terminal;     /* it runs somewhere below srun --pty */
    Duty duty;
    unsigned interest;
    int64_t pid, parent_pid, session, real_time_ns;
    const struct Summary *above; /* what its pid ran before, or else its parent; see kin.h */
    size_t family;               /* kin.c's */
    bool execs;                  /* it went on to another program */
    int64_t last_ns;             /* when it was last seen, on its host's clock */
    int64_t seen_ns;             /* when the shim first ran, on its host's clock */
    bool launched;               /* by `firstcall run` */
    const char *sample;          /* FIRSTCALL_RANKS, or NULL */
    bool quick_dropped;          /* FIRSTCALL_MIN_MS was set */
    const char *damage;          /* or NULL */
    const char *stopped;         /* where it was last seen; NULL if it was seen to end */
    int wait_status;             /* 0 if it is not known */
    bool in_set_up;              /* it stopped inside the loader, or while setting CUDA or MPI up */

    Ending ending;
    int64_t startup_ns; /* as Process.startup: to the first GPU work, the first CUDA call or main */
    EndKind end;
    bool from_exec;      /* the window leaves scripts out */
    int64_t own_wait_ns; /* from its exec to the end of the window */
    int64_t wrapper_ns;  /* before that, in the rank's own scripts; rosters_find() sets it */
    const Breakdown *startup_parts, *wait_parts; /* the same pointer if they end together */
    Arrival arrivals[RENDEZVOUS_COUNT];
    const LibraryList *libraries;
    int64_t failed_probes;
    ARRAY(Directory) directories;
    NamedCosts calls, packages;
    ARRAY(GpuSeen) gpus;
    bool gpus_listed;         /* CUDA_VISIBLE_DEVICES was set */
    int64_t context_ready_ns; /* on its host's clock; UNKNOWN if it made none */
} Summary;

typedef ARRAY(Summary *) Summaries;

/* The caller fills in first_file and directory. */
Summary *summary_make(Pool *pool, const Process *process, const Window *window);
/* Whether people would call its job so: "4711", "4711.0", "4711_3" or "4711_3.0". */
bool summary_is_of_job(const Summary *summary, const char *id);
/* The process's first call of that kind, or NULL. */
const Span *rendezvous_call(const Process *process, Rendezvous kind);

static inline int64_t summary_wait_ns(const Summary *summary)
{
    return summary->wrapper_ns + summary->own_wait_ns;
}

/* The phases of the wait add up to summary_wait_ns(). */
static inline int64_t summary_phase_ns(const Summary *summary, Phase phase)
{
    return phase == PHASE_WRAPPER ? summary->wrapper_ns : summary->wait_parts->phase_ns[phase];
}
