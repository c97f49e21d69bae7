/* Wall time, and the calling thread's CPU time and major faults. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Finds the kernel's fast clock. Until then, reading the clock is a system call. */
void clock_start(void);
int64_t clock_read_ns(clockid_t clock);
int64_t clock_major_faults(void);

/* How far this process's monotonic clock is ahead of the recording's. */
extern int64_t clock_offset_ns __attribute__((visibility("hidden")));

static inline int64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC) - clock_offset_ns;
}
