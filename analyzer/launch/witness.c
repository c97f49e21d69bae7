#include "launch/witness.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/figure.h"
#include "launch/helper.h"

enum {
    SWEEP_NS = 20 * MILLISECOND,
    ANSWER_MS = 1000 /* the witness may have been stopped */
};

typedef struct {
    int serial, number, sender, had_it;
} Question;

static bool await_question(const Witness *witness, Question *question)
{
    while (poll(&(struct pollfd){witness->socket, POLLIN, 0}, 1, JOB_CONTROL_LOOK_MS) <= 0)
        job_control_look(witness->control);
    return recv(witness->socket, question, sizeof *question, 0) == sizeof *question;
}

static _Noreturn void serve(const Witness *witness)
{
    helper_become(WITNESS_NAME);
    for (Question question; await_question(witness, &question);) {
        siginfo_t signal;
        sigset_t signals;
        sigemptyset(&signals);
        sigaddset(&signals, question.number);
        while (!question.had_it &&
               sigtimedwait(&signals, &signal, &(struct timespec){0, SWEEP_NS}) > 0)
            question.had_it = signal.si_pid == question.sender;
        send(witness->socket, &question, sizeof question, MSG_NOSIGNAL);
    }
    _exit(0);
}

Witness witness_start(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (Witness){0};
    JobControl *control =
        mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t pid = control == MAP_FAILED ? -1 : fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        serve(&(Witness){getpid(), ends[1], control});
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    return pid < 0 ? (Witness){0} : (Witness){pid, ends[0], control};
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
    munmap(witness->control, sizeof *witness->control);
    *witness = (Witness){0};
}
