#include "compare/comparison.h"

#include "base/map.h"
#include "compare/lineup.h"

#define NOTICEABLE_NS (100 * MILLISECOND)

enum {
    PART_PERCENT = 20,
    MOST_PERCENT = 50,
    NEARLY_ALL_PERCENT = 90
};

/* Whether run N of A and run N of B were made in the same round. A failed run breaks the
 * pairing. */
static bool is_paired(const Comparison *comparison)
{
    return comparison->a->interleaved && comparison->b->interleaved &&
           !comparison->a->failures.count && !comparison->b->failures.count;
}

static Contrast cause_of(const Comparison *comparison, Row *row, double risk)
{
    Series *a = &row->sides[0], *b = &row->sides[1];
    Estimate paired = is_paired(comparison) ? statistics_paired_shift(a, b, risk) : NO_ESTIMATE;
    Contrast cause = {.phase = row->label.phase,
                      .owner = row->label.owner,
                      .a = statistics_median(a),
                      .b = statistics_median(b),
                      .delta = known(paired.value) ? paired : statistics_shift(a, b, risk),
                      .estimated = row->estimated || row->hidden[0] || row->hidden[1]};
    cause.a = row->hidden[0] ? NO_ESTIMATE : cause.a;
    cause.b = row->hidden[1] ? NO_ESTIMATE : cause.b;
    return cause;
}

static const char *sort_key(const Contrast *cause)
{
    return cause->owner.library ? cause->owner.library : cause->owner.name ? cause->owner.name : "";
}

static int by_size(const void *left, const void *right)
{
    const Contrast *a = left, *b = right;
    if (llabs(a->delta.value) != llabs(b->delta.value))
        return ORDER(llabs(b->delta.value), llabs(a->delta.value));
    return a->phase != b->phase ? ORDER(a->phase, b->phase) : strcmp(sort_key(a), sort_key(b));
}

static Map libraries_by_key(Arena *arena, const Side *side)
{
    Map map = {0};
    if (side->typical.subject)
        ARRAY_EACH (library, &side->typical.subject->libraries) {
            void **place = map_at(arena, &map, label_library_key(arena, library));
            *place = *place ? *place : library;
        }
    return map;
}

static void list_causes(Arena *arena, const Lineup *lineup, double risk, Comparison *comparison)
{
    Map in_a = libraries_by_key(arena, comparison->a),
        in_b = libraries_by_key(arena, comparison->b);
    ARRAY_EACH (row, &lineup->rows) {
        Contrast cause = cause_of(comparison, *row, risk);
        const Library *a = map_get(&in_a, (*row)->label.key),
                      *b = map_get(&in_b, (*row)->label.key);
        if (a || b)
            cause.owner = (Owner){OWNER_LIBRARY, (b ? b : a)->label, (b ? b : a)->path};
        cause.only_in_a = a && !b && !library_is(a, LIBRARY_PROGRAM);
        cause.only_in_b = b && !a && !library_is(b, LIBRARY_PROGRAM);
        if (or_zero(cause.a.value) || or_zero(cause.b.value) || cause.delta.value)
            *ARRAY_PUSH(arena, &comparison->causes) = cause;
    }
    ARRAY_SORT(&comparison->causes, by_size);
    ARRAY_EACH (row, &lineup->packages)
        *ARRAY_PUSH(arena, &comparison->packages) = cause_of(comparison, *row, risk);
    ARRAY_SORT(&comparison->packages, by_size);
}

/* Gives a sum the owner of its largest part, if that part is at least half of the sum. */
static void take_owner(Contrast *sum, const Contrast *largest)
{
    int64_t percent = figure_share(largest->delta.value, 100, sum->delta.value);
    if (percent < MOST_PERCENT)
        return;
    sum->owner = largest->owner;
    sum->has_others = percent < NEARLY_ALL_PERCENT;
    sum->only_in_a = largest->only_in_a;
    sum->only_in_b = largest->only_in_b;
}

static void list_phases(Arena *arena, const Lineup *lineup, double risk, Comparison *comparison)
{
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        Row row = lineup_sum(arena, lineup, phase, 0);
        Contrast sum = cause_of(comparison, &row, risk);
        const Contrast *largest = NULL;
        ARRAY_EACH (cause, &comparison->causes)
            largest = !largest && cause->phase == phase ? cause : largest;
        if (!largest)
            continue;
        take_owner(&sum, largest);
        *ARRAY_PUSH(arena, &comparison->phases) = sum;
    }
    ARRAY_SORT(&comparison->phases, by_size);
}

static bool any_ends(const Side *side, EndKind end)
{
    ARRAY_EACH (timing, &side->timings)
        if (timing->end == end)
            return true;
    return false;
}

/* An unfinished wait took at least as long as was seen, and an unseen one at most as long. */
static Judgement allow_for_endings(const Comparison *comparison, Judgement verdict)
{
    const Side *quicker = comparison->whole.delta.value > 0 ? comparison->a : comparison->b;
    const Side *slower = quicker == comparison->a ? comparison->b : comparison->a;
    bool doubtful = verdict == VERDICT_SAME
                        ? any_ends(slower, END_UNFINISHED)
                        : any_ends(slower, END_UNSEEN) && !any_ends(quicker, END_UNSEEN);
    return doubtful || any_ends(quicker, END_UNFINISHED) ? VERDICT_UNCLEAR : verdict;
}

