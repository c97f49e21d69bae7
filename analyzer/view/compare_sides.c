#include "base/text.h"
#include "base/values.h"
#include "model/process/names.h"
#include "view/compare.h"
#include "view/notes.h"
#include "view/stages.h"
#include "view/words.h"

enum {
    SAMPLED_SHOWN = 3,
    LONGEST_BRIEF_COMMAND = 80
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

static void append_notes(Document *document, const Strings *notes)
{
    json_t *list = json_object_get(document->json, "notes");
    list = list ? list : set_array(document->json, "notes");
    ARRAY_EACH (note, notes)
        json_array_append_new(list, value_text(*note));
}

void view_notes(Document *document, Priority priority, const Strings *notes)
{
    append_notes(document, notes);
    document->priority = priority;
    ARRAY_EACH (note, notes)
        document_add(document, BLOCK_NOTE, "%s", *note);
    document->priority = PRIORITY_DETAIL;
}

/* A figure of the whole run, which is unknown if the runs were stopped after start-up. */
static int64_t of_whole_run(const Side *side, Measure measure)
{
    return side->stopped ? UNKNOWN : side_median(side, measure).value;
}

static void set_samples(json_t *object, const char *key, const Side *side, Measure measure)
{
    json_t *samples = set_array(object, key);
    ARRAY_EACH (timing, &side->timings)
        json_array_append_new(samples, value_figure(timing->measures[measure]));
}

static void set_side(Arena *arena, json_t *object, const Side *side)
{
    const Process *process = side->typical.subject;
    set_text(object, "exe", process->exe);
    set_value(object, "command", value_texts(&process->trace->arguments));
    set_text(object, "host", process->host);
    set_text(object, "mode", mode_name(process->trace->mode));
    set_flag(object, "complete", process->complete);
    set_figure(object, "runs", (int64_t)side->timings.count);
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

static void add_all(Arena *arena, Strings *notes, const Strings *more)
{
    ARRAY_EACH (note, more)
        *ARRAY_PUSH(arena, notes) = *note;
}

static Strings notes_on(Arena *arena, const Side *side)
{
    Strings notes = {0};
    const Process *process = side->typical.subject;
    if (process->trace->mode == MODE_LAUNCHER || (!process->complete && !side->stopped))
        add_all(arena, &notes, &process->notes);
    add_all(arena, &notes, &side->typical.notes);
    add_all(arena, &notes, &side->typical.wait->notes);
    return notes;
}

void view_side_notes(Document *document, const char *name, const Side *side, const Side *other,
                     const char *both)
{
    Arena *arena = document->arena;
    Strings own = notes_on(arena, side), others = other ? notes_on(arena, other) : (Strings){0};
    Strings notes = {0}, told = {0};
    ARRAY_EACH (note, &own) {
        const char *who = name;
        ARRAY_EACH (others_note, &others)
            who = text_equal(*note, *others_note) ? both : who;
        *ARRAY_PUSH(arena, &notes) = arena_printf(arena, "%s: %s", name, *note);
        if (who)
            *ARRAY_PUSH(arena, &told) = arena_printf(arena, "%s: %s", who, *note);
    }
    if (side->line && side->stopped && side->typical.subject->ending != ENDS_WITH_WORK &&
        side->typical.wait->window.until <= UNTIL_GPU_WORK)
        *ARRAY_PUSH(arena, &told) = *ARRAY_PUSH(arena, &notes) = arena_printf(
            arena, "%s was stopped before any GPU work. If that comes later, raise --patience.",
            name);
    append_notes(document, &notes);
    view_caveats(document, side->typical.wait, &told);
}

static const char *command_of(Arena *arena, const Side *side)
{
    const Run *run = &side->typical;
    const Node *subject = run->tree.subject, *root = tree_root(subject);
    return side->line ? side->line
           : run->wait->window.from == FROM_LAUNCH && root != subject
               ? root->command
               : words_command(arena, run->subject);
}

/* Recordings are named by their paths if their commands are the same, or too long. */
void view_sides_briefly(Document *document, const Side *a, const Side *b)
{
    Arena *arena = document->arena;
    const char *names[] = {command_of(arena, a), command_of(arena, b)};
    bool is_long =
        strlen(names[0]) > LONGEST_BRIEF_COMMAND || strlen(names[1]) > LONGEST_BRIEF_COMMAND;
    if (!a->line && (is_long || text_equal(names[0], names[1]))) {
        names[0] = a->typical.path;
        names[1] = b->typical.path;
    }
    const Side *sides[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        size_t runs = sides[i]->timings.count;
        size_t length = text_bytes_within(names[i], LONGEST_BRIEF_COMMAND);
        names[i] =
            arena_printf(arena, "%.*s%s%s", (int)length, names[i], names[i][length] ? "..." : "",
                         runs > 1 ? arena_printf(arena, " (%zu runs)", runs) : "");
    }
    document_add(document, BLOCK_NOTE, "A is %s, and B is %s.", names[0], names[1]);
}

void view_side_stages(Document *document, const char *name, const Side *side)
{
    if (!side->typical.wait->stages.count)
        return;
    document_add(document, BLOCK_HEADING, "Stages of %s%s", name,
                 side->timings.count > 1 ? ", in its typical run" : "");
    view_stage_table(document, side->typical.wait);
}

void view_side(Document *document, const char *key, const char *name, const Side *side)
{
    Arena *arena = document->arena;
    const Run *run = &side->typical;
    const Wait *wait = run->wait;
    const Node *subject = run->tree.subject, *root = tree_root(subject);
    size_t runs = side->timings.count;
    bool is_whole = wait->window.from == FROM_LAUNCH;
    document_add(document, BLOCK_NOTE, "%s: %s, %stimed%s to %s%s.%s", name,
                 command_of(arena, side), runs > 1 ? arena_printf(arena, "%zu runs, ", runs) : "",
                 is_whole ? "" : " from exec",
                 side->counts_whole_run ? "exit" : words_wait_end(arena, wait),
                 root != subject ? arena_printf(arena, " in %s", subject->name) : "",
                 details_of(arena, side));
    set_side(arena, set_object(document->json, key), side);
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
