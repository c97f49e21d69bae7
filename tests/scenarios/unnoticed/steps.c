/* A program or a library that makes the loader calls it is told to, and prints all that they
 * return.
 *
 * The program takes STEP[=VALUE]... from its arguments. A library libNAME.so takes them from the
 * variables ON_LOAD_NAME and ON_UNLOAD_NAME, or from the step "enter". */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    UNTOUCHED_ERRNO = 12345
};

static void *handle;
static int flags = RTLD_LAZY;

static const char *file_of(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fname : "nowhere";
}

static void tell(const char *step, const char *value, const char *result)
{
    int number = errno;
    const char *error = dlerror();
    printf("%s %s: %s, errno %d, %s\n", step, value, result, number, error ? error : "no error");
}

static void tell_symbol(const char *step, const char *value, const void *symbol)
{
    tell(step, value, symbol ? "found" : "missing");
    if (symbol)
        printf("%s is in %s\n", value, file_of(symbol));
}

/* The shim's own frame is one of its stated limits. */
static void print_backtrace(void)
{
    void *frames[64];
    int count = backtrace(frames, 64);
    for (int i = 0; i < count; i++)
        if (!strstr(file_of(frames[i]), "libfirstcall"))
            printf("frame in %s\n", file_of(frames[i]));
}

static void cycle(const char *path, long times)
{
    while (times--) {
        void *library = dlopen(path, flags);
        if (!library || !dlsym(library, "take_steps") || dlclose(library))
            abort();
    }
}

static int take_loader_step(const char *step, char *value)
{
    if (!strcmp(step, "open")) {
        tell(step, value, (handle = dlopen(value, flags)) ? "opened" : "failed");
    } else if (!strcmp(step, "open-apart")) {
        tell(step, value, (handle = dlmopen(LM_ID_NEWLM, value, flags)) ? "opened" : "failed");
    } else if (!strcmp(step, "close")) {
        tell(step, value, dlclose(handle) ? "failed" : "closed");
    } else if (!strcmp(step, "find")) {
        tell_symbol(step, value, dlsym(handle, value));
    } else if (!strcmp(step, "default")) {
        tell_symbol(step, value, dlsym(RTLD_DEFAULT, value));
    } else if (!strcmp(step, "next")) {
        tell_symbol(step, value, dlsym(RTLD_NEXT, value));
    } else if (!strcmp(step, "version")) {
        const char *name = strsep(&value, "@");
        tell_symbol(step, name, dlvsym(handle, name, value));
    } else if (!strcmp(step, "cycle")) {
        const char *path = strsep(&value, "*");
        cycle(path, strtol(value, NULL, 10));
    } else {
        return 0;
    }
    return 1;
}

static void take_other_step(const char *step, const char *value)
{
    static const struct {
        const char *name;
        int flags;
    } options[] = {{"lazy", RTLD_LAZY},
                   {"now", RTLD_NOW},
                   {"global", RTLD_LAZY | RTLD_GLOBAL},
                   {"deep", RTLD_LAZY | RTLD_DEEPBIND},
                   {"no-load", RTLD_LAZY | RTLD_NOLOAD}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        if (!strcmp(step, options[i].name)) {
            flags = options[i].flags;
            return;
        }
    }
    Lmid_t namespace = -1;
    struct rusage usage;
    if (!strcmp(step, "call"))
        printf("%s gives %d\n", value, ((int (*)(void *))dlsym(handle, value))(NULL));
    else if (!strcmp(step, "namespace") && !dlinfo(handle, RTLD_DI_LMID, &namespace))
        puts(namespace == LM_ID_BASE ? "in the first namespace" : "in another namespace");
    else if (!strcmp(step, "peak") && !getrusage(RUSAGE_SELF, &usage))
        printf("%ld\n", usage.ru_maxrss);
    else if (!strcmp(step, "backtrace"))
        print_backtrace();
    else if (!strcmp(step, "raise"))
        raise((int)strtol(value, NULL, 10));
    else if (!strcmp(step, "exit"))
        exit((int)strtol(value, NULL, 10));
    else if (!strcmp(step, "hang") && puts("hanging") && !fflush(stdout))
        pause();
    else
        abort();
}

static void take_all(char **steps)
{
    for (; *steps; steps++) {
        char text[4096], *value = text;
        snprintf(text, sizeof text, "%s%s", *steps, strchr(*steps, '=') ? "" : "=");
        const char *step = strsep(&value, "=");
        if (!strcmp(step, "enter")) {
            ((void (*)(char **))dlsym(handle, "take_steps"))(steps + 1);
            return;
        }
        errno = UNTOUCHED_ERRNO;
        if (!take_loader_step(step, value))
            take_other_step(step, value);
        fflush(stdout);
    }
}

#ifdef PROGRAM
int main(int count, char **arguments)
{
    (void)count;
    take_all(arguments + 1);
    return 0;
}
#else
void take_steps(char **steps)
{
    take_all(steps);
}

static void take_from(const char *prefix)
{
    char name[256], text[4096], *steps[64] = {0}, *rest = text;
    const char *file = strrchr(file_of(&handle), '/') + strlen("/lib");
    snprintf(name, sizeof name, "%s_%.*s", prefix, (int)strcspn(file, "."), file);
    if (!getenv(name))
        return;
    snprintf(text, sizeof text, "%s", getenv(name));
    for (size_t i = 0; rest && i < 63; i++)
        steps[i] = strsep(&rest, " ");
    take_all(steps);
}

__attribute__((constructor)) static void on_load(void)
{
    take_from("ON_LOAD");
}

__attribute__((destructor)) static void on_unload(void)
{
    take_from("ON_UNLOAD");
}
#endif
