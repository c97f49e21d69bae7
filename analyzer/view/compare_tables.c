#include "base/text.h"
#include "view/compare.h"
#include "view/words.h"

enum {
    CAUSES_SHOWN = 6,
    PHASES_IN_BRIEF = 4,
    SMALL_PERCENT = 1,
    NOTABLE_PERCENT = 2
};

static const char *culprit_of(Arena *arena, const Contrast *cause)
{
    /* A difference that may be chance has no culprit. */
    return cause->owner.name && phase_words[cause->phase].joint &&
                   comparison_is_clear_of_chance(cause)
               ? words_owner(arena, &cause->owner)
               : "";
}

const char *view_delta(Arena *arena, const Contrast *cause)
{
    bool marked = cause->estimated && known(cause->a.value) && known(cause->b.value);
    return arena_printf(arena, "%s%s", marked ? "~" : "",
                        text_signed_duration(arena, cause->delta.value));
}

static const char *remark_on(Arena *arena, const Contrast *cause)
{
    bool has_interval = known(cause->delta.low);
    const char *culprit = culprit_of(arena, cause);
    const char *remark = NULL;
    if (!known(cause->a.value) || !known(cause->b.value))
        remark = "at most";
    else if (*culprit && !has_interval && (cause->only_in_a || cause->only_in_b))
        remark = cause->only_in_a ? "only in A" : "only in B";
    return remark ? arena_printf(arena, "%s%s(%s)", culprit, *culprit ? " " : "", remark) : culprit;
}

static Table *add_table(Document *document, const Comparison *comparison)
{
    const Column columns[] = {
        {"phase", COLUMN_TEXT},
        {"A", COLUMN_NUMBER},
        {"B", COLUMN_NUMBER},
        {"B - A", COLUMN_NUMBER},
        {known(comparison->whole.delta.low) ? "95% interval" : "", COLUMN_NUMBER},
        {"", COLUMN_BAR},
        {"", COLUMN_TEXT}};
    return document_table(document, columns, COUNT_OF(columns));
}

static void add_row(Document *document, Table *table, const Comparison *comparison,
                    const char *label, const Contrast *cause)
{
    Arena *arena = document->arena;
    int64_t delta_ns = cause->delta.value;
    Bar bar = {label ? NULL : phase_words[cause->phase].key, delta_ns,
               cause->estimated ? delta_ns : 0, comparison->whole.delta.value, .cell = NULL};
    bool has_bar = verdict_is_decided(comparison->verdict) && cause != &comparison->whole;
    DOCUMENT_ROW(document, table, label ? label : phase_words[cause->phase].label,
                 text_duration(arena, cause->a.value), text_duration(arena, cause->b.value),
                 view_delta(arena, cause), view_interval(arena, cause->delta),
                 has_bar ? document_phase_bar(document, bar) : "", remark_on(arena, cause));
}

static void add_figures(Contrast *sum, const Contrast *cause, int64_t sign)
{
    figure_add(&sum->a.value, sign * or_zero(cause->a.value));
    figure_add(&sum->b.value, sign * or_zero(cause->b.value));
    figure_add(&sum->delta.value, sign * cause->delta.value);
}

/* Medians of parts need not add up to the median of the whole. A row takes up what is left over. */
static void add_total(Document *document, Table *table, const Comparison *comparison)
{
    const Contrast *whole = &comparison->whole;
    Contrast left = {.delta = {0, UNKNOWN, UNKNOWN}};
    add_figures(&left, whole, 1);
    ARRAY_EACH (phase, &comparison->phases)
        add_figures(&left, phase, -1);
    int64_t most_ns =
        larger(llabs(left.delta.value), larger(llabs(left.a.value), llabs(left.b.value)));
    bool has_noise = !view_adds_up(larger(whole->a.value, whole->b.value),
                                   larger(whole->a.value, whole->b.value), most_ns);
    if (has_noise)
        DOCUMENT_ROW(
            document, table, "noise between runs", text_duration(document->arena, left.a.value),
            text_duration(document->arena, left.b.value), view_delta(document->arena, &left));
    add_row(document, table, comparison, "start-up", whole);
    if (has_noise || !view_adds_up(whole->a.value, whole->b.value, whole->delta.value))
        document_add(document, BLOCK_NOTE,
                     "A and B are medians over runs. B - A is the median over pairs of runs, which "
                     "is steadier, so it is not quite B less A.");
}

void view_compared_phases(Document *document, const Comparison *comparison)
{
    Table *table = add_table(document, comparison);
    Contrast rest = {.delta = {0, UNKNOWN, UNKNOWN}};
    int64_t longer_ns = larger(comparison->whole.a.value, comparison->whole.b.value);
    size_t rows = 0;
    ARRAY_EACH (phase, &comparison->phases) {
        if (figure_share(larger(phase->a.value, phase->b.value), 100, longer_ns) >= SMALL_PERCENT &&
            (document->in_full || rows++ < PHASES_IN_BRIEF))
            add_row(document, table, comparison, NULL, phase);
        else
            add_figures(&rest, phase, 1);
    }
    if (rest.a.value || rest.b.value)
        add_row(document, table, comparison, "everything else", &rest);
    add_total(document, table, comparison);
}

void view_compared_owners(Document *document, const Comparison *comparison)
{
    ARRAY(const Contrast *) shown = {0};
    bool tells_more = false, only_libraries = true;
    ARRAY_EACH (cause, &comparison->causes) {
        if (!*culprit_of(document->arena, cause) || phase_is_import(cause->phase) ||
            shown.count == CAUSES_SHOWN ||
            llabs(figure_share(cause->delta.value, 100, comparison->whole.delta.value)) <
                NOTABLE_PERCENT)
            continue;
        *ARRAY_PUSH(document->arena, &shown) = cause;
        only_libraries &= cause->owner.kind == OWNER_LIBRARY;
        ARRAY_EACH (phase, &comparison->phases)
            tells_more |=
                phase->phase == cause->phase && !owner_equal(&phase->owner, &cause->owner);
    }
    if (!tells_more || !verdict_is_decided(comparison->verdict))
        return;
    document_add(document, BLOCK_HEADING, "Largest differences by %s",
                 only_libraries ? "library" : "owner");
    Table *table = add_table(document, comparison);
    ARRAY_EACH (cause, &shown)
        add_row(document, table, comparison, NULL, *cause);
}
