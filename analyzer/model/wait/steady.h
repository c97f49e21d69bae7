/* Finds steady work, whose beginning is the end of the start. Ending too early hides the cause, and
 * ending too late only puts one more row beside it. So steady work needs positive evidence, which
 * is one of the signs below. Times are on the tree's clock, and a Steady points into its
 * arguments. */
#pragma once

#include "model/samples/calls.h"

typedef enum {
    SIGN_NONE,
    SIGN_LAUNCHES,    /* kernels are launched again and again */
    SIGN_IDLE_SERVER, /* it has begun to listen, and is idle */
    SIGN_RANKS,       /* it goes in and out of MPI or NCCL calls */
    SIGN_TURNS        /* several of its own functions take turns */
} SteadySign;

typedef struct {
    SteadySign sign;
    int64_t start_ns, end_ns; /* start_ns follows a loop's first pass, which is part of the wait */
    const CallStretch *loop;  /* for the last two signs */
} Steady;

/* What is known of a whole run. */
typedef struct {
    const Node *subject;
    const Moments *moments;
    const CallStretch *calls; /* of the subject, or NULL */
    int64_t leaving_ns;       /* when the subject began to exit, or was last seen */
} RunCourse;

Steady steady_find(const RunCourse *course);
/* In JSON; NULL for SIGN_NONE. */
const char *steady_sign_key(SteadySign sign);

/* The parts of steady_find(), a file for each. Neither of the first two looks at what follows the
 * work. */
Steady steady_launches(const Process *process);
Steady steady_loop(const RunCourse *course);
/* Whether the names on a stack say that it writes results, checks them or cleans up. */
bool steady_is_tail(const SampledStack *stack);
