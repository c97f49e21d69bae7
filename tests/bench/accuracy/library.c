/* A library with some work in its constructor. It is a fixed amount, not a fixed time, so it is as
 * noisy as the machine. With PLANT_IN it also wastes PLANT_NS there, or in its relocation. */
#include <time.h>

enum {
    NOWHERE,
    CONSTRUCTORS,
    RELOCATE,
    PASSES = 3
};

#ifndef PLANT_IN
#define PLANT_IN NOWHERE
#define PLANT_NS 0
#endif

static volatile unsigned table[1 << 18];

static long long now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void waste_if_in(int place)
{
    for (long long end_ns = now_ns() + PLANT_NS; place == PLANT_IN && now_ns() < end_ns;)
        continue;
}

static void nothing(void)
{
}

/* ld.so calls this while it relocates the library. */
__attribute__((used)) static void (*resolve(void))(void)
{
    waste_if_in(RELOCATE);
    return nothing;
}

__attribute__((visibility("hidden"), ifunc("resolve"))) void resolved(void);

__attribute__((constructor)) static void construct(void)
{
    resolved();
    for (unsigned pass = 0; pass < PASSES; pass++)
        for (unsigned i = 0; i < sizeof table / sizeof *table; i++)
            table[i] = table[i] * 31 + i;
    waste_if_in(CONSTRUCTORS);
}
