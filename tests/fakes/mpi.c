/* A fake MPI, whose initialisation loads a plug-in from the library's own folder. */
#include <dlfcn.h>

#include "fake.h"
#include "plant.h"

static int load_plugin(void)
{
    return dlopen("$ORIGIN/mca_fake.so", RTLD_LAZY) ? 0 : 1;
}

int MPI_Init(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter): MPI's own */
{
    (void)argc, (void)argv;
    PLANTED("MPI_Init");
    return load_plugin();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI's own */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    (void)argc, (void)argv;
    PLANTED("MPI_Init_thread");
    *provided = required;
    return load_plugin();
}

int MPI_Finalize(void)
{
    PLANTED("MPI_Finalize");
    return 0;
}
