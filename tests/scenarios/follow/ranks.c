/* An MPI program in which one rank at a time keeps the others waiting. COMPUTES, SLEEPS and READS
 * each name the rank that does so, in that order. The reader's input is the file `mesh`. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double planted_seconds(void)
{
    const char *seconds = getenv("SECONDS_LATE");
    return seconds ? strtod(seconds, NULL) : 1;
}

__attribute__((noinline)) static void build_mesh(void)
{
    double end = MPI_Wtime() + planted_seconds();
    while (MPI_Wtime() < end)
        for (volatile int i = 0; i < 1000000; i++)
            ;
}

__attribute__((noinline)) static void await_licence(void)
{
    usleep((useconds_t)(planted_seconds() * 1e6));
}

__attribute__((noinline)) static void read_mesh(void)
{
    static char block[1 << 24];
    FILE *mesh = fopen("mesh", "r");
    if (!mesh)
        abort();
    double end = MPI_Wtime() + planted_seconds();
    while (MPI_Wtime() < end)
        if (!fread(block, sizeof block, 1, mesh))
            rewind(mesh);
    fclose(mesh);
}

static int rank_in(const char *variable)
{
    const char *rank = getenv(variable);
    return rank ? (int)strtol(rank, NULL, 10) : -1;
}

int main(void)
{
    int rank, value = 0, sum;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == rank_in("COMPUTES"))
        build_mesh();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == rank_in("SLEEPS"))
        await_licence();
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == rank_in("READS"))
        read_mesh();
    MPI_Bcast(&value, 1, MPI_INT, rank_in("READS") < 0 ? 0 : rank_in("READS"), MPI_COMM_WORLD);
    return MPI_Finalize();
}
