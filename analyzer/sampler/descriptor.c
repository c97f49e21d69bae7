#include "sampler/descriptor.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "sampler/peer.h"

enum {
    MOST_DESCRIPTORS = 256,
    LARGE_FILE_BYTES = 1024 * 1024,
    REMEMBERED_NS = 200 * MILLISECOND
};

/* The kernel writes a space as \040. */
static const char *unescape(Arena *arena, const char *word)
{
    char *text = arena_strndup(arena, word, strcspn(word, " ")), *out = text;
    for (const char *in = text; *in; in++) {
        bool escaped = *in == '\\' && strspn(in + 1, "01234567") >= 3;
        *out++ = (char)(escaped ? (in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0') : *in);
        in += escaped ? 3 : 0;
    }
    *out = '\0';
    return text;
}

static bool take_mount(void *context, char *line)
{
    WatchedProcess *process = context;
    for (int word = 1; word <= 2; word++)
        *ARRAY_PUSH(&process->arena, &process->mounts) =
            unescape(&process->arena, proc_word(line, word));
    return true;
}

void describe_path(WatchedProcess *process, Description *description)
{
    const char *path = description->target.path = description->path;
    if (!process->mounts.count)
        proc_each_line(process->pid, "mounts", take_mount, process);
    size_t longest = 0;
    for (size_t i = 0; *path == '/' && i + 1 < process->mounts.count; i += 2) {
        const char *directory = process->mounts.items[i];
        size_t length = strlen(directory);
        if (length >= longest && text_starts_with(path, directory) &&
            (length == 1 || !path[length] || path[length] == '/')) {
            longest = length;
            description->target.mount = directory;
            description->target.detail = process->mounts.items[i + 1];
        }
    }
}

static bool examine(pid_t pid, int descriptor, struct statx *status)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, descriptor);
    return statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO | STATX_SIZE, status) ==
           0;
}

/* The descriptor's access mode, or -1. */
static int read_mode(pid_t pid, int descriptor, int64_t *position)
{
    char info[128];
    const char *flags = proc_read(info, sizeof info, "/proc/%d/fdinfo/%d", pid, descriptor)
                            ? strstr(info, "flags:")
                            : NULL;
    *position = proc_labelled(info, "pos:");
    return flags ? (int)strtol(flags + strlen("flags:"), NULL, 8) & O_ACCMODE : -1;
}

static pid_t find_far_end(const Watch *watch, const WatchedProcess *process, int descriptor,
                          const char *pipe)
{
    int64_t position;
    int mode = read_mode(process->pid, descriptor, &position), numbers[MOST_DESCRIPTORS];
    for (size_t i = 0; i < watch->count; i++) {
        pid_t pid = watch->processes[i]->pid;
        char link[PATH_MAX];
        for (size_t n = pid == process->pid ? 0 : proc_list(pid, "fd", numbers, COUNT_OF(numbers));
             n--;)
            if (proc_link(link, sizeof link, "/proc/%d/fd/%d", pid, numbers[n]) &&
                text_equal(link, pipe) && read_mode(pid, numbers[n], &position) != mode)
                return pid;
    }
    return 0;
}

typedef struct {
    char inode[32];
    pid_t waiter, holder;
} LockSearch;

/* 1: FLOCK ADVISORY WRITE PID MAJOR:MINOR:INODE START END; a waiter's line has "->" too. */
static bool take_lock(void *context, char *line)
{
    LockSearch *search = context;
    if (strstr(line, search->inode) && !strstr(line, "->") &&
        proc_number(line, 4) != search->waiter)
        search->holder = (pid_t)larger(proc_number(line, 4), 0);
    return !search->holder;
}

typedef struct {
    int64_t found_ns;
    SampledTarget target;
    char name[16];
} CachedPeer;

