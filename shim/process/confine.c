/* Calls by which a program takes away something that the shim needs: the right to open its file,
 * system calls, the clock, or room on the stack. */
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <signal.h>

#include "hook/hook.h"
#include "process/calls.h"
#include "process/exec.h"
#include "process/seccomp.h"
#include "record/context.h"
#include "record/ending.h"
#include "record/file.h"
#include "record/filters.h"
#include "record/library.h"
#include "record/namespaces.h"
#include "record/recorder.h"

enum {
    /* Every program pays for reading this much of its code, and a cold one waits for it. */
    SMALL_CODE_BYTES = 256 * 1024
};

bool harmless_filter_seen, confinement_seen;

static void keep_file_open(void)
{
    Thread *thread = recorder.fork_pending ? NULL : recorder_enter();
    if (thread) {
        file_keep_open();
        recorder_leave(thread);
    }
}

static void note_confinement(void)
{
    confinement_seen = true;
    keep_file_open();
}

/* The restriction outlasts fork and exec, so this ends the recording of descendants too. */
static void withdraw(const Call *call, const char *why)
{
    Thread *thread = ending_begin(call);
    recorder.stopped = true;
    if (thread) {
        context_own_fact(FORMAT_CUT_SHORT, why);
        thread->wants_flush = true;
        recorder_leave(thread);
        file_forget();
    }
    filters_switch_off(exec_environment());
    system_calls_forbidden = true;
}

static void note_seccomp(const Call *call, bool is_strict, uintptr_t filter)
{
    if (is_strict || seccomp_punishes_shim(filter)) {
        withdraw(call, "the program's seccomp filter forbids system calls that recording needs");
        return;
    }
    harmless_filter_seen |= filter != 0;
    keep_file_open();
}

static void examine_code(const Call *call, const Library *library, size_t most_bytes)
{
    if (library && seccomp_is_called_inline(&library->image, most_bytes))
        withdraw(call,
                 "the program can install a seccomp filter in a way that the shim cannot see");
}

void confine_examine_program(const Call *main_call)
{
    examine_code(main_call, main_call->hook->owner, SMALL_CODE_BYTES);
}

/* A seccomp filter or a Landlock rule may follow. */
static void note_no_new_privileges(const Call *call)
{
    keep_file_open();
    examine_code(call, call->hook->in_one_slot ? call->hook->owner : NULL, SIZE_MAX);
}

static void note_control(const Call *call, const uintptr_t *arguments)
{
    int option = (int)arguments[0];
    if (option == PR_SET_SECCOMP)
        note_seccomp(call, arguments[1] == SECCOMP_MODE_STRICT, arguments[2]);
    else if (option == PR_SET_TSC && arguments[1] == PR_TSC_SIGSEGV)
        withdraw(call, "the program forbade reading the CPU's clock");
    else if (option == PR_SET_NO_NEW_PRIVS)
        note_no_new_privileges(call);
}

static void note_signal_stack(uintptr_t address)
{
    const stack_t *stack = (const stack_t *)address;
    if (system_readable(address) && system_readable(address + sizeof *stack - 1))
        hook_guard_stack(stack->ss_flags & SS_DISABLE ? 0 : (uintptr_t)stack->ss_sp);
}

/* libc has no function for seccomp(2). libseccomp probes for it with flags that strict mode
 * refuses. */
static void note_system_call(const Call *call)
{
    const uintptr_t *arguments = call->arguments + 1;
    int number = (int)call->arguments[0];
    unsigned operation = (unsigned)arguments[0];
    if (number == SYS_prctl)
        note_control(call, arguments);
    else if (number == SYS_chroot || number == SYS_pivot_root)
        note_confinement();
    else if (number == SYS_sigaltstack)
        note_signal_stack(arguments[0]);
    else if (number == SYS_seccomp && operation == SECCOMP_SET_MODE_FILTER)
        note_seccomp(call, false, arguments[2]);
    else if (number == SYS_seccomp && operation == SECCOMP_SET_MODE_STRICT)
        note_seccomp(call, !(unsigned)arguments[1], 0);
}

static Action enter_confine(Call *call)
{
    switch (call->hook->entry->kind) {
    case KIND_CONTROL:
        note_control(call, call->arguments);
        break;
    case KIND_SIGNAL_STACK:
        note_signal_stack(call->arguments[0]);
        break;
    case KIND_SYSTEM_CALL:
        note_system_call(call);
        break;
    case KIND_NAMESPACE:
        namespaces_may_change();
        note_confinement();
        break;
    default:
        note_confinement();
    }
    return JUMP_TO_TARGET;
}

const Handler confine_handler = {enter_confine, NULL};
