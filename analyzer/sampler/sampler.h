/* Samples a command's processes from a thread of the launcher, and writes what it sees to the
 * launcher's file. It sends no signal, stops no thread and puts nothing into the program. If the
 * kernel refuses it something, the samples lose detail and the run goes on. */
#pragma once

#include <stdio.h>

#include "base/array.h"
#include "base/figure.h"

/* Set under --stop-after-startup. srun ends its ranks with SIGKILL, and their launchers too, so
 * their samplers must write often. */
#define SAMPLER_HURRY_VARIABLE "FIRSTCALL_WILL_STOP"

typedef struct Sampler Sampler;

/* Adds to the command's environment what its files need in order to match the samples. */
void sampler_prepare(Arena *arena, Strings *environment);
/* Samples to the command's end, ever less often. NULL if no thread can be started. Only one sampler
 * may run at a time.
 */
Sampler *sampler_start(int64_t pid, FILE *file, const Strings *environment);
/* Stops the sampler, which writes nothing afterwards. `sampler` may be NULL. */
void sampler_finish(Sampler *sampler);
