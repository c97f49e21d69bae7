#include "launch/lookout.h"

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
    /* Looking takes at most one part in this many of a core from the program. */
    SIGN_GAP_PER_COST = 400,
    WATCH_GAP_PER_COST = 20,
    WAIT_PER_SIGN_GAP = 200, /* the longer the wait, the less a few milliseconds matter */
    STOP_STEP_MILLISECONDS = 10
};

static void note_time(const Lookout *lookout, const char *fact, int64_t ns)
{
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)ns);
    launcher_file_fact(lookout->file, fact, text);
}

/* False if the command ends first. */
static bool rest(Lookout *lookout, int64_t ns)
{
    ns += clock_read_ns(CLOCK_REALTIME);
    return sem_timedwait(&lookout->command_ended, &(struct timespec){ns / SECOND, ns % SECOND}) !=
           0;
}

static bool look_for_sign(Lookout *lookout)
{
    int64_t ns = sign_look(&lookout->sign);
    if ((lookout->sighted = known(ns)))
        note_time(lookout, WINDOW_FACT_SIGHTED, ns);
    return lookout->sighted;
}

static bool await_sign(Lookout *lookout)
{
    for (int64_t start_ns = clock_now_ns();;) {
        int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        if (look_for_sign(lookout))
            return true;
        cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        int64_t gap_ns =
            larger(SIGN_GAP_PER_COST * cpu_ns, (clock_now_ns() - start_ns) / WAIT_PER_SIGN_GAP);
        if (!rest(lookout, larger(smaller(gap_ns, MOST_SIGN_GAP_NS), LEAST_SIGN_GAP_NS)))
            return false;
    }
}

static bool recording_shows_end(Lookout *lookout, Watch *watch)
{
    Arena scratch = {0};
    Source source;
    Error problem;
    bool is_readable = own_files_open(&scratch, &lookout->files, &source, &problem);
    bool is_over = is_readable && watch_is_over(watch, &source);
    bool is_blind = !is_over && (!is_readable || file_disk_is_full(lookout->files.directory));
    if (is_blind && !lookout->has_complained)
        notice("--stop-after-startup cannot see the end of start-up: %s",
               is_readable ? "the recording's disk is full" : problem.message);
    lookout->has_complained |= is_blind;
    arena_free(&scratch);
    return is_over;
}

static void say_why_it_runs_on(Lookout *lookout, const char *what)
{
    const Launch *launch = lookout->launch;
    if (lookout->has_complained || launch->patience_ns || launch->window.until > UNTIL_AUTO)
        return;
    notice("--stop-after-startup %s, since no steady kernel launches showed that its start was "
           "over; --until or --patience says when to stop",
           what);
    lookout->has_complained = true;
}

static bool await_end_of_startup(Lookout *lookout)
{
    const Launch *launch = lookout->launch;
    Watch watch = {launch->patience_ns ? launch->patience_ns : UNKNOWN,
                   .progress_ns = clock_now_ns()};
    for (int64_t gap_ns = launch->expected_ns; rest(lookout, gap_ns);) {
        int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        if (recording_shows_end(lookout, &watch))
            return true;
        if (clock_now_ns() - watch.progress_ns > LONG_SILENCE_NS)
            say_why_it_runs_on(lookout, "lets the command run on");
        cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        gap_ns = larger(WATCH_GAP_PER_COST * cpu_ns, LEAST_WATCH_GAP_NS);
    }
    say_why_it_runs_on(lookout, "let the command run to its end");
    return false;
}

static void *look_out(void *context)
{
    Lookout *lookout = context;
    bool is_over = sign_is_wanted(&lookout->launch->window) ? await_sign(lookout)
                                                            : await_end_of_startup(lookout);
    if (!is_over || !lookout->launch->stop_after_startup)
        return NULL;
    note_time(lookout, WINDOW_FACT_STOPPED, clock_now_ns());
    lookout->stop.spared = lookout->sign.output.relay.pid;
    stop_begin(&lookout->stop);
    while (rest(lookout, STOP_STEP_MILLISECONDS * MILLISECOND) && stop_continue(&lookout->stop))
        continue;
    return NULL;
}

bool lookout_prepare(Lookout *lookout, const Launch *launch, const int **streams, Error *error)
{
    *lookout = (Lookout){.launch = launch};
    return sign_prepare(&lookout->sign, &launch->window, streams, error);
}

void lookout_start(Lookout *lookout, OwnFiles files, FILE *file)
{
    const Launch *launch = lookout->launch;
    lookout->files = files;
    lookout->file = file;
    relay_let_go(&lookout->sign.output.relay);
    if (file && (launch->stop_after_startup || sign_is_wanted(&launch->window)))
        lookout->started = sem_init(&lookout->command_ended, 0, 0) == 0 &&
                           pthread_create(&lookout->thread, NULL, look_out, lookout) == 0;
}

bool lookout_finish(Lookout *lookout)
{
    if (lookout->started) {
        sem_post(&lookout->command_ended);
        pthread_join(lookout->thread, NULL);
    }
    for (bool goes_on = lookout->stop.began_ns != 0; goes_on;) {
        if ((goes_on = stop_continue(&lookout->stop)))
            poll(NULL, 0, STOP_STEP_MILLISECONDS);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
    bool is_whole = relay_finish(&lookout->sign.output.relay);
    if (lookout->started && !lookout->sighted)
        look_for_sign(lookout);
    sign_free(&lookout->sign);
    own_files_free(&lookout->files);
    return is_whole;
}
