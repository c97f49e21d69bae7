#include "base/system.h"

#include <poll.h>
#include <stdarg.h>
#include <sys/statfs.h>
#include <time.h>

#include "base/text.h"

bool system_read_file(const char *path, char *text, size_t size)
{
    long descriptor = SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    long length = SYSTEM_CALL(SYS_read, descriptor, text, size - 1);
    SYSTEM_CALL(SYS_close, descriptor);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

uint32_t system_filesystem(const char *path)
{
    struct statfs status = {0};
    return SYSTEM_CALL(SYS_statfs, path, &status) == 0 ? (uint32_t)status.f_type : 0;
}

bool system_readable(uintptr_t address)
{
    /* The kernel reads the signal set before it looks at the meaningless `how`, so this fails with
     * EFAULT or with EINVAL, and changes nothing. */
    return address && SYSTEM_CALL(SYS_rt_sigprocmask, -1, address, NULL, 8) != -EFAULT;
}

void system_complain(const char *part, ...)
{
    char line[512];
    Text text = TEXT_OVER(line);
    text_add(&text, "firstcall: ");
    va_list parts;
    va_start(parts, part);
    for (; part; part = va_arg(parts, const char *))
        text_add(&text, part);
    va_end(parts);
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)line[i] < ' ')
            line[i] = '?';
    line[text.length] = '\n';

    /* Writing to a full pipe would hang the program, and to a broken one would kill it. */
    struct pollfd output = {.fd = 2, .events = POLLOUT};
    struct timespec no_wait = {0};
    if (SYSTEM_CALL(SYS_ppoll, &output, 1, &no_wait) == 1 && output.revents == POLLOUT)
        SYSTEM_CALL(SYS_write, 2, line, text.length + 1);
}
