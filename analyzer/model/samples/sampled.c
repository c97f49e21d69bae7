#include "model/samples/sampled.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/text.h"
#include "model/samples/losses.h"
#include "model/samples/stack.h"
#include "model/samples/thread.h"
#include "model/samples/yielding.h"

enum {
    /* A process ends within a period of its last sample. */
    LAST_PERIOD_NS = 10 * MILLISECOND,
    /* Samples place time to within a period, which matters for a span that is shorter than this. */
    SHORT_SPAN_NS = 20 * MILLISECOND,
    /* Queueing for less than a span's length divided by this is within the error of the samples. */
    LEAST_QUEUE_PART = 10
};

/* One program of a pid. */
typedef struct {
    Observer *observer;
    const SampledProgram *program;
} PidProgram;

typedef ARRAY(PidProgram) PidPrograms;

struct Sampled {
    Arena *arena;
    const ProcessTree *tree;
    SeenPrograms programs;
    Map by_pid; /* by host and pid */
    bool any;
};

static const char *key_of(char key[320], const char *host, int64_t pid)
{
    snprintf(key, 320, "%" PRId64 " %.256s", pid, host ? host : "");
    return key;
}

static void add_launcher(Sampled *sampled, const Trace *launcher)
{
    Arena *arena = sampled->arena;
    const Samples *samples = launcher->samples;
    const char *host = pairs_get(&launcher->facts, "host");
    Observer *observer = ARENA_NEW(arena, Observer);
    *observer =
        (Observer){arena, samples, arena_alloc(arena, samples->threads.count, sizeof(void *)),
                   arena_alloc(arena, samples->threads.count, sizeof(void *))};
    sampled->any = true;
    ARRAY_EACH (program, &samples->programs) {
        char key[320];
        void **slot = map_at(arena, &sampled->by_pid, key_of(key, host, (*program)->pid));
        PidPrograms *by_pid = *slot = *slot ? *slot : ARENA_NEW(arena, PidPrograms);
        /* A launcher within the command sees the same processes again. */
        const PidProgram *last = by_pid->count ? &by_pid->items[by_pid->count - 1] : NULL;
        if (last && last->observer != observer && last->program->end_ns > (*program)->start_ns &&
            by_pid->items->program->start_ns < (*program)->end_ns)
            continue;
        *ARRAY_PUSH(arena, by_pid) = (PidProgram){observer, *program};
        *ARRAY_PUSH(arena, &sampled->programs) = (SeenProgram){host, *program};
    }
}

Sampled *sampled_open(Arena *arena, const ProcessTree *tree)
{
    Sampled *sampled = ARENA_NEW(arena, Sampled);
    *sampled = (Sampled){arena, .tree = tree};
    ARRAY_EACH (launcher, &tree->launchers)
        if ((*launcher)->samples)
            add_launcher(sampled, *launcher);
    return sampled;
}

bool sampled_any(const Sampled *sampled)
{
    return sampled->any;
}

const SeenPrograms *sampled_programs(const Sampled *sampled)
{
    return &sampled->programs;
}

void sampled_add_notes(const Sampled *sampled, Strings *notes)
{
    sampled_describe_losses(sampled->arena, sampled->tree, notes);
}

/* What a thread was doing in a stretch of its host's time. */
static Observations look_up(Arena *arena, const Sampled *sampled, const char *host, int64_t pid,
                            int64_t tid, int64_t now_ns, int64_t end_ns, bool followed)
{
    char key[320];
    const PidPrograms *by_pid =
        sampled->any ? map_get(&sampled->by_pid, key_of(key, host, pid)) : NULL;
    Observations found = {0};
    for (size_t i = 0; by_pid && i < by_pid->count; i++) {
        const PidProgram *entry = &by_pid->items[i];
        ARRAY_EACH (thread, &entry->program->threads) {
            bool is_last = i + 1 == by_pid->count;
            int64_t last_ns = (*thread)->end_ns + (is_last ? LAST_PERIOD_NS : 0);
            if ((*thread)->tid != tid || last_ns <= now_ns || (*thread)->start_ns >= end_ns)
                continue;
            const Observations *all =
                (followed ? observations_followed : observations_own)(entry->observer, *thread);
            OBSERVATIONS_BETWEEN(each, all, smaller(now_ns, (*thread)->end_ns - 1), end_ns)
            {
                Observation part = observation_cut(each, now_ns, end_ns);
                if (each == all->items + all->count - 1)
                    part.end_ns = smaller(last_ns, end_ns);
                if (part.end_ns > part.start_ns) {
                    part.bytes = larger(part.bytes, 0);
                    *ARRAY_PUSH(arena, &found) = part;
                    now_ns = part.end_ns;
                }
            }
        }
    }
    return found;
}

