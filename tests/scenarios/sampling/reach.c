/* reach deep|spin|thread|daemon [FILE]: computes for 400 ms of CPU time, and then makes FILE. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum {
    WORK_NS = 400 * 1000 * 1000,
    STEPS = 100000,
    DEPTH = 300,
    FRAME_BYTES = 200
};

static int has_worked_enough(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec || used.tv_nsec > WORK_NS;
}

APART static void spin(void)
{
    for (volatile int i = 0; i < STEPS; i++)
        continue;
}

static int descend_wide(unsigned path, int depth);

/* The two have frames of different sizes, so that one descent overwrites the last one's. */
/* NOLINTNEXTLINE(misc-no-recursion) */
APART static int descend(unsigned path, int depth)
{
    if (depth)
        return 1 + (path >> 16 & 1 ? descend : descend_wide)(path * 1103515245 + 1, depth - 1);
    spin();
    return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART static int descend_wide(unsigned path, int depth)
{
    volatile char room[FRAME_BYTES] = {0};
    return descend(path, depth) + room[0];
}

APART static void outermost(void)
{
    for (unsigned path = 0; !has_worked_enough(); path++)
        descend(path, DEPTH);
}

static void *work(void *unused)
{
    while (!has_worked_enough())
        spin();
    return unused;
}

int main(int count, char **arguments)
{
    pthread_t thread;
    if (strcmp(arguments[1], "daemon") == 0 && (fork() || setsid() < 0 || fork()))
        _exit(0);
    if (strcmp(arguments[1], "deep") == 0)
        outermost();
    else if (strcmp(arguments[1], "thread") != 0)
        work(NULL);
    else if (pthread_create(&thread, NULL, work, NULL) == 0)
        pthread_join(thread, NULL);
    return count > 2 && creat(arguments[2], 0600) < 0;
}
