#include "compare/lineup.h"

#include "base/map.h"
#include "base/text.h"
#include "compare/detail.h"

typedef struct {
    Arena *arena;
    Lineup *lineup;
    Map places[PHASE_COUNT], package_places; /* of each row, by its label's key */
    Detail detail;
} Builder;

static Row empty_row(Arena *arena, const Lineup *lineup, Label label)
{
    Row row = {.label = label};
    for (size_t side = 0; side < COUNT_OF(row.sides); side++) {
        size_t count = lineup->sides[side]->timings.count;
        row.sides[side] = (Series){arena_alloc(arena, count, sizeof(int64_t)), count, count};
    }
    return row;
}

static Row *row_for(Builder *builder, Rows *rows, Map *places, Label label)
{
    Arena *arena = builder->arena;
    Row **row = (Row **)map_at(arena, places, label.key);
    if (!*row) {
        *ARRAY_PUSH(arena, rows) = *row = ARENA_NEW(arena, Row);
        **row = empty_row(arena, builder->lineup, label);
    }
    (*row)->label = label;
    return *row;
}

static void add_time(Builder *builder, Part part, size_t side, size_t run)
{
    Lineup *lineup = builder->lineup;
    part = detail_merge(&builder->detail, side, part);
    Phase phase = part.label.phase;
    Row *rows[] = {row_for(builder, &lineup->rows, &builder->places[phase], part.label),
                   &lineup->phases[phase], NULL};
    if (part.package && phase != PHASE_NO_CPU)
        rows[2] = row_for(builder, &lineup->packages, &builder->package_places,
                          (Label){PHASE_IMPORT, {OWNER_PACKAGE, part.package, NULL}, part.package});
    for (size_t i = 0; i < COUNT_OF(rows) && rows[i]; i++) {
        figure_add(&rows[i]->sides[side].items[run], part.amount);
        rows[i]->estimated |= part.estimated;
        rows[i]->hidden[!side] = detail_hides(&builder->detail, !side, phase);
    }
}

static Label context_label(const Timing *timing)
{
    ARRAY_EACH (part, &timing->parts)
        if (part->spanned.phase == PHASE_CONTEXT)
            return part->spanned;
    return label_of_phase(PHASE_CONTEXT);
}

static Part guessed(Label label, int64_t ns)
{
    return (Part){label, label, .amount = ns, .estimated = true};
}

/* Returns how much of the run's context creation now counts as device-code load. */
static int64_t move_hidden_loading(Builder *builder, size_t side, size_t run, int64_t usual_ns)
{
    const Timing *timing = &builder->lineup->sides[side]->timings.items[run];
    const Eager *eager = &timing->eager;
    int64_t moved_ns = larger(
        smaller(timing->measures[MEASURE_CONTEXT] - usual_ns, eager->most_ns - eager->hidden_ns),
        -eager->hidden_ns);
    if (moved_ns < MILLISECOND && !eager->hidden_ns)
        return 0;
    ARRAY_EACH (share, &timing->eager_parts) {
        int64_t ns = figure_share(moved_ns, share->amount, eager->weight);
        add_time(builder, guessed(share->label, ns), side, run);
        add_time(builder, guessed(context_label(timing), -ns), side, run);
    }
    return eager->hidden_ns + moved_ns;
}

static int64_t whole_context_ns(Arena *arena, const Side *side)
{
    Series series = {0};
    ARRAY_EACH (timing, &side->timings)
        *ARRAY_PUSH(arena, &series) = timing->measures[MEASURE_CONTEXT] + timing->eager.hidden_ns;
    return statistics_median(&series).value;
}

/* Eager loading hides within context creation, and a single run estimates it from the usual cost of
 * a context. If one side has far less eager code, its context gives a measured cost, which replaces
 * the usual one. */
static void measure_hidden_loading(Builder *builder)
{
    Arena *arena = builder->arena;
    const Side *const *sides = builder->lineup->sides;
    int64_t weights[] = {sides[0]->timings.items->eager.weight,
                         sides[1]->timings.items->eager.weight};
    size_t heavy = weights[1] > weights[0], light = !heavy;
    int64_t light_ns = whole_context_ns(arena, sides[light]);
    if (!light_ns || !side_median(sides[heavy], MEASURE_CONTEXT).value ||
        weights[heavy] <= 2 * weights[light])
        return;
    int64_t usual_ns = side_median(sides[light], MEASURE_CONTEXT).value;
    Series hidden = {0};
    for (size_t run = 0; run < sides[heavy]->timings.count; run++)
        *ARRAY_PUSH(arena, &hidden) = move_hidden_loading(builder, heavy, run, usual_ns);
    int64_t hidden_ns = statistics_median(&hidden).value;
    if (hidden_ns)
        *ARRAY_PUSH(arena, &builder->lineup->notes) = arena_printf(
            arena,
            "Creating the context took %s in %c and %s in %c. Eager loading copies device code to "
            "the GPU there, so %s of that is counted as device-code load.",
            text_duration(arena, whole_context_ns(arena, sides[heavy])), "AB"[heavy],
            text_duration(arena, light_ns), "AB"[light], text_duration(arena, hidden_ns));
}

Lineup lineup_make(Arena *arena, const Side *a, const Side *b)
{
    Lineup lineup = {.sides = {a, b}};
    Builder builder = {arena, &lineup, .detail = detail_choose(arena, lineup.sides, &lineup.notes)};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        lineup.phases[phase] = empty_row(arena, &lineup, label_of_phase(phase));
    for (size_t side = 0; side < COUNT_OF(lineup.sides); side++)
        for (size_t run = 0; run < lineup.sides[side]->timings.count; run++)
            ARRAY_EACH (part, &lineup.sides[side]->timings.items[run].parts)
                add_time(&builder, *part, side, run);
    measure_hidden_loading(&builder);
    return lineup;
}

Row lineup_sum(Arena *arena, const Lineup *lineup, Phase label, unsigned traits)
{
    Row sum = empty_row(arena, lineup, label_of_phase(label));
    for (const Row *row = lineup->phases; row < lineup->phases + PHASE_COUNT; row++) {
        if (row != &lineup->phases[label] && !phase_is((Phase)(row - lineup->phases), traits))
            continue;
        sum.estimated |= row->estimated;
        for (size_t side = 0; side < COUNT_OF(sum.sides); side++) {
            sum.hidden[side] |= row->hidden[side];
            for (size_t run = 0; run < sum.sides[side].count; run++)
                figure_add(&sum.sides[side].items[run], row->sides[side].items[run]);
        }
    }
    return sum;
}
