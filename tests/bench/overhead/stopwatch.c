/* Runs a command once and prints what it cost, as lines of NAME VALUE.
 *
 *   stopwatch [NAME=VALUE]... PROGRAM [ARGUMENT]...
 *
 * The variables are the command's alone, so a preloaded tracer does not load into the stopwatch. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sample.h"

int main(int argc, char **argv)
{
    for (argv++; --argc > 1 && strchr(*argv, '='); argv++)
        putenv(*argv);
    pid_t pid = 0;
    int status = 0;
    struct rusage usage;
    double start_ms = now_ms();
    if (!argc || posix_spawnp(&pid, *argv, NULL, NULL, argv, environ) != 0 ||
        wait4(pid, &status, 0, &usage) != pid)
        return EXIT_FAILURE;
    printf("wall_ms %f\npeak_kib %ld\n", now_ms() - start_ms, usage.ru_maxrss);
    return status != 0;
}
