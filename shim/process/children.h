/* What forked children go on to exec. A child that only execs writes no file, and a static program
 * writes none either. So the child leaves word in memory that it shares with its parent, and the
 * parent writes it down. This also gives the pid of a vfork, whose return cannot be watched. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Before a fork or vfork: numbers the child, and makes a place for its word. */
uint32_t children_expect(void);
/* In any process, before an exec. It makes only system calls, so it is safe after a vfork. True if
 * this is the child of a shell that has found the program brief: see record/brief.h. */
bool children_tell_parent(const char *path, bool drops_shim);
/* When a child has been reaped. */
void children_note_end(int pid);
/* Writes what children have told since the last time. Needs the recorder's lock. */
void children_write(void);
