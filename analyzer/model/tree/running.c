#include "model/tree/running.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/proc_stat.h"
#include "base/text.h"

/* Since boot, or UNKNOWN if it has ended. */
static int64_t birth_ns(int64_t pid)
{
    char path[64], line[PROC_STAT_BYTES] = "";
    snprintf(path, sizeof path, "/proc/%lld/stat", (long long)pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return UNKNOWN;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    ProcStat stat;
    return proc_stat_parse(line, &stat) ? stat.born_ns : UNKNOWN;
}

int64_t running_now_ns(const char *host, int64_t pid, int64_t seen_ns)
{
    struct utsname system;
    int64_t since_boot_ns =
        uname(&system) == 0 && text_equal(system.nodename, host) ? birth_ns(pid) : UNKNOWN;
    if (!known(since_boot_ns))
        return UNKNOWN;
    int64_t now_ns = clock_now_ns(), suspended_ns = clock_read_ns(CLOCK_BOOTTIME) - now_ns;
    int64_t born_ns = since_boot_ns - suspended_ns;
    return born_ns <= seen_ns + SECOND && seen_ns <= now_ns ? now_ns : UNKNOWN;
}
