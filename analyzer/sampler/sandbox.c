#include "sampler/sandbox.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampler/proc.h"

static int make_call(void *number)
{
    prctl(PR_SET_DUMPABLE, 0);
    syscall((long)number, 0, 0, 0, 0, 0, 0);
    return 0;
}

/* The child ends without a signal, so the launcher's own waits never see it. */
static bool survives(long number)
{
    static char stack[64 * 1024] __attribute__((aligned(16)));
    int status = 0;
    pid_t pid = clone(make_call, stack + sizeof stack, 0, (void *)number);
    while (pid > 0 && waitpid(pid, &status, (int)__WCLONE) < 0 && errno == EINTR)
        continue;
    return pid > 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS);
}

SafeCalls sandbox_try(void)
{
    char status[8192];
    proc_read(status, sizeof status, "/proc/self/status");
    if (proc_labelled(status, "\nSeccomp:") <= 0)
        return (SafeCalls){true, true};
    return (SafeCalls){survives(SYS_perf_event_open), survives(SYS_process_vm_readv)};
}
