#include <signal.h>
#include <sys/wait.h>

#include "process/calls.h"
#include "process/children.h"
#include "process/exec.h"
#include "process/spans.h"

enum {
    STATUS_UNKNOWN = -1
};

static Action enter_wait_for_shell(Call *call)
{
    exec_prepare_environment(exec_environment());
    if (!spans_note_start(call))
        return JUMP_TO_TARGET;
    spans_begin(call, ROLE_WAIT);
    return CALL_TARGET;
}

static Action leave_wait_for_shell(Call *call)
{
    Outcome outcome = {(int)call->result, .flags = exec_environment_drops_shim(exec_environment())
                                                       ? SPAN_DROPS_SHIM
                                                       : 0};
    spans_finish(call, &(Event){ROLE_WAIT, .outcome = outcome});
    return RETURN_TO_CALLER;
}

static Action enter_wait(Call *call)
{
    const uintptr_t *arguments = call->arguments;
    EntryKind kind = call->hook->entry->kind;
    if (!spans_note_start(call))
        return JUMP_TO_TARGET;
    uintptr_t options = kind == KIND_WAIT       ? 0
                        : kind == KIND_WAIT3    ? arguments[1]
                        : kind == KIND_WAIT_PID ? arguments[2]
                                                : arguments[3];
    if (kind != KIND_WAIT_ID)
        spans_ask_for_result(call, kind == KIND_WAIT_PID);
    if (!(options & WNOHANG) && spawns_seen)
        spans_begin(call, ROLE_WAIT);
    return CALL_TARGET;
}

static Action finish_wait(Call *call, int pid, int status)
{
    bool ended = pid > 0 && (WIFEXITED(status) || WIFSIGNALED(status));
    Outcome outcome = {ended ? status : STATUS_UNKNOWN, ended ? (uint64_t)pid : 0, 0};
    if (ended)
        children_note_end(pid);
    if (call->serial || ended || spans_elapsed_ns(call) >= SPANS_LONG_NS)
        spans_finish(call, &(Event){ROLE_WAIT, .outcome = outcome});
    return RETURN_TO_CALLER;
}

static Action leave_wait(Call *call)
{
    int pid = (int)call->result;
    return finish_wait(call, pid, pid > 0 ? *(const int *)call->subject : 0);
}

static Action leave_wait_id(Call *call)
{
    const siginfo_t *child = (int)call->result == 0 ? (const siginfo_t *)call->arguments[2] : NULL;
    int code = child ? child->si_code : 0;
    if (code == CLD_EXITED)
        return finish_wait(call, child->si_pid, W_EXITCODE(child->si_status, 0));
    if (code == CLD_KILLED || code == CLD_DUMPED)
        return finish_wait(call, child->si_pid, W_EXITCODE(0, child->si_status));
    return finish_wait(call, 0, 0);
}

const Handler shell_wait_handler = {enter_wait_for_shell, leave_wait_for_shell};
const Handler wait_handler = {enter_wait, leave_wait},
              wait_id_handler = {enter_wait, leave_wait_id};
