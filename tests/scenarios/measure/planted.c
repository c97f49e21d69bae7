/* A library that sleeps in its constructor and while it is relocated, and says for how long. */
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>

static long relocation_ns, constructor_ns;

/* A resolver runs before its library can call another. */
static void raw_call(long number, long first, long second)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second) : "rcx", "r11", "memory");
}

static long sleep_ms(long ms)
{
    struct timespec before = {0}, after = {0}, pause = {0, ms * 1000000};
    raw_call(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&before);
    raw_call(SYS_nanosleep, (long)&pause, 0);
    raw_call(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&after);
    return (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec;
}

static void nothing(void)
{
}

__attribute__((used)) static void (*resolve(void))(void)
{
    relocation_ns = sleep_ms(40);
    return nothing;
}

static void resolved(void) __attribute__((ifunc("resolve")));
void (*planted_pointer)(void) = resolved;

__attribute__((constructor)) static void construct(void)
{
    constructor_ns = sleep_ms(60);
}

__attribute__((destructor)) static void confess(void)
{
    FILE *file = fopen("planted", "w");
    if (!file)
        return;
    fprintf(file, "%ld %ld\n", relocation_ns, constructor_ns);
    fclose(file);
}