/* `margin_ns` is added at both ends. */
static Observations look_at(Arena *arena, const Sampled *sampled, const Moment *moment,
                            int64_t margin_ns)
{
    const Node *node = moment->node;
    const Trace *trace = moment->process ? moment->process->trace : NULL;
    int64_t tid = trace && moment->span && moment->span->thread < trace->thread_ids.count
                      ? trace->thread_ids.items[moment->span->thread]
                      : node->pid;
    return look_up(arena, sampled, node->host, node->pid, tid,
                   moment->start_ns - node->shift_ns - margin_ns,
                   moment->end_ns - node->shift_ns + margin_ns, true);
}

static Moment observed_part(Sampled *sampled, Moment moment, const Observation *observation)
{
    moment.start_ns = observation->start_ns + moment.node->shift_ns;
    moment.end_ns = observation->end_ns + moment.node->shift_ns;
    moment.phase = observation->phase;
    moment.owner = observation->owner;
    moment.estimated = true;
    moment.queued_ns = observation->queued ? moment_ns(&moment) : 0;
    moment.observation =
        memcpy(ARENA_NEW(sampled->arena, Observation), observation, sizeof *observation);
    return moment;
}

void sampled_within(Sampled *sampled, const Moment *moment, Moments *seen)
{
    Arena scratch = {0};
    Observations observations = look_at(&scratch, sampled, moment, 0);
    /* In these the Python frames show only who asked for the work. */
    bool is_native = phase_is(moment->phase, TRAIT_SPANNED) && moment->phase != PHASE_IMPORT &&
                     moment->owner.kind != OWNER_PACKAGE;
    is_native |= moment->phase == PHASE_BYTECODE || moment->phase == PHASE_IMPORT_SEARCH;
    ARRAY_EACH (observation, &observations) {
        if (is_native && observation->owner.kind == OWNER_FUNCTION)
            observation->owner = stack_native_owner(sampled->arena, observation->stack,
                                                    observation->thread->program->exe);
        *ARRAY_PUSH_HUGE(sampled->arena, seen) = observed_part(sampled, *moment, observation);
    }
    arena_free(&scratch);
}

static int64_t time_off_cpu(const Observations *observations, bool only_queued)
{
    int64_t ns = 0;
    ARRAY_EACH (observation, observations)
        if (observation->queued || (!only_queued && observation->target))
            ns += observation->end_ns - observation->start_ns;
    return ns;
}

/* A short span has its own measurement of time off the CPU. The samples around it say how much of
 * that was spent in the run queue. */
static int64_t queued_in_span_ns(Arena *arena, const Sampled *sampled, const Moment *moment)
{
    const Piece *piece = moment->piece;
    int64_t ns = moment_ns(moment);
    bool is_short = ns < SHORT_SPAN_NS && piece && known(piece->cpu_ns) && piece->cpu_ns >= 0;
    Observations seen = look_at(arena, sampled, moment, is_short ? SHORT_SPAN_NS / 2 : 0);
    int64_t queued_ns = time_off_cpu(&seen, true);
    if (is_short) {
        int64_t wall_ns = piece->end_ns - piece->start_ns;
        int64_t off_ns = figure_share(ns, larger(wall_ns - piece->cpu_ns, 0), wall_ns);
        queued_ns = smaller(figure_share(off_ns, queued_ns, time_off_cpu(&seen, false)), queued_ns);
    }
    return queued_ns > ns / LEAST_QUEUE_PART ? smaller(queued_ns, ns) : 0;
}

/* A sleep's span is exact, so every observation in it becomes that sleep. If no sample saw the
 * sleep, the observations are dropped. */
static void fit_to_sleep(Observations *observations)
{
    Observation sleep = {0};
    ARRAY_EACH (each, observations)
        if (each->target && each->target->cause == CAUSE_SLEEP &&
            each->end_ns - each->start_ns > sleep.end_ns - sleep.start_ns)
            sleep = *each;
    observations->count = sleep.target ? observations->count : 0;
    ARRAY_EACH (each, observations) {
        sleep.queued = each->queued;
        sleep.start_ns = each->start_ns;
        sleep.end_ns = each->end_ns;
        *each = sleep;
    }
}

static void add_rest(Arena *arena, Moments *moments, Moment moment, int64_t start_ns,
                     int64_t end_ns)
{
    moment.start_ns = start_ns;
    moment.end_ns = end_ns;
    if (end_ns > start_ns)
        *ARRAY_PUSH_HUGE(arena, moments) = moment;
}

/* Whether the moment lies in the lost part of a damaged file. Samples alone would blame a function
 * for time that the lost spans explained better, such as a wait for a child. */
static bool is_lost(const Moment *moment)
{
    return moment->phase == PHASE_UNSEEN && moment->process &&
           moment->process->trace->mode != MODE_LAUNCHER;
}

/* A moment that samples divide, and where its parts begin in a list of all such parts. */
typedef struct {
    size_t index, first_part;
} Split;

