#include "compare/comparison.h"

#include "base/map.h"
#include "base/text.h"
#include "model/budget.h"
#include "model/names.h"

/* One run a side says nothing of the noise, so the margins are what single runs differ by. */
enum {
    SAME_NS = 500 * MICROSECOND,
    SAME_PERCENT = 3,
    CLEAR_NS = 2 * MILLISECOND,
    CLEAR_PERCENT = 15,
    PART_PERCENT = 20,
    MOST_PERCENT = 50
};

typedef struct {
    Arena *arena;
    Comparison *comparison;
    bool lump_loader; /* one side has it only as a lump */
    Map places;       /* of each cause, by phase and library */
    ARRAY(Cause *) causes;
} Table;

/* What makes a library the same one on both sides, whatever its directory and version. */
static const char *library_key(Arena *arena, const Library *library)
{
    if (!library || library_is(library, LIBRARY_PROGRAM))
        return library ? "/program" : "";
    const char *suffix = strstr(library->name, ".so.");
    return suffix ? arena_strndup(arena, library->name, (size_t)(suffix - library->name) + 3)
                  : library->name;
}

static bool has_library(Arena *arena, const Process *process, const Library *library)
{
    const char *key = library_key(arena, library);
    ARRAY_EACH (each, &process->libraries)
        if (text_starts_with(each->name, key) && text_equal(library_key(arena, each), key))
            return true;
    return library_is(library, LIBRARY_PROGRAM);
}

static Cause *cause_for(Table *table, Phase phase, const Library *library)
{
    if (table->lump_loader && (phase_is_loader(phase) || phase == PHASE_EXEC)) {
        phase = PHASE_LOADER;
        library = NULL;
    }
    Arena *arena = table->arena;
    void **place = map_at(arena, &table->places,
                          arena_printf(arena, "%d %s", phase, library_key(arena, library)));
    if (!*place)
        *ARRAY_PUSH(arena, &table->causes) = *place = ARENA_NEW(arena, Cause);
    Cause *cause = *place;
    cause->phase = phase;
    cause->library = cause->library ? cause->library : library;
    return cause;
}

static void add_side(Table *table, const Process *process, bool is_b)
{
    ARRAY_EACH (share, &process->startup.shares) {
        Cause *cause = cause_for(table, share->phase, share->library);
        *(is_b ? &cause->b_ns : &cause->a_ns) += share->cost.wall_ns;
        cause->estimated |= share->estimated_ns > 0;
    }
}

/* The side with far less eager code shows what a context costs without it. That measurement takes
 * the place of the usual cost that the other side's estimate assumed. */
static void measure_hidden_loading(Table *table, const Process *a, const Process *b)
{
    bool is_b = b->eager.weight > a->eager.weight;
    const Process *heavy = is_b ? b : a, *light = is_b ? a : b;
    const Eager *eager = &heavy->eager;
    int64_t light_ns = budget_phase_ns(&light->startup, PHASE_CONTEXT);
    int64_t heavy_ns = budget_phase_ns(&heavy->startup, PHASE_CONTEXT);
    if (!light_ns || !heavy_ns || eager->weight <= 2 * light->eager.weight)
        return;
    int64_t moved_ns =
        larger(smaller(heavy_ns - light_ns, eager->most_ns - eager->hidden_ns), -eager->hidden_ns);
    if (eager->hidden_ns + moved_ns < MILLISECOND && !eager->hidden_ns)
        return;
    Cause *context = cause_for(table, PHASE_CONTEXT, heavy->driver);
    context->estimated = true;
    ARRAY_EACH (share, &eager->shares) {
        Cause *code = cause_for(table, PHASE_DEVICE_CODE, share->library);
        int64_t ns = figure_share(moved_ns, share->weight, eager->weight);
        *(is_b ? &code->b_ns : &code->a_ns) += ns;
        *(is_b ? &context->b_ns : &context->a_ns) -= ns;
        code->estimated = true;
    }
    *ARRAY_PUSH(table->arena, &table->comparison->notes) =
        arena_printf(table->arena,
                     "Creating the context took %s in %s and %s in %s. Eager loading copies device "
                     "code to the GPU "
                     "there, so %s of that is counted as device-code load.",
                     text_duration(table->arena, heavy_ns + eager->hidden_ns), is_b ? "B" : "A",
                     text_duration(table->arena, light_ns + light->eager.hidden_ns),
                     is_b ? "A" : "B", text_duration(table->arena, eager->hidden_ns + moved_ns));
}

/* A fully static program has no loader, but may have any other phase within what was not seen. */
static void hide_unseen(Cause *cause, const Process *process, int64_t *side_ns)
{
    bool certainly_none = phase_is_loader(cause->phase) && process_fact(process, "fully_static");
    if (process->trace->mode != MODE_LAUNCHER || cause->phase == PHASE_UNSEEN ||
        cause->phase == PHASE_FIRSTCALL || certainly_none)
        return;
    *side_ns = UNKNOWN;
    cause->estimated = true;
}

static int by_size(const void *left, const void *right)
{
    const Cause *a = left, *b = right;
    if (llabs(a->delta_ns) != llabs(b->delta_ns))
        return ORDER(llabs(b->delta_ns), llabs(a->delta_ns));
    return a->phase != b->phase
               ? ORDER(a->phase, b->phase)
               : strcmp(a->library ? a->library->path : "", b->library ? b->library->path : "");
}

