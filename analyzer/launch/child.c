#include "launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

typedef struct {
    int64_t exec_ns, real_time_ns, problem;
} Message;

static void do_nothing(int number)
{
    (void)number;
}

void child_survive_failed_writes(void)
{
    static const int numbers[] = {SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = do_nothing}, NULL);
    }
}

static void hold_signals(Child *child)
{
    /* Faults are the launcher's own. */
    static const int own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigfillset(&child->forwarded);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        sigdelset(&child->forwarded, own[i]);
    sigprocmask(SIG_BLOCK, &child->forwarded, &child->old_mask);
    /* If SIGCHLD were ignored, there would be no status to wait for. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child->old_child_action);
}

static void restore_signals(const Child *child)
{
    sigaction(SIGCHLD, &child->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
}

/* Copies the descriptors first, since a source may itself be one of the three standard streams. */
static void redirect(const int *streams)
{
    int copies[STDERR_FILENO + 1];
    for (int i = 0; i <= STDERR_FILENO; i++)
        copies[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    for (int i = 0; i <= STDERR_FILENO; i++)
        dup2(copies[i], i);
}

static _Noreturn void exec_program(const char *path, char *const *arguments,
                                   char *const *environment, int pipe)
{
    Message message = {.real_time_ns = clock_read_ns(CLOCK_REALTIME)};
    message.exec_ns = clock_now_ns();
    /* execvpe, since it hands a script without "#!" to the shell. */
    if (write(pipe, &message, sizeof message) > 0)
        execvpe(path, arguments, environment);
    message.problem = errno;
    _exit(write(pipe, &message, sizeof message) > 0 ? EXIT_FAILURE : EXIT_TROUBLE);
}

static int give_up(Child *child, int problem)
{
    witness_end(&child->witness);
    restore_signals(child);
    return problem;
}

int child_start(Arena *arena, const Invocation *program, Child *child)
{
    char *const *arguments = invocation_list(arena, &program->arguments);
    char *const *environment = invocation_list(arena, &program->environment);
    int ends[2];
    hold_signals(child);
    child->witness = witness_start();
    if (pipe2(ends, O_CLOEXEC) != 0)
        return give_up(child, errno);
    child->pid = fork();
    Message message = {.problem = child->pid < 0 ? errno : 0};
    if (child->pid_text)
        snprintf(child->pid_text, CHILD_PID_BYTES, "%d", child->pid ? child->pid : getpid());
    if (child->pid == 0) {
        /* SIGKILL cannot be forwarded, so the kernel sends it when the launcher dies. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        restore_signals(child);
        int pipe = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        if (child->streams)
            redirect(child->streams);
        to_main_in_child(&child->trap);
        exec_program(program->path, arguments, environment, pipe < 0 ? ends[1] : pipe);
    }
    sigpending(&child->early);
    close(ends[1]);
    while (read(ends[0], &message, sizeof message) > 0)
        continue;
    close(ends[0]);
    child->exec_ns = message.exec_ns;
    child->real_time_ns = message.real_time_ns;
    if (message.problem && child->pid > 0)
        waitpid(child->pid, NULL, 0);
    return message.problem ? give_up(child, (int)message.problem) : 0;
}

static bool program_got_signal_too(Child *child, const siginfo_t *signal)
{
    bool came_early = sigismember(&child->early, signal->si_signo);
    sigdelset(&child->early, signal->si_signo);
    return signal->si_code != SI_QUEUE && witness_had_too(&child->witness, signal) && !came_early &&
           getpgid(child->pid) == getpgrp();
}

static void forward(Child *child, const siginfo_t *signal)
{
    if (signal->si_signo == SIGCHLD || signal->si_pid == getpid() ||
        (child->witness.pid && signal->si_pid == child->witness.pid) ||
        program_got_signal_too(child, signal) || signal->si_pid == child->pid)
        return;
    if (signal->si_code == SI_QUEUE)
        sigqueue(child->pid, signal->si_signo, signal->si_value);
    else
        kill(child->pid, signal->si_signo);
}

static void await_signal(Child *child)
{
    int64_t left_ns = child->exec_ns + child->limit_ns - clock_now_ns();
    if (child->limit_ns && left_ns <= 0)
        kill(child->pid, SIGKILL);
    struct timespec left = {left_ns / SECOND, left_ns % SECOND};
    siginfo_t signal;
    if (sigtimedwait(&child->forwarded, &signal, left_ns > 0 ? &left : NULL) > 0)
        forward(child, &signal);
}

/* Reaps adopted orphans, since the command may be polling for one to disappear. A ptrace stop is
 * left to to_main_handle(). */
static void reap_orphans(Child *child)
{
    siginfo_t ended = {0};
    while (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid &&
           ended.si_pid != child->pid && ended.si_code != CLD_TRAPPED) {
        if (ended.si_pid == child->witness.pid)
            witness_end(&child->witness);
        else
            waitpid(ended.si_pid, NULL, 0);
    }
}

static int64_t to_ns(struct timeval time)
{
    return time.tv_sec * SECOND + time.tv_usec * MICROSECOND;
}

Outcome child_wait(Child *child)
{
    int status = 0;
    struct rusage usage = {0};
    job_control_begin(child->witness.control, child->pid);
    for (pid_t got; (got = wait4(child->pid, &status, WNOHANG, &usage)) >= 0;) {
        if (got && !to_main_handle(&child->trap, child->pid, status))
            break;
        reap_orphans(child);
        if (got)
            continue;
        if (!child->limit_ns)
            job_control_follow(child->witness.control, child->pid);
        await_signal(child);
    }
    Outcome outcome = {clock_now_ns(),
                       status,
                       to_ns(usage.ru_utime),
                       to_ns(usage.ru_stime),
                       usage.ru_majflt,
                       usage.ru_maxrss,
                       child->trap.main_ns ? child->trap.main_ns : UNKNOWN};
    witness_end(&child->witness);
    /* Discards the signals that came after the program ended, so that they do not kill the
     * launcher. */
    while (sigtimedwait(&child->forwarded, NULL, &(struct timespec){0}) > 0)
        continue;
    restore_signals(child);
    return outcome;
}

int child_imitate(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    /* The launcher's core must not take the place of the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    fflush(NULL);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}

void child_leave_inherited_children(void)
{
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) != 0)
        return;
    Child copy = {0};
    hold_signals(&copy);
    copy.witness = witness_start();
    copy.pid = fork();
    if (copy.pid < 0) {
        notice("cannot start a process: %s", strerror(errno));
        _exit(EXIT_TROUBLE);
    }
    if (copy.pid > 0) {
        sigpending(&copy.early);
        _exit(child_imitate((int)child_wait(&copy).wait_status));
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (copy.witness.pid)
        close(copy.witness.socket);
    restore_signals(&copy);
}
