#include "launch/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "launch/lines.h"
#include "launch/terminal.h"

enum {
    CHUNK_BYTES = 64 * 1024,
    IDLE_MILLISECONDS = 20
};

/* In memory that the relay and the launcher share. */
struct RelayState {
    int64_t sighted_ns;
    unsigned idle_rounds;
    int write_problem;
};

typedef struct {
    int from, to; /* `from` is -1 once it has ended */
    bool is_terminal;
    Terminal terminal;
    Lines lines;
} Channel;

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno != EAGAIN)
            return false;
        if (written < 0)
            poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        bytes += larger(written, 0);
        size -= (size_t)larger(written, 0);
    }
    return true;
}

/* False once the channel has ended. */
static bool pass_on(Channel *channel, const regex_t *pattern, struct RelayState *state)
{
    static char chunk[CHUNK_BYTES];
    ssize_t got = read(channel->from, chunk, sizeof chunk);
    if (channel->is_terminal)
        terminal_synchronize(&channel->terminal);
    if (got <= 0)
        return false;
    size_t size = channel->is_terminal
                      ? terminal_undo_returns(&channel->terminal, chunk, (size_t)got)
                      : (size_t)got;
    if (!state->sighted_ns && lines_match(&channel->lines, pattern, chunk, size))
        __atomic_store_n(&state->sighted_ns, clock_now_ns(), __ATOMIC_RELAXED);
    bool written = write_all(channel->to, chunk, size);
    /* EPIPE means that the reader has closed its end, so no output that it wanted is lost. */
    if (!written && errno != EPIPE)
        __atomic_store_n(&state->write_problem, errno, __ATOMIC_RELAXED);
    return written;
}

/* If the reader has gone, the relay closes its own end, so the program gets the same SIGPIPE as it
 * would alone. */
static void serve(Channel *channels, const regex_t *pattern, struct RelayState *state)
{
    struct pollfd ready[RELAY_CHANNELS][2];
    for (int i = 0; i < RELAY_CHANNELS; i++) {
        ready[i][0] = (struct pollfd){channels[i].from, POLLIN, 0};
        ready[i][1] = (struct pollfd){channels[i].from < 0 ? -1 : channels[i].to, 0, 0};
    }
    if (poll(*ready, sizeof ready / sizeof **ready, IDLE_MILLISECONDS) == 0)
        __atomic_add_fetch(&state->idle_rounds, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < RELAY_CHANNELS; i++) {
        Channel *channel = &channels[i];
        if (ready[i][0].revents ? !pass_on(channel, pattern, state) : ready[i][1].revents != 0) {
            close(channel->from);
            channel->from = -1;
        } else if (channel->from >= 0 && channel->is_terminal && !ready[i][0].revents) {
            terminal_synchronize(&channel->terminal);
        }
    }
}

static _Noreturn void run_relay(Channel *channels, const regex_t *pattern, struct RelayState *state)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    /* If the relay kept the program's input open, the writer would not notice when the program
     * ends. */
    if (channels[0].from != STDIN_FILENO && channels[1].from != STDIN_FILENO)
        close(STDIN_FILENO);
    while (channels[0].from >= 0 || channels[1].from >= 0)
        serve(channels, pattern, state);
    _exit(EXIT_SUCCESS);
}

/* Returns the program's end, or -1. */
static int open_channel(Channel *channel)
{
    int ends[2];
    channel->is_terminal = isatty(channel->to);
    if (channel->is_terminal) {
        ends[1] = terminal_open(&channel->terminal, channel->to);
        ends[0] = channel->terminal.master;
    } else if (pipe2(ends, O_CLOEXEC) != 0) {
        return -1;
    }
    channel->from = ends[0];
    return ends[1];
}

bool relay_start(Relay *relay, const regex_t *pattern, const int outlets[RELAY_CHANNELS])
{
    *relay = (Relay){.inlets = {-1, -1}};
    if (outlets[0] < 0 && outlets[1] < 0)
        return true;
    Channel channels[RELAY_CHANNELS] = {{-1, .to = outlets[0]}, {-1, .to = outlets[1]}};
    for (int i = 0; i < RELAY_CHANNELS; i++)
        if (outlets[i] >= 0 && (relay->inlets[i] = open_channel(&channels[i])) < 0)
            return false;
    relay->state =
        mmap(NULL, sizeof *relay->state, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (relay->state == MAP_FAILED || (relay->pid = fork()) < 0)
        return false;
    if (!relay->pid) {
        relay_close_inlets(relay);
        run_relay(channels, pattern, relay->state);
    }
    for (int i = 0; i < RELAY_CHANNELS; i++)
        if (channels[i].from >= 0)
            close(channels[i].from);
    return true;
}

void relay_close_inlets(Relay *relay)
{
    for (int i = 0; relay->state && i < RELAY_CHANNELS; i++)
        if (relay->inlets[i] >= 0)
            close(relay->inlets[i]);
}

int64_t relay_sighted_ns(const Relay *relay)
{
    int64_t ns = relay->pid ? __atomic_load_n(&relay->state->sighted_ns, __ATOMIC_RELAXED) : 0;
    return ns ? ns : UNKNOWN;
}

/* A background process may keep writing for ever, so this waits for one second at most. */
bool relay_finish(Relay *relay)
{
    if (!relay->pid)
        return true;
    const unsigned *rounds = &relay->state->idle_rounds;
    unsigned before = __atomic_load_n(rounds, __ATOMIC_RELAXED);
    for (int64_t end_ns = clock_now_ns() + SECOND;
         waitpid(relay->pid, NULL, WNOHANG) == 0 && clock_now_ns() < end_ns &&
         __atomic_load_n(rounds, __ATOMIC_RELAXED) < before + 2;)
        poll(NULL, 0, 1);
    int problem = __atomic_load_n(&relay->state->write_problem, __ATOMIC_RELAXED);
    if (problem)
        notice("some of the program's output could not be written: %s", strerror(problem));
    return !problem;
}
