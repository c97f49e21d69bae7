#include "model/wait/stages.h"

#include "base/text.h"
#include "model/wait/lines.h"

enum {
    MOST_IN_WAIT = 6,
    MOST_AFTER = 2,
    LEAST_PERCENT = 3,      /* of its side of the end, for a stage to stand alone */
    ENCLOSING_PERCENT = 90, /* a function with this much of the whole run is divided further */
    /* Past a second library, the functions are ones that the user has never heard of. */
    MOST_LIBRARIES_ENTERED = 1
};

typedef struct {
    Arena *arena;
    const RunCourse *course;
    int64_t start_ns, end_ns; /* of the side of the wait's end that is being divided */
    Stages stages;
} Cutter;

static int64_t stage_ns(const Stage *stage)
{
    return stage->end_ns - stage->start_ns;
}

static void add(Cutter *cutter, Stage stage)
{
    stage.start_ns = larger(stage.start_ns, cutter->start_ns);
    stage.end_ns = smaller(stage.end_ns, cutter->end_ns);
    if (stage_ns(&stage) > 0)
        *ARRAY_PUSH_HUGE(cutter->arena, &cutter->stages) = stage;
}

/* Whether it is a function of the user's script, whose lines divide most of its time. */
static bool calls_from_script(const CallStretch *stretch)
{
    int64_t long_ns = 0;
    ARRAY_EACH (child, &stretch->children)
        if ((*child)->callee.script && stretch_ns(*child) >= stretch_ns(stretch) / 10)
            long_ns += stretch_ns(*child);
    return long_ns > stretch_ns(stretch) / 2;
}

/* `stage` has the names that the stretch inherits, and `entered` the libraries on the way to it. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a stack */
static void add_calls(Cutter *cutter, const CallStretch *stretch, Stage stage, int entered)
{
    const SampledStack *frame = stretch->callee.frame;
    const CallStretch *root = cutter->course->calls;
    if (stretch->end_ns <= cutter->start_ns || stretch->start_ns >= cutter->end_ns)
        return;
    entered += frame && stage.function && frame->function->file != stage.function->function->file;
    stage.function = frame ? frame : stage.function;
    stage.script = stretch->callee.script ? stretch->callee.script : stage.script;
    stage.start_ns = stretch->start_ns;
    stage.end_ns = stretch->end_ns;
    int64_t beyond_ns =
        larger(stretch->end_ns - cutter->end_ns, cutter->start_ns - stretch->start_ns);
    bool encloses = stretch_ns(stretch) >= figure_share(stretch_ns(root), ENCLOSING_PERCENT, 100) &&
                    entered <= MOST_LIBRARIES_ENTERED;
    /* The function that holds both the start and the work is no stage of either. */
    bool straddles = beyond_ns > stretch_ns(stretch) / 4;
    if (stretch->members.count || !stretch->children.count ||
        !(encloses || straddles || calls_from_script(stretch) ||
          (frame && strstr(frame->function->name, "<locals>")))) {
        add(cutter, stage);
        return;
    }
    ARRAY_EACH (child, &stretch->children)
        add_calls(cutter, *child, stage, entered);
}

/* With no stacks, stages are made from spans. Consecutive moments of the same family form one
 * stage. */
static int family_of(const Moment *moment)
{
    Phase phase = moment_phase(moment);
    if (moment->program || phase == PHASE_MPI_INIT || phase == PHASE_JIT)
        return (int)phase;
    if (moment->piece && moment->piece->package)
        return PHASE_IMPORT;
    return phase_is(phase, TRAIT_SET_UP) ? PHASE_CONTEXT : PHASE_PROGRAM;
}

static bool continues(const Moment *first, const Moment *next)
{
    if (next->phase == PHASE_FIRSTCALL)
        return true;
    if (first->line || next->line)
        return script_line_equal(first->line, next->line);
    return family_of(next) == family_of(first) &&
           (!next->program || text_equal(next->program->name, first->program->name));
}

static void add_moments(Cutter *cutter, StageKind kind, int64_t start_ns, int64_t end_ns)
{
    Moments moments = moments_between(cutter->course->moments, start_ns, end_ns);
    const Moment *first = moments.items;
    ARRAY_EACH (moment, &moments) {
        const Moment *next = moment + 1 < moments.items + moments.count ? moment + 1 : NULL;
        if (next && continues(first, next))
            continue;
        add(cutter, (Stage){larger(first->start_ns, start_ns), smaller(moment->end_ns, end_ns),
                            kind, .in_wait = false});
        first = next;
    }
}

static void add_all(Cutter *cutter)
{
    const RunCourse *course = cutter->course;
    const Node *subject = course->subject;
    int64_t main_ns =
        smaller(larger(subject->process->trace->main_ns, subject->start_ns), course->leaving_ns);
    int64_t gone_ns = larger(subject->end_ns, course->leaving_ns);
    add_moments(cutter, STAGE_SCRIPTS, INT64_MIN, subject->start_ns);
    add(cutter, (Stage){subject->start_ns, main_ns, STAGE_LOADING, .in_wait = false});
    if (course->calls && subject->kind != KIND_SHELL)
        add_calls(cutter, course->calls, (Stage){.kind = STAGE_PROGRAM}, 0);
    else
        add_moments(cutter, STAGE_PROGRAM, main_ns, course->leaving_ns);
    add(cutter, (Stage){course->leaving_ns, gone_ns, STAGE_EXIT, .in_wait = false});
    add_moments(cutter, STAGE_SCRIPTS, gone_ns, INT64_MAX);
}

