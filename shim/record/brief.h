/* A script may run sed a thousand times, and recording a child costs half as much as such a child
 * does. So once a shell has seen a program end at once many times, it marks the later runs as
 * brief, and the shim does nothing in them. The shell's own file still has each one's name, start
 * and end. Their descendants are recorded as ever.
 *
 * The mark is a misspelling of the variable that names the directory: the letters FIRSTCALL become
 * a hash of the program's path. LD_AUDIT is misspelled too, which saves loading the shim twice. The
 * child spells both right again before its code runs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BRIEF_NS INT64_C(3000000)

uint32_t brief_hash(const char *path);
/* The environment to exec `path` with: a static copy, since after a vfork the given one is still
 * the parent's. Only for a shell. */
char *const *brief_mark(char *const *environment, const char *path);
/* Before anything else reads the environment: removes any mark. True if it was this program's. */
bool brief_take_mark(void);
/* Whether this process is a shell, which has one thread and waits for nearly all of its children.
 */
bool brief_is_shell(void);
