/* Prints the cycle counter's rate in kHz: ld.so's statistics are in its cycles. */
#include <x86intrin.h>

#include "sample.h"

int main(void)
{
    double start_ms = now_ms();
    unsigned long long start = __rdtsc();
    nanosleep(&(struct timespec){0, 50000000}, NULL);
    printf("%.0f\n", (double)(__rdtsc() - start) / (now_ms() - start_ms));
    return 0;
}
