#include "base/text.h"
#include "base/values.h"
#include "model/process/names.h"
#include "view/compare.h"
#include "view/words.h"

enum {
    SAMPLED_SHOWN = 3
};

const char *view_interval(Arena *arena, Estimate estimate)
{
    if (!known(estimate.low))
        return "";
    int64_t size_ns = larger(llabs(estimate.low), llabs(estimate.high));
    int64_t unit_ns = size_ns >= SECOND        ? SECOND
                      : size_ns >= MILLISECOND ? MILLISECOND
                                               : MICROSECOND;
    int decimals = size_ns >= 100 * unit_ns ? 0 : size_ns >= 10 * unit_ns ? 1 : 2;
    return arena_printf(arena, "%.*f to %.*f %s", decimals, (double)estimate.low / (double)unit_ns,
                        decimals, (double)estimate.high / (double)unit_ns,
                        unit_ns == SECOND        ? "s"
                        : unit_ns == MILLISECOND ? "ms"
                                                 : "us");
}

/* The step of the last digit that text_duration() prints. */
static int64_t last_digit_ns(int64_t ns)
{
    int64_t step_ns = 1;
    while (llabs(ns) / step_ns >= 1000)
        step_ns *= 10;
    return step_ns;
}

bool view_adds_up(int64_t a_ns, int64_t b_ns, int64_t delta_ns)
{
    return llabs(b_ns - a_ns - delta_ns) <= last_digit_ns(larger(a_ns, b_ns)) / 4;
}

void view_estimate(Arena *arena, json_t *object, const char *name, Estimate estimate)
{
    set_figure(object, arena_printf(arena, "%s_ns", name), estimate.value);
    set_figure(object, arena_printf(arena, "%s_low_ns", name), estimate.low);
    set_figure(object, arena_printf(arena, "%s_high_ns", name), estimate.high);
}

void view_warnings(Document *document, const Strings *warnings)
{
    set_value(document->json, "warnings", value_texts(warnings));
    ARRAY_EACH (warning, warnings)
        document_add(document, BLOCK_PARAGRAPH, "Warning: %s", *warning);
}

void view_notes(Document *document, const Strings *notes)
{
    set_value(document->json, "notes", value_texts(notes));
    ARRAY_EACH (note, notes)
        document_add(document, BLOCK_NOTE, "%s", *note);
}

/* A run that was cut short has no whole. */
static int64_t of_whole_run(const Side *side, Measure measure)
{
    return side->stopped ? UNKNOWN : side_median(side, measure).value;
}

static void set_samples(json_t *object, const char *key, const Side *side, Measure measure)
{
    json_t *samples = set_array(object, key);
    ARRAY_EACH (sample, &side->samples)
        json_array_append_new(samples, value_figure(sample->measures[measure]));
}

static void set_side(Arena *arena, json_t *object, const Side *side)
{
    const Process *process = side->typical.subject;
    set_text(object, "exe", process->exe);
    set_value(object, "command", value_texts(&process->trace->arguments));
    set_text(object, "host", process->host);
    set_text(object, "mode", mode_name(process->trace->mode));
    set_flag(object, "complete", process->complete);
    set_figure(object, "runs", (int64_t)side->samples.count);
    set_figure(object, "failed_runs", (int64_t)side->failures.count);
    view_estimate(arena, object, "startup",
                  process->ending < ENDS_UNFINISHED ? side_median(side, MEASURE_STARTUP)
                                                    : NO_ESTIMATE);
    set_samples(object, "samples_ns", side, MEASURE_STARTUP);
    view_estimate(arena, object, "wait", side_median(side, MEASURE_WAIT));
    set_samples(object, "wait_samples_ns", side, MEASURE_WAIT);
    set_text(object, "ends_at",
             window_end_key(side->counts_whole_run ? END_EXIT : side->typical.wait->end.kind));
    set_figure(object, "firstcall_ns", side_median(side, MEASURE_OWN).value);
    set_figure(object, "wall_ns", of_whole_run(side, MEASURE_WALL));
    set_figure(object, "user_ns", of_whole_run(side, MEASURE_USER));
    set_figure(object, "system_ns", of_whole_run(side, MEASURE_SYSTEM));
    set_figure(object, "major_faults", side_median(side, MEASURE_MAJOR_FAULTS).value);
    set_flag(object, "cold", side_is_cold(side));
}

