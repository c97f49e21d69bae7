#include "launch/handover.h"

#include <limits.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "recording/environment.h"

void handover_claim_host(Arena *arena, Strings *environment)
{
    struct utsname system = {0};
    uname(&system);
    environment_set(arena, environment, HANDOVER_SAMPLED_HOST, system.nodename);
    environment_set(arena, environment, HANDOVER_UNSAMPLED, NULL);
}

void handover_offer(Arena *arena, Strings *environment, bool samples)
{
    char own[PATH_MAX];
    bool is_found = realpath("/proc/self/exe", own) && text_equal(text_basename(own), "firstcall");
    environment_set(arena, environment, HANDOVER_LAUNCHER, is_found ? own : NULL);
    environment_set(arena, environment, HANDOVER_TOOLS, tools_names(arena));
    environment_set(arena, environment, HANDOVER_SAMPLED_HOST, NULL);
    environment_set(arena, environment, HANDOVER_UNSAMPLED, NULL);
    if (samples)
        handover_claim_host(arena, environment);
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* For a script, the kernel has put the interpreter, and perhaps one option, before its name. The
 * script itself is started again, so that the process keeps that name. */
static int words_of_interpreter(const char *started_by, int count, char **arguments)
{
    for (int i = 1; i <= 2 && i < count; i++)
        if (text_equal(arguments[i], started_by))
            return i;
    return 0;
}

bool handover_receive(Arena *arena, int count, char **words, Invocation *program)
{
    if (count < 3)
        return false;
    const char *exe = words[0], *started_by = words[1];
    bool is_direct = is_same_file(exe, started_by);
    int skipped = is_direct ? 0 : words_of_interpreter(started_by, count - 2, words + 2);
    *program = (Invocation){is_direct || skipped ? started_by : exe,
                            .environment = environment_copy(arena)};
    if (!strchr(program->path, '/'))
        program->path = arena_printf(arena, "./%s", program->path);
    for (int i = 2 + skipped; i < count; i++)
        *ARRAY_PUSH(arena, &program->arguments) = words[i];
    ARRAY_EACH (setting, &program->environment)
        if (text_starts_with(*setting, HANDOVER_HELD))
            *setting += strlen(HANDOVER_HELD);
    return true;
}

void handover_name_stderr(Arena *arena, Strings *environment, int descriptor)
{
    struct stat status = {0};
    fstat(descriptor, &status);
    environment_set(arena, environment, FORMAT_STDERR_VARIABLE,
                    arena_printf(arena, "%ju", (uintmax_t)status.st_ino));
}
