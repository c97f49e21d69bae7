/* Seccomp filters that were in force before the shim was loaded. Containers and systemd set
 * harmless ones, but a sandbox's may kill the program for one of the shim's system calls, and a
 * process cannot read its own filters.
 *
 * So the shim counts them, with no system call but those that ld.so has just made, and has a
 * throw-away child try all of its calls. That takes clone and wait4, which it risks only if the
 * parent has forked under the same filters. A kernel that does not count them cannot tell a new
 * filter from a known one, so there the shim goes on only where no sandbox could have added one.
 *
 * FIRSTCALL_SECCOMP spares the descendants that trial: it holds the number of filters that are
 * known to be harmless. The shim can only rewrite it in place, so the launcher sets it beforehand.
 */
#pragma once

#include <stdbool.h>

/* Why the shim must make no system call, or NULL. Call it before any other. */
const char *filters_danger(void);
/* Whether the shim may fork, before the program has run. */
bool filters_allow_child(void);
/* Tells a program that gets this environment that the present filters are harmless. */
void filters_vouch(char *const *environment);
/* Turns the variables that name a directory into FIRSTCALL_OFF, in place, since there may be no
 * way left to get memory. The shim then does nothing in a program that gets this environment. */
void filters_switch_off(char *const *environment);