static const char *details_of(Arena *arena, const Side *side)
{
    Strings parts = {0};
    Estimate startup = side_median(side, MEASURE_WAIT);
    if (known(startup.low))
        *ARRAY_PUSH(arena, &parts) =
            arena_printf(arena, " Median %s (%s).", text_duration(arena, startup.value),
                         view_interval(arena, startup));
    if (known(of_whole_run(side, MEASURE_WALL)))
        *ARRAY_PUSH(arena, &parts) =
            arena_printf(arena, " Whole run: %s wall, %s user, %s system.",
                         text_duration(arena, of_whole_run(side, MEASURE_WALL)),
                         text_duration(arena, of_whole_run(side, MEASURE_USER)),
                         text_duration(arena, of_whole_run(side, MEASURE_SYSTEM)));
    if (side_is_cold(side))
        *ARRAY_PUSH(arena, &parts) =
            arena_printf(arena, " Cold, with %s a run.",
                         text_counted(arena, or_zero(side_median(side, MEASURE_MAJOR_FAULTS).value),
                                      "major page fault", "major page faults"));
    return text_join(arena, &parts, "");
}

static void add_notes(Arena *arena, const Side *side, const char *name, Strings *notes)
{
    const Process *process = side->typical.subject;
    if (process->trace->mode == MODE_LAUNCHER || (!process->complete && !side->stopped))
        ARRAY_EACH (note, &process->notes)
            *ARRAY_PUSH(arena, notes) = arena_printf(arena, "%s: %s", name, *note);
    ARRAY_EACH (note, &side->typical.notes)
        *ARRAY_PUSH(arena, notes) = arena_printf(arena, "%s: %s", name, *note);
    ARRAY_EACH (note, &side->typical.wait->notes)
        *ARRAY_PUSH(arena, notes) = arena_printf(arena, "%s: %s", name, *note);
    if (side->line && side->stopped && process->ending != ENDS_WITH_WORK &&
        side->typical.wait->window.until <= UNTIL_GPU_WORK)
        *ARRAY_PUSH(arena, notes) = arena_printf(
            arena, "%s was stopped before any GPU work. If that comes later, raise --patience.",
            name);
}

void view_side(Document *document, const char *key, const char *name, const Side *side,
               Strings *notes)
{
    Arena *arena = document->arena;
    const Run *run = &side->typical;
    const Wait *wait = run->wait;
    const Node *subject = run->tree.subject, *root = tree_root(subject);
    size_t runs = side->samples.count;
    bool is_whole = wait->window.from == FROM_LAUNCH;
    document_add(document, BLOCK_NOTE, "%s: %s, %stimed%s to %s%s.%s", name,
                 side->line                    ? side->line
                 : is_whole && root != subject ? root->command
                                               : words_command(arena, run->subject),
                 runs > 1 ? arena_printf(arena, "%zu runs, ", runs) : "",
                 is_whole ? "" : " from exec",
                 side->counts_whole_run ? "exit" : words_wait_end(arena, wait),
                 root != subject ? arena_printf(arena, " in %s", subject->name) : "",
                 details_of(arena, side));
    set_side(arena, set_object(document->json, key), side);
    add_notes(arena, side, name, notes);
}

void view_sampled_side(Document *document, const char *name, const Side *side)
{
    Arena *arena = document->arena;
    const Wait *wait = side->typical.wait;
    Strings parts = {0};
    if (wait->subject->trace->mode != MODE_LAUNCHER)
        return;
    ARRAY_EACH (share, &wait->tally.shares)
        if (phase_is_sampled(share->phase) && parts.count < SAMPLED_SHOWN)
            *ARRAY_PUSH(arena, &parts) =
                arena_printf(arena, "%s to %s", text_duration(arena, share->ns),
                             words_share(arena, share->phase, &share->owner));
    if (parts.count)
        document_add(document, BLOCK_PARAGRAPH,
                     "firstcall cannot enter %s, and sampled it. Of a typical %s, about %s.", name,
                     text_duration(arena, wait->total_ns), text_join(arena, &parts, "; "));
}
