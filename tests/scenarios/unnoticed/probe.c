/* Uses CUDA and MPI if they happen to be there, as portable libraries do. */
#include <dlfcn.h>
#include <stdio.h>

extern int cudaFree(void *pointer) __attribute__((weak));
extern int cuInit(unsigned flags) __attribute__((weak));
extern int MPI_Init(int *count, char ***arguments) __attribute__((weak));

static int (*volatile free_in_data)(void *) = cudaFree;

int main(void)
{
    printf("weak: %d %d %d\n", cudaFree != NULL, cuInit != NULL, MPI_Init != NULL);
    printf("dlsym: %d %d %d\n", dlsym(RTLD_DEFAULT, "cudaFree") != NULL,
           dlsym(RTLD_NEXT, "cuInit") != NULL, dlsym(dlopen(NULL, RTLD_NOW), "MPI_Init") != NULL);
    if (!cudaFree)
        return 0;
    Dl_info info = {0};
    dladdr((void *)cudaFree, &info);
    printf("dladdr: %s in %s\n", info.dli_sname, info.dli_fname);
    printf("equal: %d %d\n", free_in_data == cudaFree,
           dlsym(RTLD_DEFAULT, "cudaFree") == (void *)cudaFree);
    return cudaFree(NULL) + free_in_data(NULL);
}
