#include "view/compare.h"

#include "base/text.h"
#include "model/names.h"
#include "view/findings.h"
#include "view/timeline.h"
#include "view/values.h"
#include "view/words.h"

enum {
    CAUSES_SHOWN = 6,
    SMALL_PERCENT = 1,
    NOTABLE_PERCENT = 2
};

static bool is_decided(const Comparison *comparison)
{
    return comparison->verdict == VERDICT_SLOWER || comparison->verdict == VERDICT_FASTER;
}

/* The largest of those that point the same way as the whole. */
static const Cause *leading_phase(const Comparison *comparison)
{
    ARRAY_EACH (phase, &comparison->phases)
        if ((phase->delta_ns > 0) == (comparison->delta_ns > 0))
            return phase;
    return NULL;
}

static const char *headline(Arena *arena, const Comparison *comparison)
{
    const char *size = text_duration(arena, llabs(comparison->delta_ns));
    const char *both = arena_printf(arena, "%s against %s", text_duration(arena, comparison->b_ns),
                                    text_duration(arena, comparison->a_ns));
    const Cause *top = leading_phase(comparison);
    if (comparison->verdict == VERDICT_SAME)
        return arena_printf(arena, "B starts as fast as A: %s.", both);
    if (!is_decided(comparison) || !top)
        return arena_printf(arena, "It is unclear whether B starts faster or slower than A: %s.",
                            both);
    return arena_printf(arena, "B starts %s %s than A: %s. %s%s (%s of the difference) %s %s.",
                        size, verdict_name(comparison->verdict), both,
                        top->estimated ? "About " : "", text_duration(arena, llabs(top->delta_ns)),
                        text_percent(arena, top->delta_ns, comparison->delta_ns),
                        comparison->delta_ns > 0 ? "went to" : "was saved on",
                        words_activity(arena, top->phase, top->library));
}

static const char *loader_sentence(Arena *arena, const Comparison *comparison)
{
    static const char *const openings[] = {"is not to blame", "is partly to blame", "is to blame"};
    return arena_printf(
        arena, "The dynamic loader (ld.so) %s: search, mapping and relocation account for %s (%s).",
        openings[comparison->loader_blame],
        text_signed_duration(arena, comparison->loader_delta_ns),
        text_percent(arena, comparison->loader_delta_ns, comparison->delta_ns));
}

static const char *remark_on(Arena *arena, const Cause *cause)
{
    Strings remarks = {0};
    const char *culprit = words_culprit(cause->phase, cause->library);
    if (*culprit && (cause->only_in_a || cause->only_in_b))
        *ARRAY_PUSH(arena, &remarks) = cause->only_in_a ? "only in A" : "only in B";
    if (cause->estimated)
        *ARRAY_PUSH(arena, &remarks) =
            known(cause->a_ns) && known(cause->b_ns) ? "partly estimated" : "at most";
    return remarks.count ? arena_printf(arena, "%s%s(%s)", culprit, *culprit ? " " : "",
                                        text_join(arena, &remarks, "; "))
                         : culprit;
}

static void add_row(Document *document, Table *table, const Comparison *comparison,
                    const char *label, const Cause *cause)
{
    Arena *arena = document->arena;
    DOCUMENT_ROW(
        document, table, label, text_duration(arena, cause->a_ns),
        text_duration(arena, cause->b_ns), text_signed_duration(arena, cause->delta_ns),
        is_decided(comparison) ? document_bar(document, cause->delta_ns, comparison->delta_ns) : "",
        remark_on(arena, cause));
}

static const Column columns[] = {{"phase", COLUMN_TEXT}, {"A", COLUMN_NUMBER},
                                 {"B", COLUMN_NUMBER},   {"B - A", COLUMN_NUMBER},
                                 {"", COLUMN_BAR},       {"", COLUMN_TEXT}};

static void view_phases(Document *document, const Comparison *comparison)
{
    Table *table = document_table(document, columns, COUNT_OF(columns));
    Cause rest = {.phase = PHASE_PROGRAM};
    int64_t longer_ns = larger(comparison->a_ns, comparison->b_ns);
    ARRAY_EACH (phase, &comparison->phases) {
        if (figure_share(larger(phase->a_ns, phase->b_ns), 100, longer_ns) >= SMALL_PERCENT) {
            add_row(document, table, comparison, phase_words[phase->phase].label, phase);
            continue;
        }
        rest.a_ns += or_zero(phase->a_ns);
        rest.b_ns += or_zero(phase->b_ns);
        rest.delta_ns += phase->delta_ns;
    }
    if (rest.a_ns || rest.b_ns)
        add_row(document, table, comparison, "everything else", &rest);
    Arena *arena = document->arena;
    DOCUMENT_ROW(document, table, "start-up", text_duration(arena, comparison->a_ns),
                 text_duration(arena, comparison->b_ns),
                 text_signed_duration(arena, comparison->delta_ns));
}

