#include "record/handover.h"

#include <elf.h>
#include <signal.h>
#include <sys/utsname.h>

#include "base/debug.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "record/choice.h"
#include "record/filters.h"

enum {
    LEADING_WORDS = 5
};

/* After an exec, the debugger would have the launcher, or Valgrind nothing at all. */
static bool is_being_debugged(void)
{
    const char *preloads = process_variable("LD_PRELOAD");
    if (preloads && text_find(preloads, "vgpreload_"))
        return true;
    return system_read_file("/proc/self/status", memory_scratch_path, PATH_BYTES) &&
           !text_find(memory_scratch_path, "TracerPid:\t0");
}

static bool holds(const char *variable, long number)
{
    const char *value = process_variable(variable);
    return value && text_number(value) == (uint64_t)number;
}

/* Slurm's tasks are children of its daemon even on the launcher's own host. Their prologs have the
 * same variables, but another pid. */
static bool is_unsampled_task(void)
{
    if (process_variable("SLURM_PTY_PORT") ||
        holds(HANDOVER_TASK_LAUNCHER, SYSTEM_CALL(SYS_getppid)))
        return false;
    /* mpirun kills srun as soon as its daemons have gone, which would cost their launchers'
     * samples. It does wait for the ranks, so those are handed over instead. */
    char **sampled_host = process_variable_slot(HANDOVER_SAMPLED_HOST);
    if (!choice_names_program("orted,prted,hydra_*_proxy,pmi_proxy"))
        return true;
    if (sampled_host)
        *sampled_host = (char *)HANDOVER_UNSAMPLED "=1";
    return false;
}

static bool is_unsampled_rank(void)
{
    const char *sampled_host = process_variable(HANDOVER_SAMPLED_HOST);
    bool is_marked = process_variable(HANDOVER_UNSAMPLED);
    Placement place = sampled_host || is_marked ? choice_placement() : (Placement){0};
    if (!place.launcher)
        return false;
    struct utsname system = {0};
    SYSTEM_CALL(SYS_uname, &system);
    bool is_unsampled = place.step_id && holds("SLURM_TASK_PID", system_pid())
                            ? is_unsampled_task()
                            : !text_equal(place.launcher, "Slurm") &&
                                  (is_marked || !text_equal(system.nodename, sampled_host));
    return is_unsampled && choice_takes_process(&place);
}

static size_t count_of(char *const *list)
{
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

static char **environment_for_launcher(bool with_library_path)
{
    char **list = memory_map((count_of(process.environment) + 1) * sizeof *list), **out = list;
    for (char **slot = process.environment; list && *slot; slot++, out++) {
        *out = *slot;
        if (!text_after(*slot, "LD_") ||
            (with_library_path && text_after(*slot, "LD_LIBRARY_PATH=")))
            continue;
        size_t size = sizeof HANDOVER_HELD + text_length(*slot);
        Text text = {memory_map(size), size, 0};
        if (!text.bytes)
            return NULL;
        text_add(&text, HANDOVER_HELD);
        text_add(&text, *slot);
        *out = text.bytes;
    }
    return list;
}

/* A node may lack the launcher's libraries, and after the exec there would be no way back.
 * Three of these calls bypass SYSTEM_CALL's list, since none is made once the program runs and may
 * have set a seccomp filter. */
static bool can_run(const char *launcher, const char *errand, char **environment)
{
    long child = arch_system_call(SYS_clone, SIGCHLD, 0, 0, 0, 0, 0);
    if (child == 0) {
        const char *const arguments[] = {launcher, HANDOVER_OPTION, errand, NULL};
        SYSTEM_CALL(SYS_close, 2);
        SYSTEM_CALL(SYS_execve, launcher, arguments, environment);
        arch_system_call(SYS_exit_group, 1, 0, 0, 0, 0, 0);
    }
    int status = -1;
    while (child > 0 && arch_system_call(SYS_wait4, child, (long)&status, 0, 0, 0, 0) == -EINTR)
        continue;
    return status == 0;
}

static void hand_over(const char *launcher, const char *purpose)
{
    size_t count = count_of(process.arguments);
    const char **words = memory_map((LEADING_WORDS + count + 1) * sizeof *words);
    const char *started_by = (const char *)process_auxiliary(AT_EXECFN);
    if (!words || !count || !started_by)
        return;
    const char *leading[LEADING_WORDS] = {launcher, HANDOVER_OPTION, purpose, process_executable(),
                                          started_by};
    memcpy(words, leading, sizeof leading);
    memcpy(words + LEADING_WORDS, process.arguments, count * sizeof *words);
    for (int with_library_path = 0; with_library_path <= 1; with_library_path++) {
        char **environment = environment_for_launcher(with_library_path);
        if (environment && can_run(launcher, NULL, environment))
            SYSTEM_CALL(SYS_execve, launcher, words, environment);
    }
}

/* NULL if there is none, or if this is the launcher. */
static const char *find_launcher(void)
{
    const char *launcher = process_variable(HANDOVER_LAUNCHER);
    return launcher && *launcher &&
                   !text_equal(text_basename(process_executable()), text_basename(launcher))
               ? launcher
               : NULL;
}

void handover_ask_for_courier(void)
{
    const char *launcher = is_being_debugged() ? NULL : find_launcher();
    for (int with_library_path = 0; launcher && with_library_path <= 1; with_library_path++) {
        char **environment = environment_for_launcher(with_library_path);
        if (environment && can_run(launcher, HANDOVER_CARRY, environment))
            return;
    }
}

void handover_if_wanted(Mode mode)
{
    const char *launcher = find_launcher();
    if (!launcher || !process_auxiliary(AT_BASE))
        return;
    const char *tools = process_variable(HANDOVER_TOOLS);
    /* In preload mode the libraries are loaded already, and a second load would hide that cost. */
    const char *purpose = mode == MODE_AUDIT && is_unsampled_rank() ? HANDOVER_JOIN
                          : tools && choice_names_program(tools)    ? HANDOVER_PREPARE
                                                                    : NULL;
    if (!purpose || is_being_debugged() || !filters_allow_child())
        return;
    hand_over(launcher, purpose);
    debug_log("cannot run ", launcher, " here", NULL);
    *process_variable_slot(HANDOVER_LAUNCHER) = (char *)HANDOVER_LAUNCHER "=";
}
