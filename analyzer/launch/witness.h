/* Tells a signal that was sent to the launcher alone from one that was sent to its whole process
 * group or job step, which the program has had too. The kernel does not say. So a second child does
 * little but hold its signals pending, and is asked. It also has a part in job_control.h. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "launch/job_control.h"

#define WITNESS_NAME "signal-witness"

typedef struct {
    pid_t pid; /* 0 if there is no witness, and then every answer is no */
    int socket;
    JobControl *control;
} Witness;

Witness witness_start(void);
/* Takes up to 20 ms to say no, since a batch system signals one process after another. */
bool witness_had_too(const Witness *witness, const siginfo_t *signal);
void witness_end(Witness *witness);
