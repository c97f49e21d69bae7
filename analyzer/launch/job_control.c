#include "launch/job_control.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/proc_stat.h"
#include "sampler/proc.h"

/* Under `unshare --pid`, /proc may number processes as an outer namespace does. */
void job_control_begin(JobControl *control, pid_t program)
{
    char own[16];
    if (control && proc_link(own, sizeof own, "/proc/self") && proc_number(own, 0) == getpid())
        control->program = program;
}

static void stop_by(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    kill(getpid(), number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

void job_control_follow(JobControl *control, pid_t program)
{
    siginfo_t stop = {0};
    sigset_t pending;
    if (waitid(P_PID, (id_t)program, &stop, WSTOPPED | WNOHANG | WNOWAIT) != 0 ||
        stop.si_code != CLD_STOPPED || sigpending(&pending) != 0 || sigismember(&pending, SIGCONT))
        return;
    if (control && control->program) {
        control->launcher_follows = true;
        stop_by(stop.si_status);
        control->launcher_follows = false;
    } else if (stop.si_status != SIGSTOP) {
        stop_by(stop.si_status); /* a shell will continue the whole group */
    }
}

/* 'T' is stopped by a signal, and 't' by a debugger. 0 if the process has ended. */
static char state_of(pid_t pid)
{
    char text[PROC_STAT_BYTES];
    ProcStat stat = {0};
    if (proc_read(text, sizeof text, "/proc/%d/stat", pid))
        proc_stat_parse(text, &stat);
    return stat.state;
}

void job_control_look(const JobControl *control)
{
    pid_t launcher = getppid(), program = control->program;
    if (!program || state_of(launcher) != 'T')
        return;
    char state = state_of(program);
    if (state == 'T' || state == 't')
        return;
    if (control->launcher_follows) {
        kill(launcher, SIGCONT);
    } else if (state && kill(program, SIGSTOP) == 0 && state_of(launcher) != 'T') {
        /* The launcher was continued meanwhile, and may have passed that on too early. */
        kill(program, SIGCONT);
    }
}