static void list_causes(const Table *table)
{
    Arena *arena = table->arena;
    Comparison *comparison = table->comparison;
    ARRAY_EACH (each, &table->causes) {
        Cause *cause = *each;
        cause->delta_ns = cause->b_ns - cause->a_ns;
        hide_unseen(cause, comparison->a, &cause->a_ns);
        hide_unseen(cause, comparison->b, &cause->b_ns);
        cause->only_in_a = cause->library && !has_library(arena, comparison->b, cause->library);
        cause->only_in_b = cause->library && !has_library(arena, comparison->a, cause->library);
        *ARRAY_PUSH(arena, &comparison->causes) = *cause;
    }
    ARRAY_SORT(&comparison->causes, by_size);
}

static void list_phases(Arena *arena, Comparison *comparison)
{
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Cause sum = {phase, NULL, UNKNOWN, UNKNOWN, .delta_ns = 0};
        const Cause *largest = NULL;
        ARRAY_EACH (cause, &comparison->causes) {
            if (cause->phase != phase)
                continue;
            largest = largest ? largest : cause;
            figure_add(&sum.a_ns, cause->a_ns);
            figure_add(&sum.b_ns, cause->b_ns);
            sum.delta_ns += cause->delta_ns;
            sum.estimated |= cause->estimated;
        }
        if (!largest)
            continue;
        if (figure_share(largest->delta_ns, 100, sum.delta_ns) >= MOST_PERCENT) {
            sum.library = largest->library;
            sum.only_in_a = largest->only_in_a;
            sum.only_in_b = largest->only_in_b;
        }
        comparison->loader_delta_ns += phase_is_loader(phase) ? sum.delta_ns : 0;
        *ARRAY_PUSH(arena, &comparison->phases) = sum;
    }
    ARRAY_SORT(&comparison->phases, by_size);
}

static Verdict judge(const Comparison *comparison)
{
    int64_t size_ns = llabs(comparison->delta_ns),
            base_ns = smaller(comparison->a_ns, comparison->b_ns);
    const Process *quicker = comparison->delta_ns > 0 ? comparison->a : comparison->b;
    const Process *slower = quicker == comparison->a ? comparison->b : comparison->a;
    /* An unfinished start-up took at least as long as was seen, and an unseen one at most as long.
     */
    if (quicker->ending == ENDS_UNFINISHED ||
        (slower->ending == ENDS_UNSEEN && quicker->ending != ENDS_UNSEEN && size_ns > CLEAR_NS))
        return VERDICT_UNCLEAR;
    if (size_ns > larger(CLEAR_NS, figure_share(base_ns, CLEAR_PERCENT, 100)))
        return comparison->delta_ns > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    return size_ns <= larger(SAME_NS, figure_share(base_ns, SAME_PERCENT, 100)) &&
                   slower->ending != ENDS_UNFINISHED
               ? VERDICT_SAME
               : VERDICT_UNCLEAR;
}

static void note_sides(Arena *arena, Comparison *comparison, bool lump_loader)
{
    const Process *sides[] = {comparison->a, comparison->b};
    Strings *notes = &comparison->notes;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const Process *side = sides[i];
        if (side->trace->mode == MODE_LAUNCHER || !side->complete)
            ARRAY_EACH (note, &side->notes)
                *ARRAY_PUSH(arena, notes) = arena_printf(arena, "%c: %s", "AB"[i], *note);
        if (side->outcome && side->outcome->wait_status)
            *ARRAY_PUSH(arena, notes) =
                arena_printf(arena, "%c failed, so its start-up may not be typical.", "AB"[i]);
    }
    if (lump_loader)
        *ARRAY_PUSH(arena, notes) = arena_printf(
            arena,
            "A was recorded in %s mode and B in %s mode, so the loader is compared as one lump.",
            mode_name(sides[0]->trace->mode), mode_name(sides[1]->trace->mode));
    if (sides[0]->ending != sides[1]->ending && sides[0]->ending < ENDS_UNFINISHED &&
        sides[1]->ending < ENDS_UNFINISHED)
        *ARRAY_PUSH(arena, notes) =
            "The two start-ups end at different milestones, so they may not be comparable.";
}

Comparison comparison_make(Arena *arena, const Process *a, const Process *b)
{
    Comparison comparison = {a, b, .a_ns = a->startup.total_ns, .b_ns = b->startup.total_ns,
                             .delta_ns = b->startup.total_ns - a->startup.total_ns};
    Mode mode_a = a->trace->mode, mode_b = b->trace->mode;
    Table table = {arena, &comparison,
                   .lump_loader =
                       mode_a != mode_b && mode_a != MODE_LAUNCHER && mode_b != MODE_LAUNCHER};
    add_side(&table, b, true);
    add_side(&table, a, false);
    measure_hidden_loading(&table, a, b);
    list_causes(&table);
    list_phases(arena, &comparison);
    comparison.verdict = judge(&comparison);
    int64_t percent = figure_share(comparison.loader_delta_ns, 100, comparison.delta_ns);
    if (comparison.verdict == VERDICT_SLOWER || comparison.verdict == VERDICT_FASTER)
        comparison.loader_blame = percent >= MOST_PERCENT   ? BLAME_MOST
                                  : percent >= PART_PERCENT ? BLAME_PART
                                                            : BLAME_NONE;
    note_sides(arena, &comparison, table.lump_loader);
    return comparison;
}

const char *verdict_name(Verdict verdict)
{
    static const char *const names[] = {"slower", "faster", "same", "unclear"};
    return names[verdict];
}
