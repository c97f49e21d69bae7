#include "base/text.h"
#include "view/compare.h"
#include "view/words.h"

enum {
    CAUSES_SHOWN = 6,
    SMALL_PERCENT = 1,
    NOTABLE_PERCENT = 2
};

static const char *remark_on(Arena *arena, const Cause *cause)
{
    bool has_interval = known(cause->delta.low);
    /* A difference that may be chance has no culprit. */
    const char *culprit = has_interval && !estimate_excludes(cause->delta, 0)
                              ? ""
                              : words_culprit(cause->phase, cause->library);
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
                    const char *label, const Cause *cause)
{
    Arena *arena = document->arena;
    int64_t delta_ns = cause->delta.value;
    Bar bar = {label ? NULL : phase_words[cause->phase].key, delta_ns,
               cause->estimated ? delta_ns : 0, comparison->whole.delta.value, NULL};
    bool has_bar = verdict_is_decided(comparison->verdict) && cause != &comparison->whole;
    bool marked = cause->estimated && known(cause->a.value) && known(cause->b.value);
    DOCUMENT_ROW(
        document, table, label ? label : phase_words[cause->phase].label,
        text_duration(arena, cause->a.value), text_duration(arena, cause->b.value),
        arena_printf(arena, "%s%s", marked ? "~" : "", text_signed_duration(arena, delta_ns)),
        view_interval(arena, cause->delta), has_bar ? document_phase_bar(document, bar) : "",
        remark_on(arena, cause));
}

void view_compared_phases(Document *document, const Comparison *comparison)
{
    Table *table = add_table(document, comparison);
    Cause rest = {.delta = {0, UNKNOWN, UNKNOWN}};
    int64_t longer_ns = larger(comparison->whole.a.value, comparison->whole.b.value);
    ARRAY_EACH (phase, &comparison->phases) {
        if (figure_share(larger(phase->a.value, phase->b.value), 100, longer_ns) >= SMALL_PERCENT) {
            add_row(document, table, comparison, NULL, phase);
            continue;
        }
        figure_add(&rest.a.value, phase->a.value);
        figure_add(&rest.b.value, phase->b.value);
        figure_add(&rest.delta.value, phase->delta.value);
    }
    if (rest.a.value || rest.b.value)
        add_row(document, table, comparison, "everything else", &rest);
    add_row(document, table, comparison, "start-up", &comparison->whole);
}

void view_compared_libraries(Document *document, const Comparison *comparison)
{
    ARRAY(const Cause *) shown = {0};
    bool tells_more = false;
    ARRAY_EACH (cause, &comparison->causes) {
        if (!*words_culprit(cause->phase, cause->library) || shown.count == CAUSES_SHOWN ||
            (known(cause->delta.low) && !estimate_excludes(cause->delta, 0)) ||
            llabs(figure_share(cause->delta.value, 100, comparison->whole.delta.value)) <
                NOTABLE_PERCENT)
            continue;
        *ARRAY_PUSH(document->arena, &shown) = cause;
        ARRAY_EACH (phase, &comparison->phases)
            tells_more |= phase->phase == cause->phase && phase->library != cause->library;
    }
    if (!tells_more || !verdict_is_decided(comparison->verdict))
        return;
    document_add(document, BLOCK_HEADING, "Largest differences by library");
    Table *table = add_table(document, comparison);
    ARRAY_EACH (cause, &shown)
        add_row(document, table, comparison, NULL, *cause);
}
