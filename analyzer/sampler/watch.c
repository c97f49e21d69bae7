#include "sampler/watch.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

enum {
    TRIES = 8,
    MOST_NEW_PIDS = 4096,
    FIRST_REUSED_PID = 300 /* where the kernel begins again after the highest */
};

WatchedProcess *watch_find(const Watch *watch, int64_t pid)
{
    for (size_t i = 0; i < watch->count; i++)
        if (watch->processes[i]->pid == pid && !watch->processes[i]->ended)
            return watch->processes[i];
    return NULL;
}

pid_t watch_outer_id(const Watch *watch, const WatchedProcess *viewer, pid_t id)
{
    for (size_t i = 0; viewer->pid_namespace && i < watch->count; i++)
        for (const Thread *thread = watch->processes[i]->threads; thread; thread = thread->next)
            if (thread->inner_tid == id &&
                watch->processes[i]->pid_namespace == viewer->pid_namespace)
                return thread->tid;
    return viewer->pid_namespace ? 0 : id;
}

static void add_thread(Watch *watch, WatchedProcess *process, pid_t tid)
{
    Thread **end = &process->threads;
    for (; *end; end = &(*end)->next)
        if ((*end)->tid == tid && !(*end)->ended)
            return;
    *end = watch->thread_count < WATCH_MOST_THREADS ? malloc(sizeof **end) : NULL;
    if (!*end) {
        watch->missing |= MISSING_THREADS;
        return;
    }
    **end = (Thread){.tid = tid, .inner_tid = tid, .looked_ns = watch->searched_ns};
    if (process->pid_namespace)
        (*end)->inner_tid = proc_inner_id(tid);
    watch->thread_count++;
}

static void add_process(Watch *watch, pid_t pid, pid_t parent_pid)
{
    clockid_t clock;
    if (watch_find(watch, pid) || clock_getcpuclockid(pid, &clock) != 0)
        return;
    WatchedProcess *process = watch->count < WATCH_MOST_PROCESSES ? malloc(sizeof *process) : NULL;
    if (!process) {
        watch->missing |= MISSING_THREADS;
        return;
    }
    *process = (WatchedProcess){pid,
                                parent_pid,
                                getpgid(pid),
                                .found_ns = watch->searched_ns,
                                .clock = clock,
                                .cpu_ns = UNKNOWN,
                                .space = {pid, .code = watch->code}};
    int64_t pid_namespace = proc_pid_namespace(pid);
    process->pid_namespace = pid_namespace != watch->pid_namespace ? pid_namespace : 0;
    watch->processes[watch->count++] = process;
    add_thread(watch, process, pid);
    process->ended = !process->threads;
}

void watch_start(Watch *watch, Code *code, pid_t pid, int64_t now_ns)
{
    watch->code = code;
    watch->last_pid = pid;
    watch->searched_ns = now_ns;
    watch->load_descriptor = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    /* Under `unshare --pid` alone, /proc has other processes under the command's numbers. */
    char self[32];
    if (proc_link(self, sizeof self, "/proc/self") && proc_number(self, 0) != getpid()) {
        watch->missing |= MISSING_NAMESPACE;
        return;
    }
    watch->pid_namespace = proc_pid_namespace(getpid());
    add_process(watch, pid, getpid());
}

/* A child is in its parent's process group, or in one that it or a relative has begun. This spares
 * reading /proc for the rest of a busy machine. */
static bool is_known_group(const Watch *watch, pid_t group)
{
    for (size_t i = 0; i < watch->count; i++)
        if (watch->processes[i]->group == group || watch->processes[i]->pid == group)
            return true;
    return false;
}

/* Follows the pid if it is a thread or process of the command. False if it does not exist yet, or
 * must be checked again. */
static bool consider(Watch *watch, pid_t pid)
{
    pid_t group = getpgid(pid);
    if (group < 0)
        return false;
    pid_t *foreign_group = &watch->foreign_groups[group % WATCH_FOREIGN_GROUPS];
    if (group == *foreign_group && group != pid && !is_known_group(watch, group))
        return true;
    char status[512];
    if (!proc_read(status, sizeof status, "/proc/%d/status", pid))
        return false;
    int64_t leader = proc_labelled(status, "\nTgid:"), parent = proc_labelled(status, "\nPPid:");
    WatchedProcess *process = leader != pid ? watch_find(watch, leader) : NULL;
    bool may_be_orphan = leader == pid && orphans_may_be_child_of(&watch->orphans, parent);
    if (process)
        add_thread(watch, process, pid);
    else if (leader == pid && (watch_find(watch, parent) ||
                               (may_be_orphan && orphans_is_ours(&watch->orphans, pid))))
        add_process(watch, pid, (pid_t)parent);
    else if (may_be_orphan) /* in the middle of an exec, it shows no environment */
        return false;
    else
        *foreign_group = group;
    return true;
}

