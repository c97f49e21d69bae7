/* Runs one program as a child, and stands in for it: signals sent to the launcher go on to the
 * program, and the program starts with the dispositions and mask that the launcher was given. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "launch/invocation.h"
#include "launch/to_main.h"
#include "launch/witness.h"
#include "recording/trace.h"

enum {
    CHILD_PID_BYTES = sizeof "4294967295"
};

typedef struct {
    const int *streams; /* these four are the caller's to set */
    int64_t limit_ns;
    ToMain trap;
    char *pid_text; /* room in the program's environment for its pid, or NULL */
    Witness witness;
    pid_t pid;
    int64_t exec_ns, real_time_ns; /* read in the child, just before exec */
    sigset_t forwarded, old_mask;
    sigset_t early; /* signals that came before the program existed */
    struct sigaction old_child_action;
} Child;

/* Keeps SIGPIPE and SIGXFSZ from ending the launcher, in a way that programs do not inherit. */
void child_survive_failed_writes(void);
/* Returns 0, or the errno of the failure. */
int child_start(Arena *arena, const Invocation *program, Child *child);
Outcome child_wait(Child *child);
/* Ends the launcher as the program ended: by its signal, or else it returns its status. */
int child_imitate(int wait_status);
/* The launcher may have inherited children through exec, such as the gzip of bash's `> >(gzip)`,
 * and must not take them for the command's. If there are any, this forks and returns in the new,
 * childless process. The old process forwards signals to it and exits as it does. */
void child_leave_inherited_children(void);
