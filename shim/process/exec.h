/* Execs, and whether the next program will be recorded. Nothing here takes a lock before it has
 * seen that this is not the child of a vfork. */
#pragma once

#include "record/thread.h"

/* Looks for `environ` in a library that is ready. Needs the recorder's lock. */
void exec_find_environment(Thread *thread, Library *library);
/* The program's present environment. */
char *const *exec_environment(void);
/* Whether a program that gets this environment goes unrecorded, for want of the shim or of a
 * directory. */
bool exec_environment_drops_shim(char *const *environment);
/* Before a program is started with it: keeps the shim from where it would do harm. */
void exec_prepare_environment(char *const *environment);
