#include "cli/take_over.h"

#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "launch/child.h"
#include "launch/handover.h"
#include "launch/join.h"
#include "recording/environment.h"

int take_over(int count, char **words)
{
    static Arena arena;
    Invocation program;
    if (!count)
        return EXIT_SUCCESS;
    if (!handover_receive(&arena, count - 1, words + 1, &program)) {
        notice(HANDOVER_OPTION " is for the shim's use");
        return EXIT_TROUBLE;
    }
    const char *tools = environment_get(&program.environment, HANDOVER_TOOLS);
    if (text_equal(words[0], HANDOVER_JOIN)) {
        int wait_status = join_run(&arena, program);
        if (wait_status >= 0)
            return child_imitate(wait_status);
    } else {
        tools_prepare(&arena, &program);
    }
    /* If nothing has changed, the shim would hand the program over again. */
    if (text_equal(tools, environment_get(&program.environment, HANDOVER_TOOLS)))
        environment_set(&arena, &program.environment, HANDOVER_LAUNCHER, NULL);
    execve(program.path, invocation_list(&arena, &program.arguments),
           invocation_list(&arena, &program.environment));
    int problem = errno;
    notice("cannot run %s: %s", program.path, strerror(problem));
    return problem == ENOENT ? 127 : 126;
}
