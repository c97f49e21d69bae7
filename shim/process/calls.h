/* Execs, spawns, waits and sleeps: the calls of entries.def. format.h says what their spans hold.
 */
#pragma once

#include "record/call.h"

typedef enum {
    KIND_CONFINE,
    KIND_CONTROL,
    KIND_NAMESPACE,
    KIND_SIGNAL_STACK,
    KIND_SYSTEM_CALL,
    KIND_EXEC,
    KIND_FORK,
    KIND_VFORK,
    KIND_LISTEN,
    KIND_SPAWN,
    KIND_SPAWN_SHELL,
    KIND_THREAD,
    KIND_WAIT,
    KIND_WAIT3,
    KIND_WAIT_PID,
    KIND_WAIT_ID,
    KIND_WAIT_FOR_SHELL,
    KIND_SLEEP_SECONDS,
    KIND_SLEEP_MICROSECONDS,
    KIND_SLEEP_TIMESPEC,
    KIND_SLEEP_ON_CLOCK
} EntryKind;

#pragma GCC visibility push(hidden)
extern const Handler confine_handler, exec_handler, fork_handler, vfork_handler,
    posix_spawn_handler, popen_handler;
extern const Handler wait_handler, wait_id_handler, shell_wait_handler, sleep_handler,
    listen_handler, thread_handler;
/* Whether the process has started a child, so that a wait may block. */
extern bool spawns_seen;
/* Whether it has installed a seccomp filter under which recording goes on. */
extern bool harmless_filter_seen;
/* Whether it may have changed its root, its mounts or its user. */
extern bool confinement_seen;
#pragma GCC visibility pop

/* Ends the recording if a small program has code that could install a seccomp filter unseen. */
void confine_examine_program(const Call *main_call);
