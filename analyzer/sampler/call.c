#include "sampler/call.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/text.h"
#include "sampler/name.h"
#include "sampler/peer.h"

typedef enum {
    HAS_NOTHING,
    HAS_DESCRIPTOR,
    HAS_SECOND_DESCRIPTOR,
    HAS_MAPPED_DESCRIPTOR,
    HAS_ADDRESS,
    HAS_PATH,
    HAS_PATH_AT,
    HAS_SOCKET_ADDRESS,
    HAS_PID,
    HAS_KIND_AND_PID,
    HAS_FUTEX,
    HAS_POLL_SET,
    HAS_SELECT_SET
} Shape;

typedef struct {
    const char *name;
    int number;
    Shape shape;
    Cause cause;
} CallRow;

static const CallRow rows[] = {
#define CALL(name, shape, cause) {#name, SYS_##name, HAS_##shape, CAUSE_##cause},
#include "sampler/calls.def"
#undef CALL
};

enum {
    MOST_POLLED = 4
};

typedef struct {
    Arena *scratch;
    const Watch *watch;
    WatchedProcess *process;
    Memory *memory;
    Description *description;
    uint64_t arguments[6];
    bool wants_to_send;
} Blocked;

static void take_descriptor(const Blocked *call, uint64_t descriptor)
{
    describe_descriptor(call->watch, call->process, (int)descriptor,
                        call->description->target.cause, call->description);
}

static void take_path(const Blocked *call, int directory, uint64_t address)
{
    char name[PATH_MAX], *path = call->description->path;
    pid_t pid = call->process->pid;
    if (!memory_text(call->memory, address, name, sizeof name))
        return;
    name_hide_secrets(call->process, name, sizeof name);
    *path = '\0';
    if (*name != '/' && directory == AT_FDCWD)
        proc_link(path, PATH_MAX, "/proc/%d/cwd", pid);
    else if (*name != '/')
        proc_link(path, PATH_MAX, "/proc/%d/fd/%d", pid, directory);
    size_t length = strlen(path);
    const char *rest = length && text_starts_with(name, "./") ? name + 2 : name;
    snprintf(path + length, PATH_MAX - length, "%s%s", length > 1 && *rest ? "/" : "", rest);
    describe_path(call->process, call->description);
}

/* A poll of no descriptors is a sleep. A poll of several is a wait for one peer if they all lead to
 * that peer, as a child's stdout and stderr do. */
static void take_set(const Blocked *call, const int *descriptors, size_t count)
{
    SampledTarget *target = &call->description->target, first = {0};
    const SampledTarget unknown = *target;
    target->cause = count ? CAUSE_POLL : CAUSE_SLEEP;
    for (size_t i = 0; i < count; i++) {
        take_descriptor(call, (uint64_t)descriptors[i]);
        first = i ? first : *target;
        if (target->cause != first.cause || target->other != first.other ||
            (first.cause == CAUSE_SOCKET && !text_equal(target->peer, first.peer))) {
            *target = unknown;
            return;
        }
    }
}

static void take_poll(Blocked *call)
{
    struct pollfd set[MOST_POLLED];
    int descriptors[MOST_POLLED];
    size_t count = 0, size = (uint32_t)call->arguments[1];
    if (size > MOST_POLLED ||
        !memory_read(call->memory, call->arguments[0], set, size * sizeof *set))
        return;
    for (size_t i = 0; i < size; i++)
        if (set[i].fd >= 0) {
            descriptors[count++] = set[i].fd;
            call->wants_to_send |= (set[i].events & POLLOUT) != 0;
        }
    take_set(call, descriptors, count);
}

static void take_select(Blocked *call)
{
    call->wants_to_send = call->arguments[2] != 0;
    int descriptors[MOST_POLLED], limit = (int)call->arguments[0];
    size_t count = 0;
    uint64_t bits = 0;
    for (int number = 0; number < limit && number < FD_SETSIZE; number++) {
        if (number % 64 == 0) {
            bits = 0;
            for (int set = 1; set <= 2; set++)
                if (call->arguments[set])
                    bits |= memory_word(call->memory, call->arguments[set] + (uint64_t)number / 8);
        }
        if (!(bits >> number % 64 & 1))
            continue;
        if (count == MOST_POLLED)
            return;
        descriptors[count++] = number;
    }
    if (!call->memory->refused)
        take_set(call, descriptors, count);
}

/* pthread_join waits for a word that holds the other thread's id. A mutex has its holder's id eight
 * bytes after the word. */
