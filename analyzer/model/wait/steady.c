#include "model/wait/steady.h"

#include "model/tally.h"

enum {
    /* What may follow steady work, besides output and clean-up. A burst of launches while a model
     * is built is followed by more than this, and so is a loop that prepares data. */
    BRIEF_TAIL_NS = 100 * MILLISECOND,
    TAIL_PERCENT = 10,
    SUSTAINED_LAUNCHES_NS = SECOND,
    TAIL_PERCENT_OF_SUSTAINED = 200,
    /* A server is idle when it waits this long for a client. */
    LEAST_IDLE_NS = 250 * MILLISECOND,
    LONGEST_WAKING_NS = 20 * MILLISECOND
};

static bool may_follow_work(const Moment *moment)
{
    const Observation *observation = moment->observation;
    return moment->phase == PHASE_CUDA_CALLS || moment->phase == PHASE_RANK_WAIT ||
           moment->phase == PHASE_FIRSTCALL ||
           (observation && ((observation->target && observation->target->cause == CAUSE_WRITE) ||
                            steady_is_tail(observation->stack)));
}

static bool ends_the_run(const RunCourse *course, const Steady *steady)
{
    if (!steady->sign)
        return false;
    int64_t other_ns = 0, steady_ns = steady->end_ns - steady->start_ns;
    Moments tail = moments_between(course->moments, steady->end_ns, course->leaving_ns);
    ARRAY_EACH (moment, &tail) {
        Moment part = moment_cut(moment, steady->end_ns, course->leaving_ns);
        other_ns += may_follow_work(&part) ? 0 : moment_ns(&part);
    }
    bool is_sustained = steady->sign == SIGN_LAUNCHES && steady_ns >= SUSTAINED_LAUNCHES_NS;
    return other_ns <=
           larger(BRIEF_TAIL_NS,
                  figure_share(steady_ns, is_sustained ? TAIL_PERCENT_OF_SUSTAINED : TAIL_PERCENT,
                               100));
}

/* A socket whose address is the process's own is one that it listens on. */
static bool waits_for_client(const Moment *moment, bool listens)
{
    const SampledTarget *target =
        moment->observation && moment->phase == PHASE_BLOCKED ? moment->observation->target : NULL;
    return target && ((target->cause == CAUSE_SOCKET && *target->detail) ||
                      (target->cause == CAUSE_POLL && listens));
}

/* Ranks listen too, and then wait for one another. */
static Steady idle_server(const RunCourse *course)
{
    const Node *subject = course->subject;
    int64_t listen_ns = subject->process->trace->listen_ns, idle_ns = 0, all_idle_ns = 0;
    Steady steady = {.end_ns = course->leaving_ns};
    if (known(subject->rank) || subject->purpose != PURPOSE_PROGRAM)
        return steady;
    int64_t last_idle_ns = UNKNOWN;
    Moments later =
        moments_between(course->moments, larger(listen_ns, subject->start_ns), course->leaving_ns);
    ARRAY_EACH (moment, &later) {
        if (!waits_for_client(moment, known(listen_ns)))
            continue;
        if (!steady.sign && moment->start_ns - LONGEST_WAKING_NS > last_idle_ns) {
            steady.start_ns = moment->start_ns;
            idle_ns = 0;
        }
        last_idle_ns = moment->end_ns;
        idle_ns += moment_ns(moment);
        all_idle_ns += moment_ns(moment);
        steady.sign = idle_ns >= LEAST_IDLE_NS ? SIGN_IDLE_SERVER : SIGN_NONE;
    }
    /* A program that waits for one peer and then goes on with its start is no server. */
    bool was_stopped =
        !subject->process->complete && all_idle_ns > (steady.end_ns - steady.start_ns) / 4;
    if (steady.sign && !was_stopped)
        steady.end_ns = last_idle_ns;
    return steady;
}

Steady steady_find(const RunCourse *course)
{
    Steady steady = steady_launches(course->subject->process);
    if (!ends_the_run(course, &steady))
        steady = idle_server(course);
    if (!ends_the_run(course, &steady))
        steady = steady_loop(course);
    return ends_the_run(course, &steady) ? steady : (Steady){0};
}

const char *steady_sign_key(SteadySign sign)
{
    static const char *const keys[] = {[SIGN_LAUNCHES] = "launches",
                                       [SIGN_IDLE_SERVER] = "idle-server",
                                       [SIGN_RANKS] = "rank-calls",
                                       [SIGN_TURNS] = "loop"};
    return keys[sign];
}
