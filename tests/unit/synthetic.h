/* Builds recordings in memory, in the real format, so that the model can be tested exactly and with
 * no clock. Each step moves its process's own time on by so many milliseconds.
 *
 * A stack is written from its root, as in "main;solve;libmpi.so.40!MPI_Bcast". A frame is a
 * function, with its file and "!" before it unless that is the program. A file that ends in .py is
 * the user's script, whose frames end in ":LINE", or else a package, as in "torch/optim.py!step".
 */
#pragma once

#include "base/map.h"
#include "load/load.h"

enum {
    SYNTHETIC_PERIOD_MS = 5
};

typedef struct SyntheticFile SyntheticFile;

typedef struct {
    Arena *arena;
    ARRAY(SyntheticFile *) files;
    int64_t last_pid;
} Synthetic;

typedef struct {
    Synthetic *recording;
    const char *exe;
    int64_t pid, now_ns;
    SyntheticFile *file, *launcher; /* the launcher's file holds the samples; NULL for none */
    bool is_command;                /* the launcher started it */
    int64_t thread, stamped_ns, sampled_ns;
} SyntheticProcess;

/* A command under `firstcall run`, or with LD_PRELOAD alone, that starts so long into the run. */
SyntheticProcess *synthetic_command(Synthetic *recording, const char *exe, int64_t start_ms);
SyntheticProcess *synthetic_preloaded(Synthetic *recording, const char *exe, int64_t start_ms);
SyntheticProcess *synthetic_child(SyntheticProcess *parent, const char *exe);

/* These take no time. */
void synthetic_fact(SyntheticProcess *process, const char *name, const char *value);
void synthetic_rank(SyntheticProcess *process, int64_t rank, int64_t size);
void synthetic_mark(SyntheticProcess *process, Mark mark);
void synthetic_exit(SyntheticProcess *process);

/* Spans. */
void synthetic_constructors(SyntheticProcess *process, const char *library, int64_t ms);
void synthetic_import(SyntheticProcess *process, const char *module, int64_t ms);
void synthetic_call(SyntheticProcess *process, const char *name, Api api, Role role, int64_t ms);
/* Launches of a kernel, 1 or more, spread evenly over that time. */
void synthetic_launches(SyntheticProcess *process, const char *kernel, int64_t count, int64_t ms);
/* Until the child, which has exited by now, did so. */
void synthetic_wait_for(SyntheticProcess *process, const SyntheticProcess *child);

/* Time that only samples see. */
void synthetic_compute(SyntheticProcess *process, const char *stack, int64_t ms);
/* The same while it has a CPU for only a fifth of the time. */
void synthetic_starve(SyntheticProcess *process, const char *stack, int64_t ms);
void synthetic_block(SyntheticProcess *process, const char *stack, Cause cause, const char *peer,
                     int64_t ms);
/* The two stacks in turn, 10 ms of each. */
void synthetic_loop(SyntheticProcess *process, const char *first, const char *second, int64_t ms);

/* Loads the recording as `report` does. `until` and `ranks` may be NULL. */
Run *synthetic_load(Synthetic *recording, const char *until, const char *ranks);
