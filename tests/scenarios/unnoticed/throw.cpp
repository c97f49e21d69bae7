// As a library, throws from a constructor and from a function with a hooked name. As a program,
// catches both. It includes nothing of the C++ library, so that it builds against any glibc.
#include <dlfcn.h>
#include <stdio.h>

extern "C" int cudaDeviceSynchronize();
extern "C" int cudaDeviceReset();

#ifdef PROGRAM
int main(int count, char **arguments)
{
    for (int i = 0; i < 100; i++) {
        try {
            cudaDeviceSynchronize();
        } catch (int thrown) {
            printf("caught %d\n", thrown);
        }
    }
    void *(*volatile may_throw)(const char *, int) = dlopen;
    try {
        if (count > 1)
            may_throw(arguments[1], RTLD_NOW);
    } catch (int thrown) {
        printf("caught %d from dlopen\n", thrown);
    }
    return cudaDeviceReset();
}
#else
int cudaDeviceSynchronize()
{
    throw 1;
}

int cudaDeviceReset()
{
    return 0;
}

__attribute__((constructor)) static void on_load()
{
    try {
        throw 2;
    } catch (int thrown) {
        printf("the constructor caught %d\n", thrown);
#ifdef RETHROW
        throw;
#endif
    }
}
#endif
