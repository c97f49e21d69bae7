/* Opens each argument, looks a symbol up in it and closes it, from a function with a mangled name.
 */
#include <dlfcn.h>

namespace plugins
{
__attribute__((noinline)) bool load(const char *name)
{
    void *handle = dlopen(name, RTLD_NOW); /* the call site */
    return handle && dlsym(handle, "malloc") && !dlvsym(handle, "malloc", "NONE") &&
           dlclose(handle) == 0;
}
} // namespace plugins

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (!plugins::load(argv[i]))
            return 1;
    return 0;
}
