#include "model/samples/sampled.h"

#include <inttypes.h>

#include "base/map.h"
#include "model/samples/losses.h"
#include "model/samples/stack.h"
#include "model/samples/thread.h"

enum {
    /* A process ends within a period of its last sample. */
    LAST_PERIOD_NS = 10 * MILLISECOND,
    /* Samples place time to within a period, which matters for a span that is shorter than this. */
    SHORT_SPAN_NS = 20 * MILLISECOND,
    /* Less than one part in so many of a span is not worth turning it into an estimate. */
    LEAST_QUEUE_PART = 10
};

/* One program of a pid. */
typedef struct {
    Sight *sight;
    const SampledProgram *program;
} Life;

typedef ARRAY(Life) Lives;

struct Sampled {
    Arena *arena;
    const ProcessTree *tree;
    SeenPrograms programs;
    Map lives; /* by host and pid */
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
    Sight *sight = ARENA_NEW(arena, Sight);
    *sight = (Sight){arena, samples, arena_alloc(arena, samples->threads.count, sizeof(void *)),
                     arena_alloc(arena, samples->threads.count, sizeof(void *))};
    sampled->any = true;
    ARRAY_EACH (program, &samples->programs) {
        char key[320];
        void **slot = map_at(arena, &sampled->lives, key_of(key, host, (*program)->pid));
        Lives *lives = *slot = *slot ? *slot : ARENA_NEW(arena, Lives);
        /* A launcher within the command sees the same processes again. */
        const Life *last = lives->count ? &lives->items[lives->count - 1] : NULL;
        if (last && last->sight != sight && last->program->end_ns > (*program)->start_ns &&
            lives->items->program->start_ns < (*program)->end_ns)
            continue;
        *ARRAY_PUSH(arena, lives) = (Life){sight, *program};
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
static Sightings look_up(Arena *arena, const Sampled *sampled, const char *host, int64_t pid,
                         int64_t tid, int64_t now_ns, int64_t end_ns)
{
    char key[320];
    const Lives *lives = map_get(&sampled->lives, key_of(key, host, pid));
    Sightings found = {0};
    for (size_t i = 0; lives && i < lives->count; i++) {
        const Life *life = &lives->items[i];
        ARRAY_EACH (thread, &life->program->threads) {
            bool is_last = i + 1 == lives->count;
            int64_t last_ns = (*thread)->end_ns + (is_last ? LAST_PERIOD_NS : 0);
            if ((*thread)->tid != tid || last_ns <= now_ns || (*thread)->start_ns >= end_ns)
                continue;
            const Sightings *all = sightings_followed(life->sight, *thread);
            SIGHTINGS_BETWEEN(each, all, smaller(now_ns, (*thread)->end_ns - 1), end_ns)
            {
                Sighting part = sighting_cut(each, now_ns, end_ns);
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
static Sightings look_at(Arena *arena, const Sampled *sampled, const Moment *moment,
                         int64_t margin_ns)
{
    const Node *node = moment->node;
    const Trace *trace = moment->process ? moment->process->trace : NULL;
    int64_t tid = trace && moment->span && moment->span->thread < trace->thread_ids.count
                      ? trace->thread_ids.items[moment->span->thread]
                      : node->pid;
    return look_up(arena, sampled, node->host, node->pid, tid,
                   moment->start_ns - node->shift_ns - margin_ns,
                   moment->end_ns - node->shift_ns + margin_ns);
}

static void add_sighted(Sampled *sampled, Moments *moments, Moment moment, const Sighting *sighting)
{
    moment.start_ns = sighting->start_ns + moment.node->shift_ns;
    moment.end_ns = sighting->end_ns + moment.node->shift_ns;
    moment.phase = sighting->phase;
    moment.owner = sighting->owner;
    moment.estimated = true;
    moment.sighting = memcpy(ARENA_NEW(sampled->arena, Sighting), sighting, sizeof *sighting);
    *ARRAY_PUSH_HUGE(sampled->arena, moments) = moment;
}

void sampled_within(Sampled *sampled, const Moment *moment, Moments *seen)
{
    Arena scratch = {0};
    Sightings sightings = look_at(&scratch, sampled, moment, 0);
    /* In these the Python frames show only who asked for the work. */
    bool is_native = moment->phase < PHASE_PROGRAM && moment->phase != PHASE_IMPORT &&
                     moment->owner.kind != OWNER_PACKAGE;
    is_native |= moment->phase == PHASE_BYTECODE || moment->phase == PHASE_IMPORT_SEARCH;
    ARRAY_EACH (sighting, &sightings) {
        if (is_native && sighting->owner.kind == OWNER_FUNCTION)
            sighting->owner =
                stack_native_owner(sampled->arena, sighting->stack, sighting->thread->program->exe);
        add_sighted(sampled, seen, *moment, sighting);
    }
    arena_free(&scratch);
}

static int64_t time_in(const Sightings *sightings, Phase phase)
{
    int64_t ns = 0;
    ARRAY_EACH (sighting, sightings)
        ns += sighting->phase == phase ? sighting->end_ns - sighting->start_ns : 0;
    return ns;
}

/* A short span knows its own time off the CPU. Samples around it say how much was in the run queue.
 */
static Sightings queue_of_short_span(Arena *arena, const Sampled *sampled, const Moment *moment)
{
    const Piece *piece = moment->piece;
    Sightings around = look_at(arena, sampled, moment, SHORT_SPAN_NS / 2), queue = {0};
    int64_t queue_ns = time_in(&around, PHASE_NO_CPU), wall_ns = piece->end_ns - piece->start_ns;
    int64_t off_ns = figure_share(moment->end_ns - moment->start_ns,
                                  larger(wall_ns - piece->cpu_ns, 0), wall_ns);
    int64_t all_off_ns = queue_ns + time_in(&around, PHASE_BLOCKED) + time_in(&around, PHASE_READ);
    ARRAY_EACH (sighting, &around)
        if (sighting->phase == PHASE_NO_CPU && !queue.count) {
            Sighting *part = memcpy(ARRAY_PUSH(arena, &queue), sighting, sizeof *sighting);
            part->end_ns = moment->end_ns - moment->node->shift_ns;
            part->start_ns =
                part->end_ns - smaller(figure_share(off_ns, queue_ns, all_off_ns), queue_ns);
        }
    return queue;
}

/* Those sightings that take the place of the moment's own phase. */
static Sightings replacements(Arena *arena, const Sampled *sampled, const Moment *moment)
{
    int64_t ns = moment->end_ns - moment->start_ns;
    if (moment->phase == PHASE_FIRSTCALL || moment->phase > PHASE_UNSEEN)
        return (Sightings){0};
    if (moment->phase >= PHASE_PROGRAM)
        return look_at(arena, sampled, moment, 0);
    bool knows_cpu = moment->piece && known(moment->piece->cpu_ns) && moment->piece->cpu_ns >= 0;
    Sightings all = ns < SHORT_SPAN_NS && knows_cpu ? queue_of_short_span(arena, sampled, moment)
                                                    : look_at(arena, sampled, moment, 0);
    Sightings queue = {0};
    bool is_worth_it = time_in(&all, PHASE_NO_CPU) > ns / LEAST_QUEUE_PART;
    ARRAY_EACH (sighting, &all)
        if (is_worth_it && sighting->phase == PHASE_NO_CPU)
            *ARRAY_PUSH(arena, &queue) = *sighting;
    return queue;
}

/* The span of a sleep is exact, so all of it that was not in the run queue is that sleep. If no
 * sample fell in it, they have nothing to add. */
static void fit_to_sleep(Sightings *sightings)
{
    Sighting sleep = {0};
    ARRAY_EACH (each, sightings)
        if (each->target && each->target->cause == CAUSE_SLEEP &&
            each->end_ns - each->start_ns > sleep.end_ns - sleep.start_ns)
            sleep = *each;
    sightings->count = sleep.target ? sightings->count : 0;
    ARRAY_EACH (each, sightings)
        if (each->phase != PHASE_NO_CPU) {
            sleep.start_ns = each->start_ns;
            sleep.end_ns = each->end_ns;
            *each = sleep;
        }
}

static void add_rest(Sampled *sampled, Moments *moments, Moment moment, int64_t start_ns,
                     int64_t end_ns)
{
    moment.start_ns = start_ns;
    moment.end_ns = end_ns;
    if (end_ns > start_ns)
        *ARRAY_PUSH_HUGE(sampled->arena, moments) = moment;
}

Moments sampled_divide(Sampled *sampled, const Moments *moments)
{
    if (!sampled->any)
        return *moments;
    Moments divided = {0};
    ARRAY_EACH (moment, moments) {
        Arena scratch = {0};
        Sightings sightings = replacements(&scratch, sampled, moment);
        if (moment->phase == PHASE_PROGRAM && span_is(moment->span, ROLE_SLEEP))
            fit_to_sleep(&sightings);
        int64_t now_ns = moment->start_ns, shift_ns = moment->node->shift_ns;
        ARRAY_EACH (sighting, &sightings) {
            add_rest(sampled, &divided, *moment, now_ns, sighting->start_ns + shift_ns);
            add_sighted(sampled, &divided, *moment, sighting);
            now_ns = sighting->end_ns + shift_ns;
        }
        add_rest(sampled, &divided, *moment, now_ns, moment->end_ns);
        arena_free(&scratch);
    }
    return divided;
}

static bool may_be_for_process(const Sighting *sighting)
{
    Cause cause = sighting->phase == PHASE_BLOCKED ? sighting->target->cause : CAUSE_RUNNING;
    return cause == CAUSE_OTHER ||
           (cause >= CAUSE_SLEEP && cause <= CAUSE_SIGNAL && cause != CAUSE_NAME_LOOKUP);
}

SampledWaits sampled_waits(Sampled *sampled, const char *host, int64_t pid, int64_t start_ns,
                           int64_t end_ns)
{
    Arena scratch = {0};
    SampledWaits waits = {0};
    Sightings sightings = look_up(&scratch, sampled, host, pid, pid, start_ns, end_ns);
    ARRAY_EACH (each, &sightings)
        if (may_be_for_process(each))
            *ARRAY_PUSH(sampled->arena, &waits) =
                (SampledWait){each->start_ns, each->end_ns, each->target->cause,
                              each->target->cause == CAUSE_THREAD ? 0 : each->target->other};
    arena_free(&scratch);
    return waits;
}
