#include "base/proc_stat.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/figure.h"

/* As proc(5) numbers them. */
enum {
    FIELD_STATE = 3,
    FIELD_MAJOR_FAULTS = 12,
    FIELD_USER = 14,
    FIELD_SYSTEM = 15,
    FIELD_BORN = 22,
    FIELD_STACK_START = 28,
    FIELD_CPU = 39
};

/* "PID (NAME) STATE NUMBER...", where the name may hold anything. */
bool proc_stat_parse(char *text, ProcStat *stat)
{
    char *name = strchr(text, '('), *end = name ? strrchr(name, ')') : NULL;
    if (!end || !end[1] || !end[2] || end[2] == 'Z' || end[2] == 'X')
        return false;
    *end = '\0';
    int64_t fields[FIELD_CPU + 1], tick_ns = SECOND / sysconf(_SC_CLK_TCK);
    char *rest = end + 3;
    for (int i = FIELD_STATE + 1; i <= FIELD_CPU; i++)
        fields[i] = strtoll(rest, &rest, 10);
    *stat = (ProcStat){name + 1,
                       end[2],
                       (int)fields[FIELD_CPU],
                       fields[FIELD_MAJOR_FAULTS],
                       fields[FIELD_USER] * tick_ns,
                       fields[FIELD_SYSTEM] * tick_ns,
                       fields[FIELD_BORN] * tick_ns,
                       (uint64_t)fields[FIELD_STACK_START]};
    return true;
}
