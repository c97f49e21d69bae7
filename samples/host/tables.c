/* slow-constructor: a library that computes its tables before main, needed or not.
 * With TABLES=lazy it leaves them until they are used. */
#include "sample.h"

#ifndef CONSTRUCTOR_MS
#define CONSTRUCTOR_MS 100
#endif

static volatile unsigned table[1 << 14];

__attribute__((constructor)) static void compute_tables(void)
{
    const char *mode = getenv("TABLES");
    if (mode && strcmp(mode, "lazy") == 0)
        return;
    double end_ms = clock_ms(CLOCK_THREAD_CPUTIME_ID) + CONSTRUCTOR_MS;
    while (clock_ms(CLOCK_THREAD_CPUTIME_ID) < end_ms)
        for (unsigned i = 0; i < sizeof table / sizeof *table; i++)
            table[i] = table[i] * 31 + i;
}