typedef ARRAY(Split) Splits;

/* Works from the end, so that a long path needs no second copy. */
static void replace_with_parts(Arena *arena, Moments *moments, const Splits *splits,
                               const Moments *parts)
{
    size_t from = moments->count, to = from + parts->count - splits->count, end = parts->count;
    ARRAY_RESERVE(arena, moments, to + 1); /* the end of the wait may cut one more in two */

    moments->count = to;
    for (size_t i = splits->count; i--;) {
        const Split *split = &splits->items[i];
        size_t kept = from - split->index - 1, added = end - split->first_part;
        memmove(moments->items + to - kept, moments->items + from - kept, kept * sizeof(Moment));
        to -= kept + added;
        memcpy(moments->items + to, parts->items + split->first_part, added * sizeof(Moment));
        from = split->index;
        end = split->first_part;
    }
}

void sampled_divide(Arena *arena, Sampled *sampled, Moments *moments)
{
    if (!sampled->any)
        return;
    Arena room = {0};
    Splits splits = {0};
    Moments parts = {0};
    ARRAY_EACH (moment, moments) {
        Arena scratch = {0};
        Observations observations = {0};
        if (phase_is(moment->phase, TRAIT_OPEN) && !is_lost(moment))
            observations = look_at(&scratch, sampled, moment, 0);
        else if (phase_is(moment->phase, TRAIT_SPANNED))
            moment->queued_ns = queued_in_span_ns(&scratch, sampled, moment);
        if (moment->phase == PHASE_PROGRAM && span_is(moment->span, ROLE_SLEEP))
            fit_to_sleep(&observations);
        int64_t now_ns = moment->start_ns, shift_ns = moment->node->shift_ns;
        if (observations.count)
            *ARRAY_PUSH(&room, &splits) = (Split){(size_t)(moment - moments->items), parts.count};
        ARRAY_EACH (observation, &observations) {
            add_rest(&room, &parts, *moment, now_ns, observation->start_ns + shift_ns);
            *ARRAY_PUSH_HUGE(&room, &parts) = observed_part(sampled, *moment, observation);
            now_ns = observation->end_ns + shift_ns;
        }
        if (observations.count)
            add_rest(&room, &parts, *moment, now_ns, moment->end_ns);
        arena_free(&scratch);
    }
    replace_with_parts(arena, moments, &splits, &parts);
    arena_free(&room);
    yielding_mark(moments);
}

Observations sampled_first_thread(Arena *arena, Sampled *sampled, const Node *node,
                                  int64_t start_ns, int64_t end_ns, bool followed)
{
    return look_up(arena, sampled, node->host, node->pid, node->pid, start_ns - node->shift_ns,
                   end_ns - node->shift_ns, followed);
}

static int64_t first_sample_in(const SampledProgram *program, const char *name)
{
    int64_t first_ns = INT64_MAX;
    ARRAY_EACH (thread, &program->threads)
        ARRAY_EACH (sample, &(*thread)->samples)
            for (const SampledStack *frame = sample->stack; frame && sample->ns < first_ns;
                 frame = frame->caller)
                first_ns = strstr(frame->function->name, name) ? sample->ns : first_ns;
    return first_ns;
}

int64_t sampled_first_in(const Sampled *sampled, const Node *subject, const char *name)
{
    int64_t own_ns = INT64_MAX, any_ns = INT64_MAX;
    ARRAY_EACH (seen, &sampled->programs) {
        if (!text_equal(seen->host, subject->host))
            continue;
        int64_t *ns = seen->program->pid == subject->pid ? &own_ns : &any_ns;
        *ns = smaller(*ns, first_sample_in(seen->program, name));
    }
    return own_ns < INT64_MAX ? own_ns : any_ns < INT64_MAX ? any_ns : UNKNOWN;
}

static bool may_be_for_process(const Observation *observation)
{
    Cause cause = observation->phase == PHASE_BLOCKED && observation->target
                      ? observation->target->cause
                      : CAUSE_RUNNING;
    return cause == CAUSE_OTHER ||
           (cause >= CAUSE_SLEEP && cause <= CAUSE_SIGNAL && cause != CAUSE_NAME_LOOKUP);
}

SampledWaits sampled_waits(Sampled *sampled, const char *host, int64_t pid, int64_t start_ns,
                           int64_t end_ns)
{
    Arena scratch = {0};
    SampledWaits waits = {0};
    Observations observations = look_up(&scratch, sampled, host, pid, pid, start_ns, end_ns, true);
    ARRAY_EACH (each, &observations)
        if (may_be_for_process(each))
            *ARRAY_PUSH(sampled->arena, &waits) = (SampledWait){
                each->start_ns, each->end_ns, each->target->cause,
                each->target->cause == CAUSE_THREAD ? 0 : each->target->other, each->target->peer};
    arena_free(&scratch);
    return waits;
}
