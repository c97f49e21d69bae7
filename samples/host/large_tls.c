/* large-tls: a library with a thread-local array, in a program that starts many threads. The cure
 * keeps the array on the heap, where only a thread that needs it pays for it. */
#include <pthread.h>
#include <stdlib.h>

enum {
    BYTES = 4 << 20,
    THREADS = 2500
};

#ifdef ON_HEAP
__thread char *scratch;
#else
__thread char scratch[BYTES];
#endif

static void *do_nothing(void *unused)
{
    return unused;
}

__attribute__((constructor)) static void start_threads(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 2 * (size_t)BYTES);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, &attributes, do_nothing, NULL) || pthread_join(thread, NULL))
            abort();
    }
}