/* Makes one stage of two neighbours. It has the longer one's names. */
static void merge_stages(Stage *stage, const Stage *next)
{
    int64_t start_ns = stage->start_ns;
    *stage = stage_ns(next) > stage_ns(stage) ? *next : *stage;
    stage->start_ns = start_ns;
    stage->end_ns = next->end_ns;
}

/* Merges consecutive brief stages. If the result is still brief, it is merged into a neighbour. */
static Stages gather(Arena *arena, const Stages *stages, int64_t least_ns)
{
    Stages gathered = {0}, kept = {0};
    int64_t longest_ns = INT64_MAX;
    ARRAY_EACH (stage, stages) {
        Stage *last = gathered.count ? &gathered.items[gathered.count - 1] : NULL;
        if (!last || longest_ns >= least_ns || stage_ns(stage) >= least_ns) {
            *ARRAY_PUSH(arena, &gathered) = *stage;
            longest_ns = stage_ns(stage);
            continue;
        }
        Stage names = stage_ns(stage) > longest_ns ? *stage : *last;
        longest_ns = larger(longest_ns, stage_ns(stage));
        *last = (Stage){last->start_ns, stage->end_ns, names.kind, .script = names.script};
        last->function = longest_ns > stage_ns(last) / 2 ? names.function : NULL;
    }
    ARRAY_EACH (stage, &gathered) {
        Stage *last = kept.count ? &kept.items[kept.count - 1] : NULL;
        if (last && (stage_ns(stage) < least_ns || stage_ns(last) < least_ns))
            merge_stages(last, stage);
        else
            *ARRAY_PUSH(arena, &kept) = *stage;
    }
    return kept;
}

static bool is_importing(const Cutter *cutter, const Stage *stage)
{
    int64_t ns = 0;
    Moments moments = moments_between(cutter->course->moments, stage->start_ns, stage->end_ns);
    ARRAY_EACH (moment, &moments)
        if (!moment->program && moment->process &&
            python_import_of(&moment->process->python, moment->span))
            ns +=
                smaller(moment->end_ns, stage->end_ns) - larger(moment->start_ns, stage->start_ns);
    return ns > stage_ns(stage) / 2;
}

static bool share_line(const Cutter *cutter, const Stage *a, const Stage *b)
{
    const ScriptLine *line = lines_majority(cutter->course->moments, a->start_ns, a->end_ns);
    return line &&
           script_line_equal(line, lines_majority(cutter->course->moments, b->start_ns, b->end_ns));
}

/* A script's import lines are one stage, and so are two stretches of one call or line. */
static Stages join_alike(const Cutter *cutter, const Stages *stages)
{
    Stages joined = {0};
    ARRAY_EACH (stage, stages) {
        Stage *last = joined.count ? &joined.items[joined.count - 1] : NULL;
        bool is_same = last && last->function && last->kind == stage->kind &&
                       callee_equal(&(Callee){last->function, last->script},
                                    &(Callee){stage->function, stage->script});
        bool has_no_call =
            !stage->function || text_equal(stage->function->function->name, "<module>");
        if (is_same || (last && share_line(cutter, last, stage)) ||
            (last && has_no_call && is_importing(cutter, last) && is_importing(cutter, stage)))
            merge_stages(last, stage);
        else
            *ARRAY_PUSH(cutter->arena, &joined) = *stage;
    }
    return joined;
}

static void add_side(Arena *arena, const RunCourse *course, int64_t start_ns, int64_t end_ns,
                     bool in_wait, Stages *stages)
{
    Arena scratch = {0};
    Cutter cutter = {&scratch, course, start_ns, end_ns, {0}};
    add_all(&cutter);
    Stages chosen;
    int64_t least_ns = figure_share(end_ns - start_ns, LEAST_PERCENT, 100) + 1;
    do {
        chosen = gather(&scratch, &cutter.stages, least_ns);
        chosen = join_alike(&cutter, &chosen);
        least_ns += least_ns / 2 + 1;
    } while (chosen.count > (in_wait ? MOST_IN_WAIT : MOST_AFTER));
    ARRAY_EACH (stage, &chosen) {
        stage->in_wait = in_wait;
        *ARRAY_PUSH(arena, stages) = *stage;
    }
    arena_free(&scratch);
}

static Stage steady_stage(const Steady *steady, int64_t start_ns, int64_t end_ns)
{
    Stage stage = {start_ns, end_ns, STAGE_STEADY, .in_wait = false};
    for (const CallStretch *outer = steady->loop; outer; outer = outer->parent) {
        stage.function = stage.function ? stage.function : outer->callee.frame;
        stage.script = stage.script ? stage.script : outer->callee.script;
    }
    if (steady->loop && steady->loop->members.items->callee.script)
        stage.script = steady->loop->members.items->callee.script;
    return stage;
}

Stages stages_find(Arena *arena, const RunCourse *course, const Steady *steady, int64_t wait_end_ns)
{
    Stages stages = {0};
    const Moments *moments = course->moments;
    if (!moments->count)
        return stages;
    int64_t start_ns = moments->items->start_ns, end_ns = moments->items[moments->count - 1].end_ns;
    int64_t rest_ns = wait_end_ns, brief_ns = figure_share(end_ns - start_ns, LEAST_PERCENT, 100);
    add_side(arena, course, start_ns, wait_end_ns, true, &stages);
    if (steady->sign && wait_end_ns < end_ns) {
        rest_ns = end_ns - steady->end_ns < brief_ns ? end_ns : larger(steady->end_ns, rest_ns + 1);
        *ARRAY_PUSH(arena, &stages) = steady_stage(steady, wait_end_ns, rest_ns);
    }
    add_side(arena, course, rest_ns, end_ns, false, &stages);
    ARRAY_EACH (stage, &stages)
        stage->tally = tally_between(arena, moments, stage->start_ns, stage->end_ns);
    return stages;
}
