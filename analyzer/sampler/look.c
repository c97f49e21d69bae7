#include "sampler/look.h"

#include <unistd.h>

#include "allowed.h"
#include "base/clock.h"
#include "base/proc_stat.h"
#include "base/text.h"
#include "sampler/rings.h"
#include "sampler/take.h"

enum {
    /* While the main thread runs, the wait belongs to it, so the other threads are looked at only
     * once in this many rounds. */
    OTHERS_EVERY = 16,
    /* While the main thread waits, this many running threads are looked at in every round. More
     * would slow threads that synchronise, since the delays of perf's interrupts add up. */
    MOST_FOLLOWED = 3,
    WAITING_NS = 4 * MILLISECOND,
    WAITING_SPINS = 3,
    /* A thread that has not run for OTHERS_EVERY looks is looked at once in this many rounds. */
    IDLE_EVERY = 4,
    /* Most children are gone by this age, and are not worth reading mappings for. */
    YOUNG_NS = 8 * MILLISECOND
};

static void catch_up(Looker *looker, Thread *thread)
{
    if (!thread->track || thread->noted_ns >= thread->looked_ns)
        return;
    ThreadLog *track = thread->track;
    PendingSample *note =
        log_sample(looker->log, track, &(Sample){.ns = thread->looked_ns}, track->target, NULL);
    if (track->faults.count)
        *ARRAY_PUSH(&looker->log->pending, &track->faults) = note;
    thread->noted_ns = thread->looked_ns;
}

static void end_thread(Looker *looker, Thread *thread)
{
    catch_up(looker, thread);
    rings_return(looker, thread);
    watch_close_thread(thread);
}

/* Records a new program when a process is first seen, or has execed. A change of name alone need
 * not be an exec. */
static void note_program(const Look *look, const char *name, uint64_t stack_start)
{
    WatchedProcess *process = look->process;
    Thread *thread = look->thread;
    bool moved = stack_start && stack_start != process->stack_start;
    if (process->id && !moved && text_equal(name, process->name))
        return;
    char exe[PATH_MAX];
    proc_link(exe, sizeof exe, "/proc/%d/exe", process->pid);
    snprintf(process->name, sizeof process->name, "%s", name);
    process->stack_start = stack_start;
    if (process->id && text_equal(exe, process->exe) && !moved)
        return;
    catch_up(look->looker, thread);
    watch_forget_program(process);
    process->exe = arena_strdup(&process->arena, exe);
    process->found_ns = thread->looked_ns;
    process->next_search_ns = process->shared_bytes = 0;
    process->id = log_record(look->looker->log, RECORD_SAMPLED_PROGRAM, (int64_t)process->pid,
                             (int64_t)process->parent_pid, process->found_ns, exe,
                             arena_strndup(&process->arena, name, allowed_title_bytes(name)),
                             process->pid_namespace);
    thread->track = NULL;
    thread->python_state = 0;
    thread->stack_until_cpu_ns = 0;
}

/* False if the thread has ended. */
static bool read_stat(Look *look, bool has_schedstat)
{
    char text[PROC_STAT_BYTES];
    ProcStat stat;
    if (!look_read(look, &look->thread->stat, "stat", text, sizeof text) ||
        !proc_stat_parse(text, &stat))
        return false;
    look->state = stat.state;
    look->used.major_faults = stat.major_faults;
    look->thread->cpu = stat.cpu;
    look->used.system_ns = stat.system_ns;
    if (!has_schedstat) {
        look->used.cpu_ns = stat.system_ns + stat.user_ns;
        look->looker->missing |= MISSING_SCHEDSTAT;
    }
    if (look->thread->tid == look->process->pid)
        note_program(look, stat.name, stat.stack_start);
    return true;
}

/* /proc also refuses `syscall` in the middle of an exec, so one refusal does not prove that it is
 * forbidden. */
static bool may_be_in_exec(const Thread *thread)
{
    return thread->refusals && thread->refusals < SURE_REFUSALS;
}

