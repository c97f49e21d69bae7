/* Starts PETSc, which starts MPI. It declares what it uses, so that it needs no header. */
#include <stdio.h>

int PetscInitialize(int *count, char ***arguments, const char *file, const char *help);
int PetscFinalize(void);

int main(int count, char **arguments)
{
    printf("initialised: %d\n", PetscInitialize(&count, &arguments, NULL, NULL));
    return PetscFinalize();
}
