/* Two MPI ranks pass a message that is large enough for UCX to watch its memory. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    enum {
        WORDS = 1 << 18
    };
    int rank = 0, *words = calloc(WORDS, sizeof *words);
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    words[WORDS - 1] = 20 + rank;
    MPI_Allreduce(MPI_IN_PLACE, words, WORDS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("sum %d\n", words[WORDS - 1]);
    free(words);
    return MPI_Finalize();
}
