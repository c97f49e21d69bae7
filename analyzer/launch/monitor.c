#include "launch/monitor.h"

#include <poll.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "launch/launcher_file.h"
#include "launch/watch.h"

#define LEAST_SIGN_GAP_NS (5 * MILLISECOND)
#define MOST_SIGN_GAP_NS (100 * MILLISECOND)
#define LONG_SILENCE_NS (10 * SECOND)
#define LEAST_WATCH_GAP_NS (20 * MILLISECOND)

enum {
    /* The gap between polls is this many times the CPU time of a poll, which bounds the monitor's
     * share of a core. */
    SIGN_GAP_PER_COST = 400,
    WATCH_GAP_PER_COST = 20,
    WAIT_PER_SIGN_GAP = 200, /* the longer the wait, the less a few milliseconds matter */
    STOP_STEP_MILLISECONDS = 10
};

static void note_time(const Monitor *monitor, const char *fact, int64_t ns)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)ns);
    launcher_file_fact(monitor->file, fact, text);
}

/* False if the command ends first. */
static bool sleep_while_running(Monitor *monitor, int64_t ns)
{
    ns += clock_read_ns(CLOCK_REALTIME);
    return sem_timedwait(&monitor->command_ended, &(struct timespec){ns / SECOND, ns % SECOND}) !=
           0;
}

static bool look_for_sign(Monitor *monitor)
{
    int64_t ns = sign_look(&monitor->sign);
    if ((monitor->sighted = known(ns)))
        note_time(monitor, WINDOW_FACT_SIGHTED, ns);
    return monitor->sighted;
}

static bool await_sign(Monitor *monitor)
{
    for (int64_t start_ns = clock_now_ns();;) {
        int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        if (look_for_sign(monitor))
            return true;
        cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        int64_t gap_ns =
            larger(SIGN_GAP_PER_COST * cpu_ns, (clock_now_ns() - start_ns) / WAIT_PER_SIGN_GAP);
        if (!sleep_while_running(monitor,
                                 larger(smaller(gap_ns, MOST_SIGN_GAP_NS), LEAST_SIGN_GAP_NS)))
            return false;
    }
}

static bool recording_shows_end(Monitor *monitor, Watch *watch)
{
    Arena scratch = {0};
    Source source;
    Error problem;
    bool is_readable = own_files_open(&scratch, &monitor->files, &source, &problem);
    bool is_over = is_readable && watch_is_over(watch, &source);
    bool cannot_watch = !is_over && (!is_readable || file_disk_is_full(monitor->files.directory));
    if (cannot_watch && !monitor->has_warned)
        notice("--stop-after-startup cannot see the end of start-up: %s",
               is_readable ? "the recording's disk is full" : problem.message);
    monitor->has_warned |= cannot_watch;
    arena_free(&scratch);
    return is_over;
}

static void say_why_it_runs_on(Monitor *monitor, const char *what)
{
    const Launch *launch = monitor->launch;
    if (monitor->has_warned || launch->patience_ns || launch->window.until > UNTIL_AUTO)
        return;
    notice("--stop-after-startup %s, since no steady kernel launches showed that its start was "
           "over; --until or --patience says when to stop",
           what);
    monitor->has_warned = true;
}

static bool await_end_of_startup(Monitor *monitor)
{
    const Launch *launch = monitor->launch;
    Watch watch = {launch->patience_ns ? launch->patience_ns : UNKNOWN,
                   .progress_ns = clock_now_ns()};
    for (int64_t gap_ns = launch->expected_ns; sleep_while_running(monitor, gap_ns);) {
        int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        if (recording_shows_end(monitor, &watch))
            return true;
        if (clock_now_ns() - watch.progress_ns > LONG_SILENCE_NS)
            say_why_it_runs_on(monitor, "lets the command run on");
        cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        gap_ns = larger(WATCH_GAP_PER_COST * cpu_ns, LEAST_WATCH_GAP_NS);
    }
    say_why_it_runs_on(monitor, "let the command run to its end");
    return false;
}

static void *run_monitor(void *context)
{
    Monitor *monitor = context;
    bool is_over = window_needs_launcher(&monitor->launch->window) ? await_sign(monitor)
                                                                   : await_end_of_startup(monitor);
    if (!is_over || !monitor->launch->stop_after_startup)
        return NULL;
    note_time(monitor, WINDOW_FACT_STOPPED, clock_now_ns());
    monitor->stop.spared = monitor->sign.output.relay.pid;
    stop_begin(&monitor->stop);
    while (sleep_while_running(monitor, STOP_STEP_MILLISECONDS * MILLISECOND) &&
           stop_continue(&monitor->stop))
        continue;
    return NULL;
}

bool monitor_prepare(Monitor *monitor, const Launch *launch, const int **streams, Error *error)
{
    *monitor = (Monitor){.launch = launch};
    bool is_ready = sign_prepare(&monitor->sign, &launch->window, streams, error);
    if (!is_ready)
        sign_free(&monitor->sign);
    return is_ready;
}

void monitor_start(Monitor *monitor, OwnFiles files, FILE *file)
{
    const Launch *launch = monitor->launch;
    monitor->files = files;
    monitor->file = file;
    relay_close_inlets(&monitor->sign.output.relay);
    if (file && (launch->stop_after_startup || window_needs_launcher(&launch->window)))
        monitor->started = sem_init(&monitor->command_ended, 0, 0) == 0 &&
                           pthread_create(&monitor->thread, NULL, run_monitor, monitor) == 0;
}

bool monitor_finish(Monitor *monitor)
{
    if (monitor->started) {
        sem_post(&monitor->command_ended);
        pthread_join(monitor->thread, NULL);
    }
    for (bool goes_on = monitor->stop.began_ns != 0; goes_on;) {
        if ((goes_on = stop_continue(&monitor->stop)))
            poll(NULL, 0, STOP_STEP_MILLISECONDS);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
    bool is_whole = relay_finish(&monitor->sign.output.relay);
    if (monitor->started && !monitor->sighted)
        look_for_sign(monitor);
    sign_free(&monitor->sign);
    own_files_free(&monitor->files);
    return is_whole;
}
