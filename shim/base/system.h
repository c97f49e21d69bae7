/* Raw system calls. The shim runs before libc is ready and must leave errno alone, so it makes its
 * own. Each returns the result, or a negated error number. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "arch.h"

#pragma GCC visibility push(hidden)
/* Set once a seccomp filter would punish the shim. Every call then fails without being made. */
extern bool system_calls_forbidden;
/* The number of every call that the shim can make, which the linker gathers. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*): the linker's names */
extern const uint16_t __start_system_calls[], __stop_system_calls[];
#pragma GCC visibility pop

#define SYSTEM_CALL_(number, a, b, c, d, e, f, ...)                                              \
    __extension__({                                                                              \
        __attribute__((section("system_calls"), used)) static const uint16_t listed_ = (number); \
        system_calls_forbidden ? -ENOSYS                                                         \
                               : arch_system_call(number, (long)(a), (long)(b), (long)(c),       \
                                                  (long)(d), (long)(e), (long)(f));              \
    })
#define SYSTEM_CALL(...) SYSTEM_CALL_(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

#define EXPORT __attribute__((visibility("default")))
/* For zeroed arrays. The linker puts them after the small variables, which then share one page:
 * each page that a process touches costs it a fault. */
#define LARGE __attribute__((section(".bss.large")))
#define COUNT_OF(table) (sizeof(table) / sizeof(__typeof__((table)[0])))

enum {
    PATH_BYTES = 4096,
    LINE_BYTES = 512
};

static inline int system_pid(void)
{
    return (int)SYSTEM_CALL(SYS_getpid);
}

/* On the 64-bit CPUs that the shim supports, libc's struct stat is the kernel's. */
static inline bool system_stat(const char *path, struct stat *status)
{
    return SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, path, status, 0) == 0;
}

static inline bool system_access(const char *path, int mode)
{
    return SYSTEM_CALL(SYS_faccessat, AT_FDCWD, path, mode) == 0;
}

/* Reads the start of a small file as a string. Returns its length: 0 if it is unreadable. */
size_t system_read_file(const char *path, char *text, size_t size);
/* statfs's f_type, or 0. */
uint32_t system_filesystem(const char *path);
/* Whether the eight bytes at `address` can be read, found without touching them. */
bool system_readable(uintptr_t address);
uint64_t system_soft_limit(int resource);
/* Blocks the thread's signals, but for those that its own faults raise, and returns the old mask.
 */
uint64_t system_hold_signals(void);
void system_release_signals(uint64_t mask);
/* Notes which file stderr is, before the program can give its number to another. Unless
 * `users_inode` is NULL or that file's, system_complain() will say nothing. */
void system_note_stderr(const char *users_inode);
/* Writes nothing if it could hang or harm the program. */
void system_write_stderr(const char *bytes, size_t size);
/* Prints "firstcall: " and the parts, up to a NULL, as one line on stderr. */
__attribute__((sentinel)) void system_complain(const char *part, ...);
