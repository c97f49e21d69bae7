/* The one function of a library that its program calls. ENTRY is its name. It has an object to
 * itself, so that a static link takes it and leaves the rest of the library behind. */
#ifndef ENTRY
#define ENTRY entry
#endif

int ENTRY(void)
{
    return 1;
}
