/* A process in a container may have pids and a monotonic clock of its own, whereas the sampler has
 * the launcher's. The launcher names its own in FIRSTCALL_NAMESPACES: the inode of its pid
 * namespace, and its clock's offset in ns. The shim keeps the launcher's time, and records which
 * pid namespace it is in if that is another. */
#pragma once

/* Sets clock_offset_ns. */
void namespaces_start(void);
/* After a call that may put children into other namespaces. */
void namespaces_may_change(void);
/* In a forked child, before it reads the clock. */
void namespaces_after_fork(void);
/* After the first record of a file. Needs the recorder's lock. */
void namespaces_write(void);
