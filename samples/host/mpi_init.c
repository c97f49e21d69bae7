/* mpi-init: nothing but MPI's own start, which tries every component that is installed.
 * The cure names the few that are needed. */
#include <mpi.h>

#include "sample.h"

int main(int argc, char **argv)
{
    double start_ms = now_ms();
    CHECK(MPI_Init(&argc, &argv));
    printf("MPI_Init took %.1f ms\n", now_ms() - start_ms);
    CHECK(MPI_Finalize());
    return 0;
}
