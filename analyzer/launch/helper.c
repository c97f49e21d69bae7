#include "launch/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

void helper_become(const char *name)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    char part[4096];
    size_t length = 0;
    int file = open("/proc/self/cmdline", O_RDONLY);
    for (ssize_t got; (got = read(file, part, sizeof part)) > 0;)
        length += (size_t)got;
    close(file);
    /* Under "ld.so firstcall" the line begins before the arguments do. */
    size_t room = (size_t)(*environ - program_invocation_name);
    length = length <= room ? length : 0;
    memset(program_invocation_name, 0, length);
    if (length > strlen(name))
        memcpy(program_invocation_name, name, strlen(name) + 1);
    prctl(PR_SET_NAME, name);
}
