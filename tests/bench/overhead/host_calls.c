/* With no argument, an empty program. With one, it times that many calls to another library. */
#include "sample.h"

enum {
    BATCHES = 50
};

static volatile long sink;

int main(int argc, char **argv)
{
    if (argc < 2)
        return 0;
    long calls = strtol(argv[1], NULL, 10) / BATCHES;
    double best_ms = 1e9;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start_ms = now_ms();
        for (long i = 0; i < calls; i++)
            sink = labs(i);
        double ms = now_ms() - start_ms;
        best_ms = ms < best_ms ? ms : best_ms;
    }
    printf("library_call_ns %f\n", best_ms * 1e6 / (double)calls);
    return 0;
}
