#include "launch/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/figure.h"

enum {
    SWEEP_NS = 20 * MILLISECOND,
    ANSWER_MS = 1000 /* the witness may have been stopped */
};

typedef struct {
    int serial, number, sender, had_it;
} Question;

/* Renames the witness, so that a signal sent to firstcall by name reaches only the launcher. */
static void take_another_name(void)
{
    static const char name[] = WITNESS_NAME;
    char part[4096];
    size_t length = 0;
    int file = open("/proc/self/cmdline", O_RDONLY);
    for (ssize_t got; (got = read(file, part, sizeof part)) > 0;)
        length += (size_t)got;
    close(file);
    /* Under "ld.so firstcall" the line begins before the arguments do. */
    size_t room = (size_t)(*environ - program_invocation_name);
    length = length <= room ? length : 0;
    memset(program_invocation_name, 0, length);
    if (length >= sizeof name)
        memcpy(program_invocation_name, name, sizeof name);
    prctl(PR_SET_NAME, name);
}

static _Noreturn void serve(int socket)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    take_another_name();
    for (Question question; recv(socket, &question, sizeof question, 0) == sizeof question;) {
        siginfo_t signal;
        sigemptyset(&signals);
        sigaddset(&signals, question.number);
        while (!question.had_it &&
               sigtimedwait(&signals, &signal, &(struct timespec){0, SWEEP_NS}) > 0)
            question.had_it = signal.si_pid == question.sender;
        send(socket, &question, sizeof question, MSG_NOSIGNAL);
    }
    _exit(0);
}

Witness witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (Witness){0};
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        serve(ends[1]);
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    return (Witness){pid < 0 ? 0 : pid, ends[0]};
}

bool witness_had_too(const Witness *witness, const siginfo_t *signal)
{
    static int serial;
    Question question = {++serial, signal->si_signo, signal->si_pid, false};
    struct pollfd answer = {.fd = witness->socket, .events = POLLIN};
    if (!witness->pid ||
        send(witness->socket, &question, sizeof question, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
        return false;
    while (poll(&answer, 1, ANSWER_MS) > 0 &&
           recv(witness->socket, &question, sizeof question, 0) == sizeof question)
        if (question.serial == serial)
            return question.had_it;
    return false;
}

void witness_end(Witness *witness)
{
    if (!witness->pid)
        return;
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, 0);
    close(witness->socket);
    witness->pid = 0;
}
