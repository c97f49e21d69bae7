#include "model/tree/running.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum {
    FIELDS_FROM_STATE_TO_START = 19 /* in /proc/PID/stat, after the name */
};

/* In clock ticks since boot, or UNKNOWN if it has ended. */
static int64_t birth_ticks(int64_t pid)
{
    char path[64], line[1024] = "";
    snprintf(path, sizeof path, "/proc/%lld/stat", (long long)pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return UNKNOWN;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    const char *field = strrchr(line, ')');
    if (!field || text_starts_with(field, ") Z"))
        return UNKNOWN;
    for (int i = 0; field && i <= FIELDS_FROM_STATE_TO_START; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoll(field, NULL, 10) : UNKNOWN;
}

int64_t running_now_ns(const char *host, int64_t pid, int64_t seen_ns)
{
    struct utsname system;
    int64_t ticks =
        uname(&system) == 0 && text_equal(system.nodename, host) ? birth_ticks(pid) : UNKNOWN;
    if (!known(ticks))
        return UNKNOWN;
    int64_t now_ns = clock_now_ns(), suspended_ns = clock_read_ns(CLOCK_BOOTTIME) - now_ns;
    int64_t born_ns = ticks * (SECOND / sysconf(_SC_CLK_TCK)) - suspended_ns;
    return born_ns <= seen_ns + SECOND && seen_ns <= now_ns ? now_ns : UNKNOWN;
}
