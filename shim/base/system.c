#include "base/system.h"

#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

/* No real mask blocks SIGKILL. */
#define NO_MASK UINT64_MAX

bool system_calls_forbidden;

size_t system_read_file(const char *path, char *text, size_t size)
{
    long descriptor = SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    long length = SYSTEM_CALL(SYS_read, descriptor, text, size - 1);
    SYSTEM_CALL(SYS_close, descriptor);
    text[length > 0 ? length : 0] = '\0';
    return length > 0 ? (size_t)length : 0;
}

uint32_t system_filesystem(const char *path)
{
    struct statfs status = {0};
    return SYSTEM_CALL(SYS_statfs, path, &status) == 0 ? (uint32_t)status.f_type : 0;
}

bool system_readable(uintptr_t address)
{
    /* The kernel reads the word to compare it, and is then to wake and move no waiter. */
    static int unused;
    return address && !system_calls_forbidden &&
           SYSTEM_CALL(SYS_futex, address & ~(uintptr_t)3, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &unused,
                       0) != -EFAULT;
}

uint64_t system_soft_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSTEM_CALL(SYS_prlimit64, 0, resource, NULL, &limit);
    return limit.rlim_cur;
}

uint64_t system_hold_signals(void)
{
    uint64_t held = ~(1U << (SIGSEGV - 1) | 1U << (SIGBUS - 1) | UINT64_C(1) << (SIGSYS - 1));
    uint64_t old = NO_MASK;
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_BLOCK, &held, &old, sizeof held);
    return old;
}

/* Another thread may have forbidden system calls since this one held its signals. */
void system_release_signals(uint64_t mask)
{
    if (mask != NO_MASK)
        arch_system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, 0, sizeof mask, 0, 0);
}

static struct stat first_stderr;
static bool user_reads_stderr;

void system_note_stderr(const char *users_inode)
{
    SYSTEM_CALL(SYS_fstat, STDERR_FILENO, &first_stderr);
    user_reads_stderr = !users_inode || text_number(users_inode) == first_stderr.st_ino;
}

/* Writing to a full pipe would hang the program. A broken pipe or a file at its size limit would
 * kill it, and the descriptor may by now be one of its data files. */
static bool stderr_takes(size_t bytes)
{
    struct stat status = {0};
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};
    struct timespec no_wait = {0};
    return SYSTEM_CALL(SYS_fstat, STDERR_FILENO, &status) == 0 &&
           status.st_dev == first_stderr.st_dev && status.st_ino == first_stderr.st_ino &&
           (!S_ISREG(status.st_mode) ||
            (uint64_t)status.st_size + bytes <= system_soft_limit(RLIMIT_FSIZE)) &&
           SYSTEM_CALL(SYS_ppoll, &output, 1, &no_wait) == 1 && output.revents == POLLOUT;
}

void system_write_stderr(const char *bytes, size_t size)
{
    if (stderr_takes(size))
        SYSTEM_CALL(SYS_write, STDERR_FILENO, bytes, size);
}

void system_complain(const char *part, ...)
{
    char bytes[LINE_BYTES];
    Text line = TEXT_OVER(bytes);
    text_add(&line, "firstcall: ");
    va_list parts;
    va_start(parts, part);
    text_end_line(&line, part, parts);
    va_end(parts);
    if (user_reads_stderr)
        system_write_stderr(line.bytes, line.length);
}
