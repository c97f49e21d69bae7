/* FIRSTCALL_MIN_MS: a recording stays in memory until the start has lasted that long. So a quick
 * process leaves no file and costs the file server nothing. Needs the recorder's lock.
 *
 * The start is over only when kernels have been launched for a while with no pause. Until then, any
 * set-up work extends it, however late it comes. So does the mere passing of time, in a process
 * that has called CUDA or MPI. */
#pragma once

#include "record/thread.h"

typedef enum {
    HELD_WAITING,
    HELD_RELEASED,
    HELD_DROPPED /* start-up ended sooner */
} HeldVerdict;

/* Reads the variable. */
void held_start(void);
/* A child that is forked during the start, as a pool's worker is, carries that start on. If the two
 * together last long enough, the parent is kept too. Any other child is judged anew. */
void held_before_fork(void);
void held_restart(void);
HeldVerdict held_verdict(void);

/* What start-up is judged by: each span that is written, and each mark. */
void held_note_beginning(Span *span);
void held_note_end(Thread *thread, const Span *span, int64_t end_ns);
void held_note_mark(Mark mark);
void held_note_launches(int64_t start_ns, int64_t end_ns);
