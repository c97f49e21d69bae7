#include "base/debug.h"

#include <sys/resource.h>

#include "base/process.h"
#include "base/system.h"
#include "base/text.h"

static bool enabled;
static LARGE char path[PATH_BYTES];

bool debug_start(void)
{
    const char *value = process_variable("FIRSTCALL_DEBUG");
    enabled = value && *value && !text_equal(value, "0");
    if (enabled && text_find(value, "/"))
        text_add_absolute(&(Text){path, sizeof path, 0}, value);
    return enabled;
}

/* Only a regular file, and within the limit on size: any other write could raise a signal. */
static void append(const Text *line)
{
    struct stat status = {0};
    long file =
        SYSTEM_CALL(SYS_openat, AT_FDCWD, path,
                    O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (file < 0)
        return;
    if (SYSTEM_CALL(SYS_fstat, file, &status) == 0 && S_ISREG(status.st_mode) &&
        (uint64_t)status.st_size + line->length <= system_soft_limit(RLIMIT_FSIZE))
        SYSTEM_CALL(SYS_write, file, line->bytes, line->length);
    SYSTEM_CALL(SYS_close, file);
}

void debug_log(const char *part, ...)
{
    if (!enabled)
        return;
    char bytes[LINE_BYTES];
    Text line = TEXT_OVER(bytes);
    text_add(&line, "firstcall[");
    text_add_number(&line, (uint64_t)system_pid());
    text_add(&line, "]: ");
    va_list parts;
    va_start(parts, part);
    text_end_line(&line, part, parts);
    va_end(parts);
    if (*path)
        append(&line);
    else
        system_write_stderr(line.bytes, line.length);
}
