/* A library whose constructor does nothing but nap. How long that really took is logged later, as
 * the fakes log their delays, so that the logging is no part of it. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static struct timespec start, end;

__attribute__((constructor)) static void nap(void)
{
    clock_gettime(CLOCK_MONOTONIC, &start);
    nanosleep(&(struct timespec){0, 200000000}, NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
}

__attribute__((destructor)) static void log_nap(void)
{
    FILE *log = fopen(getenv("FAKE_CUDA_LOG"), "a");
    fprintf(log, "nap %ld\n",
            (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
    fclose(log);
}
