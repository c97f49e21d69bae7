/* Another tool, to be preloaded or to audit: it says which libraries the program opens. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

static void say(const char *what, const char *path)
{
    if (!path || !strstr(path, "libplugin"))
        return;
    if (write(1, what, strlen(what)) < 0 || write(1, path, strlen(path)) < 0 ||
        write(1, "\n", 1) < 0)
        _exit(1);
}

#ifdef AUDITOR
unsigned la_version(unsigned offered)
{
    return offered;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): glibc's signature */
unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie)
{
    (void)namespace, (void)cookie;
    say("audited ", map->l_name);
    return 0;
}
#else
void *dlopen(const char *path, int flags)
{
    say("interposed ", path);
    return ((void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen"))(path, flags);
}
#endif
