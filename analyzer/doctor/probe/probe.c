#include "probe.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    SLEEP_NS = 20000000,
    LONG_SLEEP_NS = 150000000,
    WORK_NS = 50000000
};

static int64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void sleep_briefly(ProbeAnswer *answer)
{
    bool is_sampled = getenv(PROBE_LONG_VARIABLE);
    int64_t start_ns = now_ns();
    nanosleep(&(struct timespec){0, is_sampled ? LONG_SLEEP_NS : SLEEP_NS}, NULL);
    answer->ns = now_ns() - start_ns;
    /* The sampler tries perf only on a thread that it has seen running. */
    for (int64_t end_ns = now_ns() + WORK_NS; is_sampled && now_ns() < end_ns;)
        continue;
}

/* The probe makes no context, so it takes no GPU from a job that shares the node. */
static void initialise_cuda(ProbeAnswer *answer)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*init)(unsigned) = driver ? (int (*)(unsigned))dlsym(driver, "cuInit") : NULL;
    const char *problem = init ? NULL : dlerror();
    int64_t start_ns = now_ns();
    answer->status = init ? init(0) : -1;
    answer->ns = now_ns() - start_ns;
    if (answer->status > 0) {
        int (*describe)(int, const char **) =
            (int (*)(int, const char **))dlsym(driver, "cuGetErrorString");
        if (describe)
            describe((int)answer->status, &problem);
    }
    if (problem)
        strncpy(answer->problem, problem, sizeof answer->problem - 1);
}

__attribute__((constructor)) static void probe(void)
{
    static ProbeAnswer answer;
    if (getenv(PROBE_CUDA_VARIABLE))
        initialise_cuda(&answer);
    else
        sleep_briefly(&answer);
    if (write(STDOUT_FILENO, &answer, sizeof answer) < 0)
        _exit(EXIT_FAILURE);
}
