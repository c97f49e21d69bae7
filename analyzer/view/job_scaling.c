/* What a comparison of jobs adds: each phase over all the ranks, and how it grows with them. */
#include <math.h>

#include "base/text.h"
#include "base/values.h"
#include "compare/scaling.h"
#include "view/job.h"

enum {
    ROWS = 6,
    SMALL_PERCENT = 1
};

static const char *label_of(Arena *arena, const Growth *growth)
{
    if (growth->call)
        return growth->call;
    return arena_printf(arena, "%s%s", phase_words[growth->phase].label,
                        growth->after_startup ? ", after start-up" : "");
}

static const char *growth_words(Arena *arena, const Scaling *scaling, const Growth *growth)
{
    bool b_larger = scaling->b_ranks > scaling->a_ranks;
    return arena_printf(arena, "%s, from %s to %s", label_of(arena, growth),
                        text_duration(arena, (b_larger ? growth->a : growth->b).median_ns),
                        text_duration(arena, (b_larger ? growth->b : growth->a).median_ns));
}

static void view_sentence(Document *document, const Scaling *scaling)
{
    Arena *arena = document->arena;
    if (scaling->a_ranks == scaling->b_ranks)
        return;
    const char *sizes = arena_printf(arena, "From %s to %s ranks",
                                     text_count(arena, smaller(scaling->a_ranks, scaling->b_ranks)),
                                     text_count(arena, larger(scaling->a_ranks, scaling->b_ranks)));
    const char *call =
        scaling->growing_call
            ? arena_printf(arena, " Over the whole run, the call that grows most is %s.",
                           growth_words(arena, scaling, scaling->growing_call))
            : "";
    if (scaling->growing_phase)
        document_add(document, BLOCK_PARAGRAPH,
                     "%s, the phase that grows most on the median rank is %s.%s", sizes,
                     growth_words(arena, scaling, scaling->growing_phase), call);
    else
        document_add(document, BLOCK_PARAGRAPH, "%s, no phase grows on the median rank.%s", sizes,
                     call);
}

static void view_growths(Document *document, const Scaling *scaling, const Growths *growths,
                         const char *title)
{
    const Column columns[] = {
        {title, COLUMN_TEXT},
        {"A median", COLUMN_NUMBER},
        {"B median", COLUMN_NUMBER},
        {"B - A", COLUMN_NUMBER},
        {"A max", COLUMN_NUMBER},
        {"B max", COLUMN_NUMBER},
        {scaling->a_ranks != scaling->b_ranks ? "grows as" : "", COLUMN_TEXT}};
    Arena *arena = document->arena;
    int64_t least_ns =
        figure_share(larger(scaling->a->wait.max_ns, scaling->b->wait.max_ns), SMALL_PERCENT, 100);
    Table *table = NULL;
    size_t shown = 0;
    ARRAY_EACH (growth, growths) {
        if (larger(growth->a.max_ns, growth->b.max_ns) < least_ns || shown++ >= ROWS)
            continue;
        table = table ? table : document_table(document, columns, COUNT_OF(columns));
        DOCUMENT_ROW(
            document, table, label_of(arena, growth), text_duration(arena, growth->a.median_ns),
            text_duration(arena, growth->b.median_ns),
            text_signed_duration(arena, growth->delta_ns), text_duration(arena, growth->a.max_ns),
            text_duration(arena, growth->b.max_ns),
            isnan(growth->exponent) ? "" : arena_printf(arena, "ranks^%.1f", growth->exponent));
    }
}

static void set_growths(json_t *list, const Growths *growths)
{
    ARRAY_EACH (growth, growths) {
        json_t *object = append_object(list);
        if (growth->call) {
            set_text(object, "name", growth->call);
        } else {
            set_text(object, "phase", phase_words[growth->phase].key);
            set_flag(object, "after_startup", growth->after_startup);
        }
        set_figure(object, "a_median_ns", growth->a.median_ns);
        set_figure(object, "b_median_ns", growth->b.median_ns);
        set_figure(object, "a_max_ns", growth->a.max_ns);
        set_figure(object, "b_max_ns", growth->b.max_ns);
        set_figure(object, "delta_ns", growth->delta_ns);
        set_value(object, "exponent",
                  isnan(growth->exponent) ? json_null() : json_real(growth->exponent));
    }
}

static const char *side_words(Arena *arena, const Job *job, int64_t ranks)
{
    return ranks == 1 ? "its only rank"
                      : arena_printf(arena, "rank %lld of %s", (long long)job->pace_setter->number,
                                     text_count(arena, ranks));
}

void view_scaling(Document *document, const Run *a, const Run *b)
{
    Arena *arena = document->arena;
    const Scaling *scaling = scaling_make(arena, a, b);
    if (!scaling)
        return;
    document_add(document, BLOCK_HEADING, "Over all ranks: %s in A, %s in B",
                 text_count(arena, scaling->a_ranks), text_count(arena, scaling->b_ranks));
    view_sentence(document, scaling);
    view_growths(document, scaling, &scaling->phases, "phase");
    view_growths(document, scaling, &scaling->calls, "call, whole run");
    document_add(
        document, BLOCK_NOTE,
        "A job waits for its slowest rank, so the verdict compares those: in A %s, and in B %s.",
        side_words(arena, scaling->a, scaling->a_ranks),
        side_words(arena, scaling->b, scaling->b_ranks));
    const Job *sides[] = {scaling->a, scaling->b};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (sides[i]->stuck_count || sides[i]->missing.count)
            document_add(
                document, BLOCK_NOTE,
                "%c has %zu stuck and %zu missing ranks, so it may be slower than it shows.",
                "AB"[i], sides[i] -> stuck_count, sides[i] -> missing.count);
    json_t *root = set_object(document->json, "scaling");
    set_figure(root, "a_ranks", scaling->a_ranks);
    set_figure(root, "b_ranks", scaling->b_ranks);
    set_text(root, "growing_phase",
             scaling->growing_phase ? phase_words[scaling->growing_phase->phase].key : NULL);
    set_growths(set_array(root, "phases"), &scaling->phases);
    set_growths(set_array(root, "calls"), &scaling->calls);
}
