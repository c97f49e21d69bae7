/* straggler: a library that waits for a device before main, as fabric libraries do. The rank named
 * by SLOW_RANK stands for a sick node, where the wait is long. */
#include "sample.h"

__attribute__((constructor)) static void wait_for_device(void)
{
    const char *slow_rank = getenv("SLOW_RANK");
    if (slow_rank && strtol(slow_rank, NULL, 10) == launcher_rank())
        nanosleep(&(struct timespec){.tv_nsec = 800000000}, NULL);
}