static void compare_after(Arena *arena, double risk, Comparison *comparison)
{
    Series a = side_series(arena, comparison->a, MEASURE_AFTER),
           b = side_series(arena, comparison->b, MEASURE_AFTER);
    const Contrast *whole = &comparison->whole;
    int64_t least_ns =
        larger(figure_share(smaller(whole->a.value, whole->b.value), PART_PERCENT, 100),
               figure_share(llabs(whole->delta.value), MOST_PERCENT, 100));
    comparison->after = statistics_shift(&a, &b, risk);
    comparison->after_matters = verdict_is_decided(statistics_judge(&a, &b, comparison->after)) &&
                                llabs(comparison->after.value) >= larger(least_ns, NOTICEABLE_NS);
}

Comparison comparison_make(Arena *arena, const Side *a, const Side *b, double risk)
{
    Ends ends = ends_align(arena, &a, &b);
    Lineup lineup = lineup_make(arena, a, b);
    Row loader = lineup_sum(arena, &lineup, PHASE_LOADER, TRAIT_LOADER);
    Row imports = lineup_sum(arena, &lineup, PHASE_IMPORT, TRAIT_IMPORTING);
    Row whole = {
        .sides = {side_series(arena, a, MEASURE_WAIT), side_series(arena, b, MEASURE_WAIT)}};
    Comparison comparison = {a, b, ends, .notes = lineup.notes};
    comparison.whole = cause_of(&comparison, &whole, risk);
    comparison.loader = cause_of(&comparison, &loader, risk);
    comparison.imports = cause_of(&comparison, &imports, risk);
    comparison.verdict = allow_for_endings(
        &comparison, statistics_judge(&whole.sides[0], &whole.sides[1], comparison.whole.delta));
    Row others = {.sides = {side_series(arena, a, MEASURE_OTHER_LOADERS),
                            side_series(arena, b, MEASURE_OTHER_LOADERS)}};
    comparison.other_loaders_ns = cause_of(&comparison, &others, risk).delta.value;
    compare_after(arena, risk, &comparison);
    list_causes(arena, &lineup, risk, &comparison);
    list_phases(arena, &lineup, risk, &comparison);
    if (comparison.packages.count)
        take_owner(&comparison.imports, comparison.packages.items);
    return comparison;
}

Blame comparison_blame(const Comparison *comparison, int64_t part_ns)
{
    int64_t percent = figure_share(part_ns, 100, comparison->whole.delta.value);
    if (!verdict_is_decided(comparison->verdict) || percent < PART_PERCENT)
        return BLAME_NONE;
    return percent >= MOST_PERCENT ? BLAME_MOST : BLAME_PART;
}

bool comparison_is_clear_of_chance(const Contrast *cause)
{
    return !known(cause->delta.low) || estimate_excludes(cause->delta, 0);
}

static bool explains(const Comparison *comparison, const Contrast *cause)
{
    Estimate delta = cause->delta;
    return delta.value && (delta.value > 0) == (comparison->whole.delta.value > 0) &&
           comparison_is_clear_of_chance(cause);
}

/* Chooses between the top phase and a family of phases, such as all of the loader's. The family
 * wins over one of its own phases unless that phase is nearly all of it, and over another phase if
 * it is larger. */
static const Contrast *lead_of(const Comparison *comparison, const Contrast *top,
                               const Contrast *family, bool (*belongs)(Phase))
{
    if (!explains(comparison, family))
        return top;
    if (top && belongs(top->phase))
        return figure_share(top->delta.value, 100, family->delta.value) >= 100 - PART_PERCENT
                   ? top
                   : family;
    return top && llabs(top->delta.value) >= llabs(family->delta.value) ? top : family;
}

const Contrast *comparison_leader(const Comparison *comparison)
{
    const Contrast *top = NULL;
    ARRAY_EACH (phase, &comparison->phases)
        top = !top && explains(comparison, phase) ? phase : top;
    top = lead_of(comparison, top, &comparison->loader, phase_is_loader);
    return lead_of(comparison, top, &comparison->imports, phase_is_import);
}

static bool is_narrow(Estimate delta, const Question *question)
{
    return delta.high - delta.low <= figure_share(llabs(delta.value), question->width_percent, 100);
}

/* The largest cause must be significant too, since a noisy phase may be the largest by chance. */
static bool cause_is_settled(const Comparison *comparison, const Question *question)
{
    const Contrast *leader = comparison_leader(comparison);
    Estimate whole = comparison->whole.delta;
    if (!leader || !estimate_excludes(comparison->causes.items->delta, 0))
        return false;
    return is_narrow(whole, question) ||
           (is_narrow(leader->delta, question) &&
            figure_share(leader->delta.value, 100, whole.value) >= MOST_PERCENT);
}

bool comparison_is_settled(const Comparison *comparison, const Question *question)
{
    Estimate delta = comparison->whole.delta;
    int64_t limit_ns = comparison_limit_ns(comparison, question->threshold);
    if (!known(delta.low))
        return false;
    if (known(limit_ns) && delta.low <= limit_ns)
        return delta.high < limit_ns;
    if (!verdict_is_decided(comparison->verdict))
        return comparison->verdict == VERDICT_SAME;
    return question->wants_cause ? cause_is_settled(comparison, question)
                                 : is_narrow(delta, question);
}

int64_t comparison_limit_ns(const Comparison *comparison, Threshold threshold)
{
    if (!threshold.given)
        return UNKNOWN;
    return larger(threshold.ns,
                  figure_share(comparison->whole.a.value, threshold.parts_per_million, 1000000));
}

bool comparison_exceeds(const Comparison *comparison, Threshold threshold)
{
    Estimate delta = comparison->whole.delta;
    return threshold.given && delta.value > comparison_limit_ns(comparison, threshold) &&
           (!known(delta.low) || delta.low > 0);
}
