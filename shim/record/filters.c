#include "record/filters.h"

#include <linux/prctl.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/process.h"
#include "base/system.h"
#include "base/text.h"
#include "record/format.h"

enum {
    CHUNK_BYTES = 2048,
    KEPT_LINE_BYTES = 32
};

typedef struct {
    uint64_t filters; /* 1 stands for any number, unless `is_counted` */
    uint64_t parent;
    bool is_counted;      /* as it is from Linux 5.9 on */
    bool may_add_filters; /* with no privilege: it has no_new_privs */
} Status;

static void read_line(const char *line, Status *status)
{
    const char *value;
    if ((value = text_after(line, "Seccomp:\t")))
        status->filters = text_number(value) != SECCOMP_MODE_DISABLED;
    else if ((value = text_after(line, "Seccomp_filters:\t")))
        status->filters = text_number(value);
    else if ((value = text_after(line, "PPid:\t")))
        status->parent = text_number(value);
    else if ((value = text_after(line, "NoNewPrivs:\t")))
        status->may_add_filters = text_number(value);
    status->is_counted |= text_after(line, "Seccomp_filters:") != NULL;
}

/* Line by line, since the list of groups may have any length. */
static bool read_status(const char *path, Status *status)
{
    char chunk[CHUNK_BYTES], line[KEPT_LINE_BYTES];
    size_t length = 0;
    long file = SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), size = CHUNK_BYTES;
    if (file < 0)
        return false;
    while (size == CHUNK_BYTES) {
        size = SYSTEM_CALL(SYS_read, file, chunk, sizeof chunk);
        for (long i = 0; i < size; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): read() set it */
            if (chunk[i] == '\n') {
                line[length] = '\0';
                read_line(line, status);
                length = 0;
            } else if (length + 1 < sizeof line) {
                line[length++] = chunk[i];
            }
        }
    }
    SYSTEM_CALL(SYS_close, file);
    return true;
}

/* The calls of arch_system_call() here bypass SYSTEM_CALL's list: none is made once the program
 * runs. */
static Status own_status(void)
{
    Status status = {0};
    if (!read_status("/proc/self/status", &status))
        status.filters = arch_system_call(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0, 0, 0) > 0;
    return status;
}

/* A parent that has the same filters has forked under them. */
static bool may_fork(const Status *own)
{
    char path[sizeof "/proc/4294967295/status"];
    Text text = TEXT_OVER(path);
    text_add(&text, "/proc/");
    text_add_number(&text, own->parent);
    text_add(&text, "/status");
    Status parent = {0};
    return read_status(path, &parent) && parent.filters == own->filters;
}

/* A limit of one byte stops a core file, and a core that is piped to a program too. With every bit
 * of its arguments set, each call fails or does nothing, and has any flag that a filter forbids. */
static void try_calls(void)
{
    SYSTEM_CALL(SYS_prlimit64, 0, RLIMIT_CORE, (&(struct rlimit){1, 1}), NULL);
    for (const uint16_t *number = __start_system_calls; number < __stop_system_calls; number++)
        arch_system_call(*number, -1, -1, -1, -1, -1, -1);
    arch_system_call(SYS_exit_group, 0, 0, 0, 0, 0, 0);
}

/* The child ends without a signal, so the program never hears of it. An emulator refuses such a
 * child, and Valgrind would report its arguments; under either, the filters judge other calls than
 * the shim's. */
static bool child_survives(void)
{
    const char *preloads = process_variable("LD_PRELOAD");
    if (preloads && text_find(preloads, "vgpreload_"))
        return true;
    long child = arch_system_call(SYS_clone, CLONE_UNTRACED, 0, 0, 0, 0, 0);
    if (child == 0)
        try_calls();
    int status = -1;
    while (child > 0 &&
           arch_system_call(SYS_wait4, child, (long)&status, __WALL, 0, 0, 0) == -EINTR)
        continue;
    return status == 0 || child == -EINVAL;
}

static void write_count(char *const *environment, uint64_t count)
{
    for (; environment && *environment; environment++) {
        char *digits = (char *)text_after(*environment, FORMAT_SECCOMP_VARIABLE "=");
        for (size_t i = digits ? text_length(digits) : 0; i; count /= 10)
            digits[--i] = (char)('0' + count % 10);
        if (digits)
            return;
    }
}

const char *filters_danger(void)
{
    Status own = own_status();
    const char *harmless = own.filters ? process_variable(FORMAT_SECCOMP_VARIABLE) : NULL;
    if (own.filters && !own.is_counted && own.may_add_filters)
        return "it has seccomp filters, and this kernel does not say whether they are the known "
               "ones";
    if (!own.filters || (harmless && text_number(harmless) == own.filters))
        return NULL;
    if (!may_fork(&own))
        return "it was started under a seccomp filter that the shim cannot try";
    if (!child_survives()) {
        filters_switch_off(process.environment);
        return "a seccomp filter forbids system calls that recording needs";
    }
    write_count(process.environment, own.filters);
    return NULL;
}

bool filters_allow_child(void)
{
    Status own = own_status();
    return !own.filters || may_fork(&own);
}

void filters_vouch(char *const *environment)
{
    Status own = {0};
    if (read_status("/proc/self/status", &own))
        write_count(environment, own.filters);
}

void filters_switch_off(char *const *environment)
{
    static const char off[] = "FIRSTCALL_OFF=";
    for (; environment && *environment; environment++)
        if (text_after(*environment, "FIRSTCALL_OUT=") ||
            text_after(*environment, "FIRSTCALL_TREE="))
            memcpy(*environment, off, sizeof off - 1);
}
