#include "cli/take_over.h"

#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "launch/carrier.h"
#include "launch/child.h"
#include "launch/courier.h"
#include "launch/handover.h"
#include "launch/join.h"
#include "recording/environment.h"

/* A container's runtime gets no shim to ring the courier's bell, so an owner stays to do it.
 * Returns the program's wait status, or -1 if it has not run. */
static int run_as_owner(Arena *arena, const Courier *courier, const Invocation *program)
{
    Child child = {0};
    Error ignored;
    if (!courier->spool || carrier_owner(courier->spool) != getpid() ||
        child_start(arena, program, &child) != 0)
        return -1;
    int wait_status = (int)child_wait(&child).wait_status;
    child_survive_failed_writes();
    courier_end(arena, courier, &ignored);
    return wait_status;
}

int take_over(int count, char **words)
{
    static Arena arena;
    Invocation program;
    if (!count)
        return EXIT_SUCCESS;
    if (text_equal(words[0], HANDOVER_CARRY)) {
        Strings environment = environment_copy(&arena);
        Courier courier = courier_named(&arena, &environment);
        if (courier.spool)
            carrier_start(courier.spool, courier.recording);
        return EXIT_SUCCESS;
    }
    if (!handover_receive(&arena, count - 1, words + 1, &program)) {
        notice(HANDOVER_OPTION " is for the shim's use");
        return EXIT_TROUBLE;
    }
    const char *tools = environment_get(&program.environment, HANDOVER_TOOLS);
    Courier courier = courier_found(&arena, &program.environment);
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
    int wait_status = run_as_owner(&arena, &courier, &program);
    if (wait_status >= 0)
        return child_imitate(wait_status);
    execve(program.path, invocation_list(&arena, &program.arguments),
           invocation_list(&arena, &program.environment));
    int problem = errno;
    notice("cannot run %s: %s", program.path, strerror(problem));
    return problem == ENOENT ? 127 : 126;
}
