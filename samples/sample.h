/* What the samples share. A sample whose twin is an argument runs cured when given "cured". */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* For CUDA, its libraries and MPI, whose calls all return 0 on success. */
#define CHECK(call) check_status((int)(call), #call, __FILE__, __LINE__)

static inline void check_status(int status, const char *call, const char *file, int line)
{
    if (status == 0)
        return;
    fprintf(stderr, "%s:%d: %s failed with status %d\n", file, line, call, status);
    exit(EXIT_FAILURE);
}

static inline bool is_cured(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "cured") != 0)) {
        fprintf(stderr, "usage: %s [cured]\n", argv[0]);
        exit(EXIT_FAILURE);
    }
    return argc == 2;
}

static inline double clock_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double now_ms(void)
{
    return clock_ms(CLOCK_MONOTONIC);
}

/* The rank that mpirun or srun gave this process, or 0. */
static inline int launcher_rank(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *rank = getenv(names[i]);
        if (rank)
            return (int)strtol(rank, NULL, 10);
    }
    return 0;
}
