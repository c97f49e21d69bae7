/* Stands in for calloc, as jemalloc and the sanitizers do. Called before libc is ready, they would
 * miss their settings or crash. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *__libc_calloc(size_t count, size_t size);

static int early_calls;

void *calloc(size_t count, size_t size)
{
    early_calls += !environ;
    return __libc_calloc(count, size);
}

int main(void)
{
    printf("early calls: %d\n", early_calls);
    return 0;
}
