/* `firstcall run` cannot reach a rank that a daemon starts, nor a tool that a script starts. So the
 * shim hands those over: before any of the program's code has run, it execs the launcher, which
 * starts the program again. analyzer/launch/handover.h is the other half.
 *
 *     LAUNCHER HANDOVER_OPTION join|prepare EXE NAME_STARTED_BY ARGUMENT...
 *
 * The loader's variables are meant for the program, so they travel under HANDOVER_HELD. */
#pragma once

#include "format.h"

#define HANDOVER_OPTION "--take-over"
#define HANDOVER_JOIN "join"
#define HANDOVER_PREPARE "prepare"
#define HANDOVER_CARRY "carry" /* alone, in a child: starts the courier of courier.h */
#define HANDOVER_HELD "FIRSTCALL_HELD_"

/* The launcher's path; the tools that it wants to prepare; the host on which a launcher samples. */
#define HANDOVER_LAUNCHER "FIRSTCALL_LAUNCHER"
#define HANDOVER_TOOLS "FIRSTCALL_TOOLS"
#define HANDOVER_SAMPLED_HOST "FIRSTCALL_SAMPLED_HOST"
/* Set below a daemon that no launcher samples, whatever its host. */
#define HANDOVER_UNSAMPLED "FIRSTCALL_UNSAMPLED"

/* In the file of a rank's launcher, which has no arguments, since nobody typed them. */
#define HANDOVER_JOINED_FACT "joined"

/* The pid of the launcher that a task of Slurm's has been given. */
#define HANDOVER_TASK_LAUNCHER "FIRSTCALL_TASK_LAUNCHER"

/* In a container: APPTAINER or SINGULARITY; and what stands before the name of each variable that
 * places the rank outside it, which the runtime may not pass on. */
#define HANDOVER_CONTAINER "FIRSTCALL_CONTAINER"
#define HANDOVER_OUTER "FIRSTCALL_OUTER_"

/* Returns only if the program is to go on in this process. */
void handover_if_wanted(Mode mode);
/* Has the launcher start the courier that the environment names. */
void handover_ask_for_courier(void);
