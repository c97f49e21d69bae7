/* Notes the file lock that a process polled for longest, and who held it.
 *
 * A program that polls is asleep whenever it is sampled, often with the file closed. Only its
 * failed tries show what it waits for. The facts are polled_lock, polled_lock_holder, and the times
 * of the first try and of the latest, polled_lock_from_ns and polled_lock_until_ns. */
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "record/context.h"
#include "record/module.h"
#include "record/recorder.h"

enum {
    LEAST_POLLING_NS = 20000000,
    NOTES_PER_DOUBLING = 8,
    PID_FIELD = 4, /* of a line of /proc/locks, which then has DEVICE:INODE */
    MOST_LOCKS_BYTES = 64 * 1024,
    NAME_BYTES = 64
};

typedef enum {
    LOCK_BY_FCNTL,
    LOCK_BY_FLOCK,
    LOCK_BY_LOCKF
} LockKind;

static const Entry entries[] = {{"fcntl", 0, LOCK_BY_FCNTL},
                                {"fcntl64", 0, LOCK_BY_FCNTL},
                                {"flock", 0, LOCK_BY_FLOCK},
                                {"lockf", 0, LOCK_BY_LOCKF},
                                {"lockf64", 0, LOCK_BY_LOCKF}};

/* The lock that is being polled. `inode` is 0 if there is none. */
static struct {
    uint64_t device, inode;
    int64_t from_ns, noted_ns;
} polled;
static int64_t longest_ns;

static const char *skip_fields(const char *line, int count)
{
    while (count-- > 0) {
        while (*line > ' ')
            line++;
        while (*line == ' ')
            line++;
    }
    return line;
}

/* The kernel gives a page for each read. */
static const char *read_locks(void)
{
    static LARGE char locks[MOST_LOCKS_BYTES];
    size_t size = 0;
    long descriptor = SYSTEM_CALL(SYS_openat, AT_FDCWD, "/proc/locks", O_RDONLY | O_CLOEXEC);
    for (long got = descriptor >= 0; got > 0; size += got > 0 ? (size_t)got : 0)
        got = SYSTEM_CALL(SYS_read, descriptor, locks + size, sizeof locks - 1 - size);
    if (descriptor >= 0)
        SYSTEM_CALL(SYS_close, descriptor);
    locks[size] = '\0';
    return locks;
}

/* The pid, or 0 if it is on another host, or the lock belongs to no one process. */
static uint64_t find_holder(uint64_t inode)
{
    for (const char *line = read_locks(), *end; (end = text_find(line, "\n")); line = end + 1) {
        const char *pid = skip_fields(line, PID_FIELD), *number = skip_fields(pid, 1);
        for (const char *at = number; *at > ' '; at++)
            number = *at == ':' ? at + 1 : number;
        if (text_number(number) == inode && text_number(pid))
            return text_number(pid);
    }
    return 0;
}

static void note_holder(uint64_t pid)
{
    char path[NAME_BYTES], name[NAME_BYTES], words[2 * NAME_BYTES];
    Text file = TEXT_OVER(path), holder = TEXT_OVER(words);
    text_add(&file, "/proc/");
    text_add_number(&file, pid);
    text_add(&file, "/comm");
    size_t length = pid ? system_read_file(path, name, sizeof name) : 0;
    if (pid) {
        text_add(&holder, "pid ");
        text_add_number(&holder, pid);
    }
    if (length > 1) {
        text_add(&holder, ", ");
        text_add_bytes(&holder, name, length - 1);
    }
    context_own_fact("polled_lock_holder", words);
}

static void note_time(const char *fact, int64_t ns)
{
    char number[NAME_BYTES];
    Text text = TEXT_OVER(number);
    text_add_number(&text, (uint64_t)ns);
    context_own_fact(fact, number);
}

static void note_lock(int descriptor)
{
    static LARGE char path[PATH_BYTES];
    char name[NAME_BYTES];
    Text link = TEXT_OVER(name);
    text_add(&link, "/proc/self/fd/");
    text_add_number(&link, (uint64_t)descriptor);
    long length = SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, name, path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    context_own_fact("polled_lock", path);
    note_holder(find_holder(polled.inode));
    note_time("polled_lock_from_ns", polled.from_ns);
}

static void note_try(Thread *thread, int descriptor, bool failed)
{
    struct stat status = {0};
    if (SYSTEM_CALL(SYS_newfstatat, descriptor, "", &status, AT_EMPTY_PATH))
        return;
    int64_t now_ns = thread->entered_ns;
    if (status.st_ino != polled.inode || status.st_dev != polled.device) {
        if (failed)
            polled = (__typeof__(polled)){status.st_dev, status.st_ino, now_ns, 0};
        return;
    }
    int64_t ns = now_ns - polled.from_ns;
    bool is_due =
        failed ? now_ns - polled.noted_ns > ns / NOTES_PER_DOUBLING : polled.noted_ns != 0;
    if (ns > LEAST_POLLING_NS && ns > longest_ns && is_due) {
        if (!polled.noted_ns)
            note_lock(descriptor);
        note_time("polled_lock_until_ns", polled.noted_ns = now_ns);
        longest_ns = ns;
        thread->wants_flush = true;
    }
    polled.inode = failed ? polled.inode : 0;
}

static Action enter(Call *call)
{
    int command = (int)call->arguments[1];
    LockKind kind = call->hook->entry->kind;
    bool is_try = kind == LOCK_BY_FLOCK   ? command & LOCK_NB
                  : kind == LOCK_BY_LOCKF ? command == F_TLOCK
                                          : command == F_SETLK || command == F_OFD_SETLK;
    return is_try && !recorder.stopped ? CALL_TARGET : JUMP_TO_TARGET;
}

/* After a try that is never repeated, a database's many other locks must not each cost a stat. */
static Action leave(Call *call)
{
    static int failed_descriptor = -1;
    int descriptor = (int)call->arguments[0];
    bool failed = (int)call->result != 0;
    Thread *thread = failed || descriptor == failed_descriptor ? recorder_enter() : NULL;
    if (thread) {
        failed_descriptor = failed ? descriptor : -1;
        note_try(thread, descriptor, failed);
        recorder_leave(thread);
    }
    return RETURN_TO_CALLER;
}

static const Handler *handler_for(const Entry *entry)
{
    static const Handler handler = {enter, leave};
    (void)entry;
    return &handler;
}

static void forget(void)
{
    polled.inode = 0;
    longest_ns = 0;
}

const Module locks_module = {
    .entries = entries, .entry_count = COUNT_OF(entries), .handler = handler_for, .forget = forget};