/* Only worth a table where it names a library that the table of phases does not. */
static void view_libraries(Document *document, const Comparison *comparison)
{
    ARRAY(const Cause *) shown = {0};
    bool tells_more = false;
    ARRAY_EACH (cause, &comparison->causes) {
        if (!*words_culprit(cause->phase, cause->library) || shown.count == CAUSES_SHOWN ||
            llabs(figure_share(cause->delta_ns, 100, comparison->delta_ns)) < NOTABLE_PERCENT)
            continue;
        *ARRAY_PUSH(document->arena, &shown) = cause;
        ARRAY_EACH (phase, &comparison->phases)
            tells_more |= phase->phase == cause->phase && phase->library != cause->library;
    }
    if (!tells_more || !is_decided(comparison))
        return;
    document_add(document, BLOCK_HEADING, "Largest differences by library");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    ARRAY_EACH (cause, &shown)
        add_row(document, table, comparison, phase_words[(*cause)->phase].label, *cause);
}

static void view_side(Document *document, const char *key, const char *letter,
                      const Process *process)
{
    Arena *arena = document->arena;
    const Outcome *outcome = process->outcome;
    const char *whole = words_whole_run(arena, process);
    document_add(document, BLOCK_NOTE, "%s: %s, timed to %s.%s", letter,
                 words_command(arena, process), words_ending(arena, process),
                 whole ? arena_printf(arena, " Whole run: %s.", whole) : "");
    json_t *object = set_object(document->json, key);
    set_text(object, "exe", process->exe);
    set_value(object, "command", value_texts(&process->trace->arguments));
    set_text(object, "host", process->host);
    set_text(object, "mode", mode_name(process->trace->mode));
    set_flag(object, "complete", process->complete);
    set_figure(object, "startup_ns",
               process->ending < ENDS_UNFINISHED ? process->startup.total_ns : UNKNOWN);
    set_figure(object, "wall_ns", outcome ? outcome->end_ns - process->launched_ns : UNKNOWN);
    set_figure(object, "user_ns", outcome ? outcome->user_ns : UNKNOWN);
    set_figure(object, "system_ns", outcome ? outcome->system_ns : UNKNOWN);
}

static void set_causes(json_t *root, const char *key, const Causes *causes)
{
    json_t *list = set_array(root, key);
    ARRAY_EACH (cause, causes) {
        json_t *object = append_object(list);
        set_text(object, "phase", phase_words[cause->phase].key);
        set_text(object, "library", cause->library ? cause->library->path : NULL);
        set_figure(object, "delta_ns", cause->delta_ns);
        set_figure(object, "a_ns", cause->a_ns);
        set_figure(object, "b_ns", cause->b_ns);
        set_flag(object, "estimated", cause->estimated);
    }
}

void view_comparison(Document *document, const Comparison *comparison, const Findings *findings)
{
    static const char *const blames[] = {"none", "part", "most"};
    Arena *arena = document->arena;
    json_t *root = document->json = value_root(document->command);
    const char *answer = headline(arena, comparison);
    set_text(root, "summary", answer);
    set_text(root, "verdict", verdict_name(comparison->verdict));
    set_figure(root, "delta_ns", comparison->delta_ns);
    set_figure(root, "loader_delta_ns", comparison->loader_delta_ns);
    set_text(root, "loader_blame", blames[comparison->loader_blame]);
    set_causes(root, "causes", &comparison->causes);
    set_causes(root, "phases", &comparison->phases);
    set_value(root, "notes", value_texts(&comparison->notes));

    document_add(document, BLOCK_LEAD, "%s", answer);
    if (is_decided(comparison))
        document_add(document, BLOCK_PARAGRAPH, "%s", loader_sentence(arena, comparison));
    view_phases(document, comparison);
    view_findings(document, findings);
    view_libraries(document, comparison);
    document_add(document, BLOCK_HEADING, "About these runs");
    view_side(document, "a", "A", comparison->a);
    view_side(document, "b", "B", comparison->b);
    view_timeline(document, comparison->a, "A");
    view_timeline(document, comparison->b, "B");
    ARRAY_EACH (note, &comparison->notes)
        document_add(document, BLOCK_NOTE, "%s", *note);
}
