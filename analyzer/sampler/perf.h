/* Where a running thread is, from perf's task clock, and which addresses it paged in. The kernel
 * takes these samples in its timer interrupt: the thread gets no signal and is never stopped. */
#pragma once

#include <sys/types.h>

#include "base/figure.h"

enum {
    PERF_STACK_BYTES = 8192,
    PERF_MOST_FAULTS = 512
};

/* A register that is not known is 0. */
typedef struct {
    uint64_t pc, sp, fp, link;
    size_t stack_bytes; /* copied from `sp` up, when the registers were */
    uint8_t stack[PERF_STACK_BYTES];
} Snapshot;

/* Major faults, the earliest first. */
typedef struct {
    size_t count;
    uint64_t addresses[PERF_MOST_FAULTS];
} Faults;

/* A zeroed Perf is closed. */
typedef struct {
    struct perf_event_mmap_page *ring;
    int clock, faults, first_touches;
    int64_t period_ns; /* 0 while its clock is stopped */
} Perf;

/* The locked memory that each open Perf takes. */
size_t perf_locked_bytes(void);
/* Returns 0, or the Missing bit that says why not. A thread that has ended gives 0 too. */
unsigned perf_open(Perf *perf, pid_t tid, int64_t period_ns);
/* 0 stops the clock. */
void perf_set_period(Perf *perf, int64_t period_ns);
/* Drains the ring buffer. Returns whether there was a snapshot, and gives the latest. */
bool perf_take(Perf *perf, Snapshot *snapshot, Faults *faults);
void perf_close(Perf *perf);
