#include "sampler/sampler.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "recording/environment.h"
#include "sampler/pace.h"
#include "sampler/rings.h"

#define JOIN_TIMEOUT_NS (2 * SECOND)

enum {
    STACK_BYTES = 1024 * 1024
};

struct Sampler {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool finishing, will_be_killed;
    FILE *file; /* NULL once the launcher has stopped waiting for the thread */
    struct sigaction old_bus_action;

    pid_t pid;
    int64_t start_ns, paranoid, ptrace_scope;
    Pace pace;
    Log log;
    Watch watch;
    Looker looker;
};

static _Thread_local bool is_sampler;

/* The program may overwrite a library that the sampler has mapped. Reading zeros there loses a few
 * names, whereas the launcher's death would end the program. */
static void survive_truncation(int number, siginfo_t *signal, void *context)
{
    (void)context;
    uintptr_t page = (uintptr_t)getpagesize();
    if (is_sampler && signal->si_code == BUS_ADRERR &&
        mmap((void *)((uintptr_t)signal->si_addr & ~(page - 1)), page, PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        return;
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
}

static int64_t read_setting(const char *name)
{
    char text[32];
    return proc_read(text, sizeof text, "/proc/sys/kernel/%s", name) ? proc_number(text, 0)
                                                                     : UNKNOWN;
}

static void flush(Sampler *sampler, bool is_last)
{
    look_catch_up(&sampler->looker, !is_last);
    log_record(&sampler->log, RECORD_SAMPLER,
               (int64_t)(sampler->looker.missing | sampler->watch.missing),
               known(sampler->paranoid) ? sampler->paranoid + 2 : 0,
               known(sampler->ptrace_scope) ? sampler->ptrace_scope + 1 : 0,
               clock_read_ns(CLOCK_THREAD_CPUTIME_ID), (int64_t)0);
    Bytes records = log_flush(&sampler->log);
    pthread_mutex_lock(&sampler->lock);
    if (sampler->file) {
        fwrite(records.data, 1, records.size, sampler->file);
        fflush(sampler->file);
    }
    pthread_mutex_unlock(&sampler->lock);
}

static struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){ns / SECOND, ns % SECOND};
}

/* False if the command has ended. */
static bool sleep_until_next_round(Sampler *sampler)
{
    struct timespec until = to_timespec(pace_next_ns(&sampler->looker, clock_now_ns()));
    pthread_mutex_lock(&sampler->lock);
    while (!sampler->finishing &&
           pthread_cond_timedwait(&sampler->wake, &sampler->lock, &until) == 0)
        continue;
    bool goes_on = !sampler->finishing;
    pthread_mutex_unlock(&sampler->lock);
    return goes_on;
}

static void sample_until_done(Sampler *sampler)
{
    Looker *looker = &sampler->looker;
    for (int64_t close_ns = sampler->start_ns + SECOND; sleep_until_next_round(sampler);) {
        watch_search(&sampler->watch, clock_now_ns());
        int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        look_at_all(looker);
        int64_t now_ns = clock_now_ns();
        pace_round(&sampler->pace, looker, clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns, now_ns);
        if (pace_is_time_to_write(&sampler->pace, looker, sampler->will_be_killed, now_ns))
            flush(sampler, false);
        if (now_ns >= close_ns) {
            watch_close_code(&sampler->watch);
            close_ns = now_ns + SECOND;
        }
    }
}

static void *run(void *context)
{
    Sampler *sampler = context;
    is_sampler = true;
    sampler->paranoid = read_setting("perf_event_paranoid");
    sampler->ptrace_scope = read_setting("yama/ptrace_scope");

    sampler->looker.allowed = sandbox_try();
    sampler->looker.memory.forbidden = !sampler->looker.allowed.memory;
    sampler->looker.most_rings = rings_allowed();
    sampler->looker.log = &sampler->log;
    sampler->looker.watch = &sampler->watch;
    pace_start(&sampler->pace, &sampler->looker, sampler->start_ns);
    if (!log_start(&sampler->log))
        return NULL;
    watch_start(&sampler->watch, &sampler->log.code, sampler->pid, sampler->start_ns);
    /* If memory runs out, what has been written stands, and the program goes on. */
    jmp_buf no_memory;
    arena_escape_to(&no_memory);
    if (setjmp(no_memory) == 0) {
        flush(sampler, false);
        sample_until_done(sampler);
        flush(sampler, true);
    }
    /* Closing a file may allocate too. */
    if (setjmp(no_memory) == 0) {
        watch_stop(&sampler->watch);
        log_free(&sampler->log);
    }
    return NULL;
}

/* Once there are two threads, the kernel takes 10 ms or more each time that it enlarges the table
 * of descriptors. */
static void enlarge_descriptor_table(FILE *file)
{
    int high = fcntl(fileno(file), F_DUPFD_CLOEXEC, proc_most_descriptors());
    if (high >= 0)
        close(high);
}

static bool start_thread(Sampler *sampler)
{
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGBUS);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool started = pthread_create(&sampler->thread, &attributes, run, sampler) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

/* The shim's side is in record/namespaces.h. */
void sampler_prepare(Arena *arena, Strings *environment)
{
    char offsets[128];
    proc_read(offsets, sizeof offsets, "/proc/self/timens_offsets");
    environment_set(arena, environment, FORMAT_NAMESPACES_VARIABLE,
                    arena_printf(arena, "%" PRId64 ",%" PRId64, proc_pid_namespace(getpid()),
                                 proc_number(offsets, 1) * SECOND + proc_number(offsets, 2)));
}

Sampler *sampler_start(int64_t pid, FILE *file, const Strings *environment)
{
    Sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return NULL;
    sampler->file = file;
    sampler->will_be_killed = environment_get(environment, SAMPLER_HURRY_VARIABLE) != NULL;
    orphans_start(&sampler->watch.orphans, environment);
    sampler->pid = (pid_t)pid;
    sampler->start_ns = clock_now_ns();
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&sampler->wake, &attributes);
    pthread_mutex_init(&sampler->lock, NULL);
    enlarge_descriptor_table(file);
    sigaction(SIGBUS,
              &(struct sigaction){.sa_sigaction = survive_truncation, .sa_flags = SA_SIGINFO},
              &sampler->old_bus_action);
    if (start_thread(sampler))
        return sampler;
    sigaction(SIGBUS, &sampler->old_bus_action, NULL);
    free(sampler);
    return NULL;
}

void sampler_finish(Sampler *sampler)
{
    if (!sampler)
        return;
    pthread_mutex_lock(&sampler->lock);
    sampler->finishing = true;
    pthread_cond_signal(&sampler->wake);
    pthread_mutex_unlock(&sampler->lock);
    struct timespec until = to_timespec(clock_read_ns(CLOCK_REALTIME) + JOIN_TIMEOUT_NS);
    if (pthread_timedjoin_np(sampler->thread, NULL, &until) == 0) {
        sigaction(SIGBUS, &sampler->old_bus_action, NULL);
        free(sampler);
        return;
    }
    /* The thread is stuck on a file system that does not answer, so its memory is not freed. */
    pthread_mutex_lock(&sampler->lock);
    sampler->file = NULL;
    pthread_mutex_unlock(&sampler->lock);
    pthread_detach(sampler->thread);
}