static void consider_new(Watch *watch, int64_t first, int64_t last)
{
    for (int64_t pid = larger(first, last - MOST_NEW_PIDS); pid <= last; pid++)
        if (!consider(watch, (pid_t)pid)) {
            watch->retries[pid % WATCH_MOST_RETRIES].pid = (pid_t)pid;
            watch->retries[pid % WATCH_MOST_RETRIES].tries = 0;
        }
}

/* The kernel gives out pids in turn, and /proc/loadavg ends with the latest. That finds threads and
 * children alike with one read, and needs no /proc/PID/task/TID/children, which kernels may lack.
 */
void watch_search(Watch *watch, int64_t now_ns)
{
    if (watch->missing & MISSING_NAMESPACE)
        return;
    for (size_t i = 0; i < WATCH_MOST_RETRIES; i++) {
        int tries = watch->retries[i].pid ? ++watch->retries[i].tries : 0;
        if ((tries == 1 && consider(watch, watch->retries[i].pid)) || tries == TRIES) {
            if (tries == TRIES)
                consider(watch, watch->retries[i].pid);
            watch->retries[i].pid = 0;
        }
    }
    char load[128] = "";
    int64_t last_pid =
        pread(watch->load_descriptor, load, sizeof load - 1, 0) > 0 ? proc_number(load, 4) : 0;
    watch->machine_ready = larger(proc_number(load, 3) - 1, 0);
    if (!last_pid) {
        watch->missing |= MISSING_CHILDREN;
    } else if (last_pid < watch->last_pid) {
        consider_new(watch, watch->last_pid + 1, watch->last_pid + WATCH_MOST_RETRIES);
        consider_new(watch, FIRST_REUSED_PID, last_pid);
    } else {
        consider_new(watch, watch->last_pid + 1, last_pid);
    }
    watch->last_pid = last_pid ? last_pid : watch->last_pid;
    watch->searched_ns = now_ns;
}

void watch_forget_program(WatchedProcess *process)
{
    space_free(&process->space);
    python_free(&process->python);
    process->bash = (Bash){0};
    arena_free(&process->arena);
    process->descriptions = (Map){0};
    process->fetched = (Fetched){0};
    memset(&process->mounts, 0, sizeof process->mounts);
    process->hidden_values = (Strings){0};
    process->has_read_values = false;
    process->exe = "";
}

void watch_close_thread(Thread *thread)
{
    thread->ended = true;
    proc_close(&thread->schedstat);
    proc_close(&thread->stat);
    proc_close(&thread->syscall);
    proc_close(&thread->io);
    perf_close(&thread->perf);
}

void watch_close_code(const Watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        ARRAY_EACH (mapping, &watch->processes[i]->space.mappings)
            if (mapping->file)
                mapping->file->mapped = true;
    code_close(watch->code);
}

void watch_drop_ended(Watch *watch)
{
    size_t kept = 0;
    for (size_t i = 0; i < watch->count; i++) {
        WatchedProcess *process = watch->processes[i];
        for (Thread **link = &process->threads, *thread; (thread = *link);) {
            if (!process->ended && (!thread->ended || thread->tid == process->pid)) {
                link = &thread->next;
                continue;
            }
            *link = thread->next;
            watch_close_thread(thread);
            free(thread);
            watch->thread_count--;
        }
        if (!process->ended) {
            watch->processes[kept++] = process;
            continue;
        }
        watch_forget_program(process);
        proc_close(&process->statm);
        free(process);
    }
    watch->count = kept;
}

void watch_stop(Watch *watch)
{
    for (size_t i = 0; i < watch->count; i++)
        watch->processes[i]->ended = true;
    watch_drop_ended(watch);
    if (watch->load_descriptor >= 0)
        close(watch->load_descriptor);
}
