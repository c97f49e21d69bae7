#include "process/calls.h"
#include "process/children.h"
#include "process/exec.h"
#include "process/spans.h"
#include "record/recorder.h"

bool spawns_seen;

static Action enter_fork(Call *call)
{
    if (!spans_note_start(call))
        return JUMP_TO_TARGET;
    spawns_seen = true;
    call->amount = children_expect();
    return CALL_TARGET;
}

static Action leave_fork(Call *call)
{
    int pid = (int)call->result;
    if (pid == 0) {
        recorder_after_fork(); /* _Fork runs no handlers */
    } else if (pid > 0) {
        spans_finish(call, &(Event){ROLE_SPAWN, NULL, call->amount, {.result = (uint64_t)pid}});
    }
    return RETURN_TO_CALLER;
}

/* The child would overwrite a frame that the parent has yet to return through. */
static Action enter_vfork(Call *call)
{
    if (enter_fork(call) == CALL_TARGET)
        spans_finish(call, &(Event){ROLE_SPAWN, .amount = call->amount});
    return JUMP_TO_TARGET;
}

static Action enter_spawn(Call *call)
{
    spawns_seen = true;
    return spans_note_start(call) ? CALL_TARGET : JUMP_TO_TARGET;
}

/* (&pid, path, actions, attributes, arguments, environment) */
static Action enter_posix_spawn(Call *call)
{
    exec_prepare_environment((char *const *)call->arguments[5]);
    Action action = enter_spawn(call);
    if (action == CALL_TARGET)
        spans_ask_for_result(call, 0);
    return action;
}

static Action leave_posix_spawn(Call *call)
{
    if ((int)call->result == 0) {
        int pid = *(const int *)call->subject;
        bool drops_shim = exec_environment_drops_shim((char *const *)call->arguments[5]);
        Outcome outcome = {.result = (uint64_t)pid, .flags = drops_shim ? SPAN_DROPS_SHIM : 0};
        spans_finish(call, &(Event){ROLE_SPAWN, (const char *)call->arguments[1], 0, outcome});
    }
    return RETURN_TO_CALLER;
}

static Action enter_popen(Call *call)
{
    exec_prepare_environment(exec_environment());
    return enter_spawn(call);
}

/* The command is left out: the shell's own file has it. */
static Action leave_popen(Call *call)
{
    Outcome outcome = {.flags =
                           exec_environment_drops_shim(exec_environment()) ? SPAN_DROPS_SHIM : 0};
    if (call->result)
        spans_finish(call, &(Event){ROLE_SPAWN, "/bin/sh", 0, outcome});
    return RETURN_TO_CALLER;
}

const Handler fork_handler = {enter_fork, leave_fork}, vfork_handler = {enter_vfork, NULL};
const Handler posix_spawn_handler = {enter_posix_spawn, leave_posix_spawn};
const Handler popen_handler = {enter_popen, leave_popen};
