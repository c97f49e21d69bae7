#include "repeat/reaper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/proc_stat.h"
#include "launch/descendants.h"
#include "sampler/proc.h"

#define LEFTOVER_LOOK_NS (500 * MILLISECOND)
#define LEFTOVER_PATIENCE_NS (30 * SECOND)

enum {
    KILL_GAP_NS = 20 * MILLISECOND
};

/* In memory that firstcall, the reaper and the launcher share. */
typedef struct {
    Reaped reaped;
    bool ran;
    Error error;
} Report;

static _Noreturn void run_launcher(Launch launch, const char *log, Report *report)
{
    Arena arena = {0};
    Launched launched;
    /* A group of its own, so that a script's `kill 0` spares the reaper. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    session_restore_signals();
    unlink(log); /* what an earlier run left running may still write to it */
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    int64_t start_ns = clock_now_ns();
    launch.streams = (const int[]){open("/dev/null", O_RDONLY | O_CLOEXEC), output, output};
    if (output < 0 || launch.streams[0] < 0) {
        error_set(&report->error, "cannot open %s: %s", output < 0 ? log : "/dev/null",
                  strerror(errno));
    } else if (launch_run(&arena, &launch, &launched, &report->error)) {
        report->reaped.wait_status = (int)launched.outcome.wait_status;
        report->reaped.wall_ns = launched.outcome.end_ns - start_ns;
        report->reaped.user_ns = launched.outcome.user_ns;
        report->reaped.system_ns = launched.outcome.system_ns;
        report->reaped.stopped = launched.stopped;
        report->ran = true;
    }
    _exit(EXIT_SUCCESS);
}

/* Returns the signal that came, or -1. */
static int sleep_until(int64_t wake_ns)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);
    int64_t left_ns = larger(smaller(wake_ns - clock_now_ns(), 60 * SECOND), 0);
    return sigtimedwait(&wanted, NULL, &(struct timespec){left_ns / SECOND, left_ns % SECOND});
}

/* Whether any child is left. `launcher` becomes 0 once that has ended. */
static bool reap(pid_t *launcher)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        *launcher = ended == *launcher ? 0 : *launcher;
    return ended == 0;
}

static bool all_end_within(pid_t *launcher, int64_t patience_ns)
{
    for (int64_t end_ns = clock_now_ns() + patience_ns; reap(launcher); sleep_until(end_ns))
        if (clock_now_ns() >= end_ns)
            return false;
    return true;
}

/* The launcher is spared, so that it can record the end, and since mpirun takes a second SIGTERM,
 * which it would pass on, as an order to skip its clean-up. */
static void end_tree(pid_t launcher)
{
    if (!descendants_signal(SIGTERM, launcher) && launcher)
        kill(launcher, SIGTERM);
    descendants_signal(SIGCONT, launcher);
    if (all_end_within(&launcher, DESCENDANTS_GRACE_NS))
        return;
    for (int64_t end_ns = clock_now_ns() + DESCENDANTS_GRACE_NS; clock_now_ns() < end_ns;) {
        descendants_signal(SIGKILL, launcher);
        if (all_end_within(&launcher, KILL_GAP_NS))
            return;
    }
}

static RanTo wait_for_launcher(const Session *session, pid_t *launcher)
{
    while (sleep_until(session->deadline_ns) != SIGTERM) {
        reap(launcher);
        if (!*launcher)
            return RAN_TO_ITS_END;
        if (clock_now_ns() >= session->deadline_ns)
            return RAN_TO_DEADLINE;
    }
    return RAN_TO_INTERRUPT;
}

/* The CPU time of what is left, which grows too if one of them waits for a disk. Notes a name. */
static int64_t leftovers_work_ns(Reaped *reaped)
{
    Arena scratch = {0};
    Descendants processes = descendants_list(&scratch);
    int64_t ns = 0;
    ARRAY_EACH (process, &processes) {
        char text[PROC_STAT_BYTES];
        ProcStat stat;
        if (!proc_read(text, sizeof text, "/proc/%d/stat", process->entry) ||
            !proc_stat_parse(text, &stat))
            continue;
        ns += stat.user_ns + stat.system_ns + (stat.state == 'D' ? clock_now_ns() : 0);
        snprintf(reaped->leftover, sizeof reaped->leftover, "%s", stat.name);
    }
    arena_free(&scratch);
    return ns;
}

/* What the command left in the background may be writing its results, so it is never ended. While
 * it works it would disturb the next run, which therefore waits. */
static RanTo wait_for_leftovers(const Session *session, Reaped *reaped)
{
    pid_t none = 0;
    int64_t end_ns = smaller(clock_now_ns() + LEFTOVER_PATIENCE_NS, session->deadline_ns);
    int64_t look_ns = 0, work_ns = UNKNOWN;
    while (reap(&none)) {
        if (clock_now_ns() >= look_ns) {
            int64_t before_ns = work_ns;
            work_ns = leftovers_work_ns(reaped);
            look_ns = clock_now_ns() + LEFTOVER_LOOK_NS;
            bool is_idle = known(before_ns) && llabs(work_ns - before_ns) < LEFTOVER_LOOK_NS / 10;
            reaped->leftover_is_busy = !is_idle && clock_now_ns() >= end_ns;
            if (is_idle || reaped->leftover_is_busy)
                return RAN_TO_ITS_END;
        }
        if (sleep_until(look_ns) == SIGTERM)
            return RAN_TO_INTERRUPT;
    }
    *reaped->leftover = '\0';
    return RAN_TO_ITS_END;
}

static _Noreturn void run_reaper(const Session *session, const Launch *launch, const char *log,
                                 Report *report)
{
    /* With no terminal, a command that asks for a password fails at once rather than hangs. */
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t launcher = fork();
    if (launcher == 0)
        run_launcher(*launch, log, report);
    if (launcher < 0) {
        error_set(&report->error, "cannot start a process: %s", strerror(errno));
        _exit(EXIT_FAILURE);
    }
    report->reaped.until = wait_for_launcher(session, &launcher);
    if (report->reaped.until == RAN_TO_ITS_END)
        report->reaped.until = wait_for_leftovers(session, &report->reaped);
    if (report->reaped.until != RAN_TO_ITS_END)
        end_tree(launcher);
    _exit(EXIT_SUCCESS);
}

bool reaper_run(const Session *session, const Launch *launch, const char *log, Reaped *reaped,
                Error *error)
{
    Report *report =
        mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (report == MAP_FAILED)
        return FAIL(error, "cannot map memory: %s", strerror(errno));
    pid_t reaper = session_fork();
    if (reaper == 0)
        run_reaper(session, launch, log, report);
    if (reaper < 0)
        error_set(&report->error, "cannot start a process: %s", strerror(errno));
    else
        report->reaped.blocks_read = session_wait(reaper);
    *reaped = report->reaped;
    if (session_is_interrupted())
        reaped->until = RAN_TO_INTERRUPT;
    bool ran = report->ran || reaped->until != RAN_TO_ITS_END;
    if (!ran)
        error_set(error, "%s",
                  *report->error.message ? report->error.message : "the launcher was killed");
    munmap(report, sizeof *report);
    return ran;
}
