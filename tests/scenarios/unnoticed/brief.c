/* brief [COMMAND...]: becomes the command. With none it prints a checksum of its environment, and
 * fails if the shim has not hooked it. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count > 1)
        return execv(arguments[1], arguments + 1);
    unsigned sum = 0;
    for (char **setting = environ; *setting; setting++)
        for (const char *letter = *setting; *letter; letter++)
            sum = sum * 31 + (unsigned char)*letter;
    printf("%u\n", sum);
    return (void *)usleep == dlsym(RTLD_NEXT, "usleep");
}
