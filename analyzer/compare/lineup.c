#include "compare/lineup.h"

#include "base/map.h"
#include "base/text.h"

typedef struct {
    Arena *arena;
    Lineup *lineup;
    Map places[PHASE_COUNT]; /* of each row, by its library's key */
    bool unseen[2];
    bool lump_loader, lump_rest;
} Builder;

static Row empty_row(Arena *arena, const Lineup *lineup, Phase phase, const char *key)
{
    Row row = {.phase = phase, .key = key};
    for (size_t side = 0; side < COUNT_OF(row.sides); side++) {
        size_t count = lineup->sides[side]->samples.count;
        row.sides[side] = (Series){arena_alloc(arena, count, sizeof(int64_t)), count, count};
    }
    return row;
}

static void add_time(Builder *builder, Part part, size_t side, size_t run)
{
    if (builder->lump_loader && (phase_is_loader(part.phase) || part.phase == PHASE_EXEC))
        part = (Part){PHASE_LOADER, "", part.amount, part.estimated};
    else if (builder->lump_rest && !phase_is_loader(part.phase))
        part = (Part){PHASE_UNSEEN, "", part.amount, part.estimated};
    Arena *arena = builder->arena;
    void **place = map_at(arena, &builder->places[part.phase], part.key);
    if (!*place) {
        *ARRAY_PUSH(arena, &builder->lineup->rows) = *place = ARENA_NEW(arena, Row);
        *(Row *)*place = empty_row(arena, builder->lineup, part.phase, part.key);
    }
    Row *rows[] = {*place, &builder->lineup->phases[part.phase]};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        figure_add(&rows[i]->sides[side].items[run], part.amount);
        rows[i]->estimated |= part.estimated;
        /* What the shim cannot enter is mostly static: it has no loader, but may have the rest. */
        rows[i]->hidden[!side] =
            builder->unseen[!side] && part.phase != PHASE_UNSEEN && !phase_is_loader(part.phase);
    }
}

static const char *context_key(const Sample *sample)
{
    ARRAY_EACH (part, &sample->parts)
        if (part->phase == PHASE_CONTEXT)
            return part->key;
    return "";
}

/* Returns how much of the run's context creation now counts as device-code load. */
static int64_t move_hidden_loading(Builder *builder, size_t side, size_t run, int64_t usual_ns)
{
    const Sample *sample = &builder->lineup->sides[side]->samples.items[run];
    const Eager *eager = &sample->eager;
    int64_t moved_ns = larger(
        smaller(sample->measures[MEASURE_CONTEXT] - usual_ns, eager->most_ns - eager->hidden_ns),
        -eager->hidden_ns);
    if (moved_ns < MILLISECOND && !eager->hidden_ns)
        return 0;
    ARRAY_EACH (share, &sample->eager_parts) {
        int64_t ns = figure_share(moved_ns, share->amount, eager->weight);
        add_time(builder, (Part){PHASE_DEVICE_CODE, share->key, ns, true}, side, run);
        add_time(builder, (Part){PHASE_CONTEXT, context_key(sample), -ns, true}, side, run);
    }
    return eager->hidden_ns + moved_ns;
}

static int64_t whole_context_ns(Arena *arena, const Side *side)
{
    Series series = {0};
    ARRAY_EACH (sample, &side->samples)
        *ARRAY_PUSH(arena, &series) = sample->measures[MEASURE_CONTEXT] + sample->eager.hidden_ns;
    return statistics_median(&series).value;
}

/* The side with far less eager code shows what a context costs without it. That measurement takes
 * the place of the usual cost that the other side's estimate assumed. */
static void measure_hidden_loading(Builder *builder)
{
    Arena *arena = builder->arena;
    const Side *const *sides = builder->lineup->sides;
    int64_t weights[] = {sides[0]->samples.items->eager.weight,
                         sides[1]->samples.items->eager.weight};
    size_t heavy = weights[1] > weights[0], light = !heavy;
    int64_t light_ns = whole_context_ns(arena, sides[light]);
    if (!light_ns || !side_median(sides[heavy], MEASURE_CONTEXT).value ||
        weights[heavy] <= 2 * weights[light])
        return;
    int64_t usual_ns = side_median(sides[light], MEASURE_CONTEXT).value;
    Series hidden = {0};
    for (size_t run = 0; run < sides[heavy]->samples.count; run++)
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

static bool has_mode(const Side *side, Mode mode)
{
    ARRAY_EACH (sample, &side->samples)
        if (sample->mode == mode)
            return true;
    return false;
}

static int64_t largest_outside_loader_ns(Arena *arena, const Side *side)
{
    Series series = {0};
    ARRAY_EACH (sample, &side->samples) {
        int64_t *largest_ns = ARRAY_PUSH(arena, &series);
        ARRAY_EACH (part, &sample->parts)
            *largest_ns = larger(*largest_ns, phase_is_loader(part->phase) ? 0 : part->amount);
    }
    return statistics_median(&series).value;
}

static void choose_lumps(Builder *builder, const Side *a, const Side *b)
{
    Arena *arena = builder->arena;
    Strings *notes = &builder->lineup->notes;
    builder->lump_loader = (has_mode(a, MODE_AUDIT) || has_mode(b, MODE_AUDIT)) &&
                           (has_mode(a, MODE_PRELOAD) || has_mode(b, MODE_PRELOAD));
    if (builder->lump_loader)
        *ARRAY_PUSH(arena, notes) = "The runs were recorded partly in audit mode and partly in "
                                    "preload mode, so the loader is compared as one lump.";
    if (builder->unseen[0] == builder->unseen[1])
        return;
    bool is_b = builder->unseen[1];
    /* The unseen side may have done the same things, so only what dwarfs it can be blamed. */
    builder->lump_rest = largest_outside_loader_ns(arena, is_b ? a : b) / 2 <
                         largest_outside_loader_ns(arena, is_b ? b : a);
    if (builder->lump_rest)
        *ARRAY_PUSH(arena, notes) = arena_printf(
            arena,
            "%c could not be split into phases, so all but the loader is one row, 'not seen'.",
            "AB"[is_b]);
}

Lineup lineup_make(Arena *arena, const Side *a, const Side *b)
{
    Lineup lineup = {.sides = {a, b}};
    Builder builder = {arena, &lineup,
                       .unseen = {has_mode(a, MODE_LAUNCHER), has_mode(b, MODE_LAUNCHER)}};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        lineup.phases[phase] = empty_row(arena, &lineup, phase, "");
    choose_lumps(&builder, a, b);
    for (size_t side = 0; side < COUNT_OF(lineup.sides); side++)
        for (size_t run = 0; run < lineup.sides[side]->samples.count; run++)
            ARRAY_EACH (part, &lineup.sides[side]->samples.items[run].parts)
                add_time(&builder, *part, side, run);
    measure_hidden_loading(&builder);
    return lineup;
}

Row lineup_sum(Arena *arena, const Lineup *lineup, Phase first, Phase last)
{
    Row sum = empty_row(arena, lineup, last, "");
    for (const Row *row = &lineup->phases[first]; row <= &lineup->phases[last]; row++) {
        sum.estimated |= row->estimated;
        for (size_t side = 0; side < COUNT_OF(sum.sides); side++) {
            sum.hidden[side] |= row->hidden[side];
            for (size_t run = 0; run < sum.sides[side].count; run++)
                figure_add(&sum.sides[side].items[run], row->sides[side].items[run]);
        }
    }
    return sum;
}
