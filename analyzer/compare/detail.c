#include "compare/detail.h"

enum {
    DOMINANT_FACTOR = 2,
    /* A little more work can cost a whole time slice, so waiting for a CPU must differ by this
     * factor. */
    CONTENTION_FACTOR = 2,
    /* Fine phases are kept if the other side's coarse time could hide less than this share of
     * them. */
    HIDING_PERCENT = 10
};

typedef bool PartTest(const Part *part);

static bool is_seen_without_shim(Phase phase)
{
    return phase_is_loader(phase) || phase == PHASE_WRAPPER;
}

static bool needs_shim(const Part *part)
{
    return !is_seen_without_shim(part->spanned.phase);
}

static bool is_unspanned(const Part *part)
{
    return part->spanned.phase == PHASE_PROGRAM || part->spanned.phase == PHASE_UNSEEN;
}

static bool is_named_by_samples(const Part *part)
{
    return part->refined && is_unspanned(part) && part->label.owner.kind;
}

static bool has_no_owner(const Part *part)
{
    return is_unspanned(part) && !is_named_by_samples(part);
}

static bool is_undivided(const Part *part)
{
    return is_unspanned(part) && !part->refined;
}

static bool is_divided(const Part *part)
{
    return is_unspanned(part) && part->refined;
}

static bool is_import(const Part *part)
{
    return phase_is_import(part->spanned.phase);
}

static bool is_no_cpu(const Part *part)
{
    return part->no_cpu;
}

static bool is_work(const Part *part)
{
    return !part->no_cpu;
}

/* For each run, the sum of the parts that pass the test, or the largest of them. */
static Series series_of(Arena *arena, const Side *side, PartTest *test, bool largest_only)
{
    Series series = {0};
    ARRAY_EACH (timing, &side->timings) {
        int64_t *ns = ARRAY_PUSH(arena, &series);
        ARRAY_EACH (part, &timing->parts) {
            if (test(part) && largest_only)
                *ns = larger(*ns, part->amount);
            else if (test(part))
                figure_add(ns, part->amount);
        }
    }
    return series;
}

static int64_t median_ns(const Side *side, PartTest *test, bool largest_only)
{
    Arena scratch = {0};
    Series series = series_of(&scratch, side, test, largest_only);
    int64_t ns = statistics_median(&series).value;
    arena_free(&scratch);
    return ns;
}

static int64_t sum_ns(const Side *side, PartTest *test)
{
    return median_ns(side, test, false);
}

static bool has_mode(const Side *side, Mode mode)
{
    ARRAY_EACH (timing, &side->timings)
        if (timing->mode == mode)
            return true;
    return false;
}

/* Whether one side's surplus of coarse time could hide a notable share of the other side's surplus
 * of fine time. */
static bool may_hide(const Side *const *sides, PartTest *coarse, PartTest *fine)
{
    int64_t coarse_ns = sum_ns(sides[0], coarse) - sum_ns(sides[1], coarse);
    int64_t fine_ns = sum_ns(sides[1], fine) - sum_ns(sides[0], fine);
    return figure_share(coarse_ns, 100, fine_ns) >= HIDING_PERCENT;
}

static bool may_hide_imports(const Side *side, const Side *other)
{
    int64_t imports_ns = sum_ns(other, is_import);
    return side->timings.items->imports_unseen && !other->timings.items->imports_unseen &&
           figure_share(sum_ns(side, is_unspanned), 100, imports_ns) >= HIDING_PERCENT;
}

/* Whether one side waited for a CPU more than its extra work explains. On a busy machine more work
 * means more waiting, and then the work is the cause. */
static bool contention_differs(Arena *arena, const Side *const *sides)
{
    Series a = series_of(arena, sides[0], is_no_cpu, false),
           b = series_of(arena, sides[1], is_no_cpu, false);
    if (!verdict_is_decided(statistics_judge(&a, &b, statistics_shift(&a, &b, RISK_AT_EARLY_LOOK))))
        return false;
    int64_t queued_ns[] = {sum_ns(sides[0], is_no_cpu), sum_ns(sides[1], is_no_cpu)};
    size_t worse = queued_ns[1] > queued_ns[0];
    int64_t alike_ns = figure_share(queued_ns[worse], sum_ns(sides[!worse], is_work),
                                    sum_ns(sides[worse], is_work));
    return alike_ns / CONTENTION_FACTOR >= queued_ns[!worse] &&
           alike_ns - queued_ns[!worse] > (queued_ns[worse] - queued_ns[!worse]) / 2;
}

