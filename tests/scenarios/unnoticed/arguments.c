/* As a library, defines functions with hooked names and awkward signatures. As a program, calls
 * them. */
#include <stdio.h>

typedef struct {
    long words[5];
} Large;

typedef struct {
    long low, high;
} Pair;

Pair cudaMemcpy2DAsync(long a, long b, long c, long d, long e, long f, long g, long h, Large rest,
                       Large more, double real);
Large cudaStreamCreate(float real, long number);
double cuMemHostAlloc_2d(long rows, double real);

#ifdef PROGRAM
int main(void)
{
    for (int i = 0; i < 2; i++) {
        Pair pair = cudaMemcpy2DAsync(1, 2, 3, 4, 5, 6, 7, 8, (Large){{9, 10, 11, 12, 13}},
                                      (Large){{14, 15, 16, 17, 18}}, 0.5);
        Large large = cudaStreamCreate(2.5F, 7);
        printf("%ld %ld %ld %ld %g\n", pair.low, pair.high, large.words[0], large.words[4],
               cuMemHostAlloc_2d(3, 0.25));
    }
    return 0;
}
#else
Pair cudaMemcpy2DAsync(long a, long b, long c, long d, long e, long f, long g, long h, Large rest,
                       Large more, double real)
{
    printf("%ld %ld %ld %ld %ld %ld %ld %ld", a, b, c, d, e, f, g, h);
    for (int i = 0; i < 10; i++)
        printf(" %ld", (i < 5 ? rest : more).words[i % 5]);
    printf(" %g\n", real);
    return (Pair){-1, -2};
}

Large cudaStreamCreate(float real, long number)
{
    return (Large){{(long)(real * 2), 0, 0, 0, number}};
}

double cuMemHostAlloc_2d(long rows, double real)
{
    return (double)rows * real;
}
#endif
