/* Linked into a program that is recorded without a launcher, and so without samples. At its exit it
 * adds its time in the run queue, in ns, to the file $QUEUE_LOG, which `patiently` reads. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((destructor)) static void log_time_in_queue(void)
{
    const char *path = getenv("QUEUE_LOG");
    FILE *counters = path ? fopen("/proc/self/schedstat", "r") : NULL;
    if (!counters)
        return;
    char queue_ns[24];
    FILE *log = fscanf(counters, "%*s %23s", queue_ns) == 1 ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", queue_ns);
        fclose(log);
    }
    fclose(counters);
}