static void match_unseen(Arena *arena, const Side *const *sides, Detail *detail, Strings *notes)
{
    size_t unseen = has_mode(sides[1], MODE_LAUNCHER), seen = !unseen;
    detail->merges_rest[seen] = median_ns(sides[seen], needs_shim, true) / DOMINANT_FACTOR <
                                sum_ns(sides[unseen], needs_shim);
    detail->merges_rest[unseen] =
        median_ns(sides[unseen], is_named_by_samples, true) / DOMINANT_FACTOR <=
        sum_ns(sides[seen], needs_shim);
    if (detail->merges_rest[seen] && detail->merges_rest[unseen])
        *ARRAY_PUSH(arena, notes) = arena_printf(
            arena,
            "%c could not be split into phases, so all but the loader is one row, 'not seen'.",
            "AB"[unseen]);
    else if (detail->merges_rest[seen])
        *ARRAY_PUSH(arena, notes) =
            arena_printf(arena,
                         "%c is known from samples alone. They do not line up with %c's phases, so "
                         "all of those but the loader are one row, 'not seen'.",
                         "AB"[unseen], "AB"[seen]);
}

Detail detail_choose(Arena *arena, const Side *const *sides, Strings *notes)
{
    const Side *a = sides[0], *b = sides[1];
    Detail detail = {.merges_loader = (has_mode(a, MODE_AUDIT) || has_mode(b, MODE_AUDIT)) &&
                                      (has_mode(a, MODE_PRELOAD) || has_mode(b, MODE_PRELOAD))};
    if (detail.merges_loader)
        *ARRAY_PUSH(arena, notes) = "The runs were recorded partly in audit mode and partly in "
                                    "preload mode, so the loader is compared as one lump.";
    if (has_mode(a, MODE_LAUNCHER) != has_mode(b, MODE_LAUNCHER)) {
        match_unseen(arena, sides, &detail, notes);
        return detail;
    }
    detail.merges_imports = may_hide_imports(a, b) || may_hide_imports(b, a);
    detail.merges_samples = detail.merges_imports || may_hide(sides, is_undivided, is_divided) ||
                            may_hide(sides, has_no_owner, is_named_by_samples);
    detail.shows_no_cpu =
        a->timings.items->sampled && b->timings.items->sampled && contention_differs(arena, sides);
    if (detail.merges_imports)
        *ARRAY_PUSH(arena, notes) =
            arena_printf(arena,
                         "The imports of %c were not recorded, so on both sides they count as the "
                         "program's own code.",
                         "AB"[b->timings.items->imports_unseen]);
    else if (detail.merges_samples && a->timings.items->sampled != b->timings.items->sampled)
        *ARRAY_PUSH(arena, notes) = arena_printf(
            arena, "%c was not sampled, so the program's own code is compared as one lump.",
            "AB"[a->timings.items->sampled]);
    return detail;
}

Part detail_merge(const Detail *detail, size_t side, Part part)
{
    Phase spanned = part.spanned.phase;
    if (detail->merges_imports)
        part.package = NULL;
    if (part.no_cpu && detail->shows_no_cpu) {
        part.label = label_of_phase(PHASE_NO_CPU);
        part.estimated = true;
    } else if (detail->merges_loader && (phase_is_loader(spanned) || spanned == PHASE_EXEC)) {
        part.label = label_of_phase(PHASE_LOADER);
    } else if (detail->merges_rest[side] && needs_shim(&part)) {
        part.label = label_of_phase(PHASE_UNSEEN);
    } else if (detail->merges_imports && is_import(&part)) {
        part.label = label_of_phase(PHASE_PROGRAM);
    } else if (detail->merges_samples) {
        part.label = part.spanned;
    } else {
        part.estimated |= part.sampled && is_unspanned(&part);
    }
    return part;
}

/* A program that the shim cannot enter is usually static. It has no loader phases, but may have any
 * of the others. */
bool detail_hides(const Detail *detail, size_t side, Phase phase)
{
    return detail->merges_rest[side] && phase != PHASE_UNSEEN && !is_seen_without_shim(phase);
}
