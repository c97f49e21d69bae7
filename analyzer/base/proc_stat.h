/* The fields of /proc/PID/stat and /proc/PID/task/TID/stat. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PROC_STAT_BYTES = 1024
};

typedef struct {
    const char *name; /* within the text */
    char state;
    int cpu; /* on which it last ran */
    int64_t major_faults, user_ns, system_ns;
    int64_t born_ns; /* since boot */
    uint64_t stack_start;
} ProcStat;

/* Parses the file's text in place. False if it is malformed, or if the process or thread has
 * ended. */
bool proc_stat_parse(char *text, ProcStat *stat);