/* Finding the process at the other end can take milliseconds, so the answer is cached. */
static void describe_other_end(const Watch *watch, WatchedProcess *process, int descriptor,
                               uint64_t inode, Description *description)
{
    SampledTarget *target = &description->target;
    char key[48];
    snprintf(key, sizeof key, "%d %" PRIu64, target->cause, inode);
    void **slot = map_at(&process->arena, &process->descriptions, key);
    bool is_new = !*slot;
    CachedPeer *known = *slot = is_new ? ARENA_NEW(&process->arena, CachedPeer) : *slot;
    if (is_new && target->cause == CAUSE_SOCKET) {
        peer_of_socket(&process->arena, process->pid, descriptor, inode, &known->target);
    } else if (target->cause != CAUSE_SOCKET && clock_now_ns() - known->found_ns > REMEMBERED_NS) {
        LockSearch search = {.waiter = process->pid};
        snprintf(search.inode, sizeof search.inode, ":%" PRIu64 " ", inode);
        if (target->cause == CAUSE_LOCK)
            proc_each_line(process->pid, "../locks", take_lock, &search);
        else
            search.holder = find_far_end(watch, process, descriptor, description->path);
        proc_read(known->name, sizeof known->name, "/proc/%d/comm", search.holder);
        known->name[strcspn(known->name, "\n")] = '\0';
        known->target = (SampledTarget){target->cause, search.holder, .detail = known->name};
        known->found_ns = clock_now_ns();
    }
    const char *call = target->call;
    *target = known->target;
    target->call = call;
    if (*description->path == '/')
        target->path = description->path;
}

void describe_descriptor(const Watch *watch, WatchedProcess *process, int descriptor,
                         Cause file_cause, Description *description)
{
    SampledTarget *target = &description->target;
    struct statx status;
    if (!proc_link(description->path, PATH_MAX, "/proc/%d/fd/%d", process->pid, descriptor) ||
        !examine(process->pid, descriptor, &status))
        return;
    unsigned type = status.stx_mode & S_IFMT;
    target->cause = text_starts_with(description->path, "anon_inode:") ? CAUSE_POLL
                    : type == S_IFIFO                                  ? CAUSE_PIPE
                    : type == S_IFSOCK                                 ? CAUSE_SOCKET
                    : type == S_IFCHR && file_cause != CAUSE_LOCK      ? CAUSE_DEVICE
                                                                       : file_cause;
    if (target->cause == CAUSE_PIPE || target->cause == CAUSE_SOCKET || target->cause == CAUSE_LOCK)
        describe_other_end(watch, process, descriptor, status.stx_ino, description);
    else if (target->cause == CAUSE_DEVICE)
        target->path = description->path;
    else if (target->cause != CAUSE_POLL)
        describe_path(process, description);
}

/* Picks a file whose position has moved. pread() and one long read() move no position, so failing
 * that it picks the last opened large file that is not at its end. */
bool describe_open_file(WatchedProcess *process, Description *description)
{
    int numbers[MOST_DESCRIPTORS], chosen = -1;
    size_t left = COUNT_OF(process->positions);
    for (size_t n = proc_list(process->pid, "fd", numbers, COUNT_OF(numbers)); n-- && left;) {
        struct statx status;
        int64_t position;
        if (!examine(process->pid, numbers[n], &status) || !S_ISREG(status.stx_mode) ||
            status.stx_size < LARGE_FILE_BYTES ||
            read_mode(process->pid, numbers[n], &position) == O_WRONLY)
            continue;
        __typeof__(*process->positions) *last = &process->positions[--left];
        bool moved = last->descriptor == numbers[n] && last->position != position;
        last->descriptor = numbers[n];
        last->position = position;
        if (moved || (chosen < 0 && position < (int64_t)status.stx_size))
            chosen = numbers[n];
        if (moved)
            break;
    }
    if (chosen < 0 ||
        !proc_link(description->path, PATH_MAX, "/proc/%d/fd/%d", process->pid, chosen))
        return false;
    description->target = (SampledTarget){CAUSE_RUNNING, .call = "read"};
    describe_path(process, description);
    return true;
}
