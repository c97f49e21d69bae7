/* Keeps the launcher and the program stopped or running together, since the caller takes the one
 * for the other. The launcher stops itself when the program stops. A stopped launcher can do
 * nothing, and SIGSTOP cannot be caught, so the witness looks after the rest: it passes SIGSTOP on,
 * and wakes the launcher when the program runs again. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum {
    JOB_CONTROL_LOOK_MS = 200
};

/* In memory that the launcher shares with its witness. */
typedef struct {
    _Atomic pid_t program; /* 0 while the witness has nothing to look at */
    _Atomic bool launcher_follows;
} JobControl;

/* Both ignore NULL, which stands for no witness. */
void job_control_begin(JobControl *control, pid_t program);
/* In the launcher, with the stop signals and SIGCONT blocked: stops for as long as the program is
 * stopped. */
void job_control_follow(JobControl *control, pid_t program);
/* In the witness, every JOB_CONTROL_LOOK_MS. */
void job_control_look(const JobControl *control);