static void look_at_thread(Looker *looker, WatchedProcess *process, Thread *thread, bool in_detail)
{
    Look look = {looker, process, thread, .now_ns = clock_now_ns()};
    char text[96];
    bool has_schedstat = look_read(&look, &thread->schedstat, "schedstat", text, sizeof text) &&
                         (proc_number(text, 2) || !thread->used.system_ns);
    look.used =
        (Counters){proc_number(text, 0), proc_number(text, 1), .turns = proc_number(text, 2)};
    bool has_run = !has_schedstat || !look.used.turns || look.used.turns != thread->used.turns ||
                   look.used.cpu_ns != thread->used.cpu_ns;
    if (!has_run && thread->blocked && !may_be_in_exec(thread)) {
        thread->quiet_looks++;
        thread->idle_ns += look.now_ns - thread->looked_ns;
        thread->looked_ns = look.now_ns;
        return;
    }
    if (!read_stat(&look, has_schedstat) || !process->id) {
        end_thread(looker, thread);
        return;
    }
    look.in_detail = in_detail && look.now_ns - process->found_ns >= YOUNG_NS;
    catch_up(looker, thread);
    if (!thread->track)
        thread->track = log_thread(looker->log, process->id, thread->tid, thread->looked_ns,
                                   process->pid_namespace ? thread->inner_tid : 0);
    take_sample(&look);
    looker->active_ns = thread->tid == process->pid ? look.now_ns : looker->active_ns;
    int64_t busy_ns = look.used.cpu_ns - thread->used.cpu_ns;
    int64_t wall_ns = look.now_ns - thread->looked_ns;
    thread->idle_ns = thread->blocked && busy_ns < wall_ns / 8 ? thread->idle_ns + wall_ns : 0;
    thread->used = look.used;
    thread->quiet_looks = 0;
    thread->looked_ns = thread->noted_ns = look.now_ns;
}

static bool is_all_blocked(const WatchedProcess *process)
{
    for (const Thread *thread = process->threads; thread; thread = thread->next)
        if (!thread->ended && (!thread->blocked || may_be_in_exec(thread)))
            return false;
    return true;
}

static void look_at_process(Looker *looker, WatchedProcess *process)
{
    struct timespec time;
    int64_t now_ns = clock_now_ns();
    process->ended = clock_gettime(process->clock, &time) != 0;
    int64_t cpu_ns = process->ended ? 0 : time.tv_sec * SECOND + time.tv_nsec;
    looker->used_ns += larger(cpu_ns - process->used_ns, 0);
    process->used_ns = cpu_ns;
    /* If all threads were blocked at the last look, the process's CPU clock alone shows whether any
     * has run since. */
    bool is_still = cpu_ns == process->cpu_ns && is_all_blocked(process), skipped = false;
    const Thread *leader = process->threads;
    int running = 0;
    for (Thread *thread = process->threads; thread; thread = thread->next) {
        bool is_awaited =
            leader->idle_ns >= WAITING_NS || leader->spins >= WAITING_SPINS || leader->ended;
        bool matters = thread == leader || (is_awaited && running < MOST_FOLLOWED);
        int every = thread == leader || !thread->track   ? 1
                    : !matters                           ? OTHERS_EVERY
                    : thread->quiet_looks > OTHERS_EVERY ? IDLE_EVERY
                                                         : 1;
        if (thread->ended)
            continue;
        if (process->ended)
            end_thread(looker, thread);
        else if (is_still)
            thread->looked_ns = now_ns;
        else if (looker->round % every == 0)
            look_at_thread(looker, process, thread, matters);
        else
            skipped = true;
        running += thread != leader && !thread->ended && !thread->blocked;
    }
    process->cpu_ns = skipped ? UNKNOWN : cpu_ns;
}

void look_at_all(Looker *looker)
{
    Watch *watch = looker->watch;
    CPU_ZERO(&looker->busy);
    for (size_t i = 0; i < watch->count; i++)
        if (!watch->processes[i]->ended)
            look_at_process(looker, watch->processes[i]);
    watch_drop_ended(watch);
    looker->round++;
}

void look_catch_up(Looker *looker, bool main_threads_only)
{
    for (size_t i = 0; i < looker->watch->count; i++)
        for (Thread *thread = looker->watch->processes[i]->threads; thread;
             thread = main_threads_only ? NULL : thread->next)
            catch_up(looker, thread);
}