static void take_futex(const Blocked *call)
{
    pid_t joined = (pid_t)call->arguments[2];
    pid_t holder = (pid_t)memory_word(call->memory, call->arguments[0] + 8);
    for (const Thread *thread = call->process->threads; thread; thread = thread->next)
        if (!thread->ended &&
            (thread->inner_tid == joined || (joined == 2 && thread->inner_tid == holder)))
            call->description->target.other = thread->tid;
}

static void take_socket_address(const Blocked *call)
{
    struct sockaddr_storage address = {0};
    size_t size = (uint32_t)call->arguments[2];
    if (size <= sizeof address && memory_read(call->memory, call->arguments[1], &address, size))
        peer_of_address(call->scratch, &address, &call->description->target);
}

static void take_arguments(Blocked *call, Shape shape)
{
    const uint64_t *arguments = call->arguments;
    SampledTarget *target = &call->description->target;
    switch (shape) {
    case HAS_NOTHING:
        break;
    case HAS_DESCRIPTOR:
        take_descriptor(call, arguments[0]);
        break;
    case HAS_SECOND_DESCRIPTOR:
        take_descriptor(call, arguments[1]);
        break;
    case HAS_MAPPED_DESCRIPTOR:
        target->cause = (int)arguments[4] < 0 ? CAUSE_OTHER : target->cause;
        take_descriptor(call, arguments[4]);
        break;
    case HAS_ADDRESS:
        call_describe_fault(call->process, arguments[0], call->description);
        break;
    case HAS_PATH:
        take_path(call, AT_FDCWD, arguments[0]);
        break;
    case HAS_PATH_AT:
        take_path(call, (int)arguments[0], arguments[1]);
        break;
    case HAS_SOCKET_ADDRESS:
        take_socket_address(call);
        break;
    case HAS_PID:
        target->other = larger(watch_outer_id(call->watch, call->process, (pid_t)arguments[0]), 0);
        break;
    case HAS_KIND_AND_PID:
        target->other = arguments[0] == P_PID
                            ? watch_outer_id(call->watch, call->process, (pid_t)arguments[1])
                            : 0;
        break;
    case HAS_FUTEX:
        take_futex(call);
        break;
    case HAS_POLL_SET:
        take_poll(call);
        break;
    case HAS_SELECT_SET:
        take_select(call);
        break;
    }
}

/* NUMBER, six arguments, SP and PC; or, outside any call, -1, SP and PC. */
void call_describe(Arena *scratch, const Watch *watch, WatchedProcess *process, Memory *memory,
                   const char *text, Description *description, Snapshot *snapshot)
{
    Blocked call = {scratch, watch, process, memory, description, {0}, false};
    char *rest;
    long number = strtol(text, &rest, 10);
    for (size_t i = 0; number >= 0 && i < COUNT_OF(call.arguments); i++)
        call.arguments[i] = strtoull(rest, &rest, 16);
    snapshot->sp = strtoull(rest, &rest, 16);
    snapshot->pc = strtoull(rest, &rest, 16);
    snapshot->fp = snapshot->link = snapshot->stack_bytes = 0;
    description->target = (SampledTarget){.cause = number < 0 ? CAUSE_PAGE_FAULT : CAUSE_OTHER};
    for (const CallRow *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (row->number != number)
            continue;
        description->target = (SampledTarget){row->cause, .call = row->name};
        take_arguments(&call, row->shape);
        /* A socket is remembered as it was first seen, which may have been while it connected. */
        if (description->target.cause == CAUSE_CONNECT && row->cause != CAUSE_CONNECT &&
            !call.wants_to_send)
            description->target.cause = CAUSE_SOCKET;
        return;
    }
    if (number >= 0)
        description->target.call = arena_printf(scratch, "system call %ld", number);
}

Cause call_cause_of_channel(const char *channel)
{
    static const struct {
        const char *part;
        Cause cause;
    } parts[] = {
        {"nanosleep", CAUSE_SLEEP}, {"do_wait", CAUSE_CHILD},    {"pipe", CAUSE_PIPE},
        {"futex", CAUSE_THREAD},    {"locks_", CAUSE_LOCK},      {"setlk", CAUSE_LOCK},
        {"poll", CAUSE_POLL},       {"select", CAUSE_POLL},      {"sigsuspend", CAUSE_SIGNAL},
        {"folio_wait", CAUSE_READ}, {"wait_on_page", CAUSE_READ}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(channel, parts[i].part))
            return parts[i].cause;
    return CAUSE_OTHER;
}

bool call_describe_fault(WatchedProcess *process, uint64_t address, Description *description)
{
    const Mapping *mapping = space_find(&process->space, address);
    if (!mapping || *mapping->path != '/')
        return false;
    snprintf(description->path, PATH_MAX, "%s", mapping->path);
    description->target = (SampledTarget){.cause = CAUSE_PAGE_FAULT};
    describe_path(process, description);
    return true;
}
