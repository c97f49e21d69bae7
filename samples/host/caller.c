/* Calls one function in each of its libraries. ENTRIES lists them: X(first) X(second)... */
#include <stdio.h>

#ifndef ENTRIES
#define ENTRIES
#endif

#define X(name) int name(void);
ENTRIES
#undef X

int main(void)
{
    int called = 0;
#define X(name) called += name();
    ENTRIES
    printf("libraries called: %d\n", called);
    return 0;
}
