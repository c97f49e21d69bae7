/* A library with BYTES of thread-local storage or, without BYTES, one that uses another's. */
#ifdef BYTES
__thread char storage[BYTES] = {7};
#else
extern __thread char storage[];
#endif

#ifndef FUNCTION
#define FUNCTION first_byte
#endif

int FUNCTION(void)
{
    return storage[0];
}
