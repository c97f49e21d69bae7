/* Says when a comparison is not what it seems. */
#include "base/text.h"
#include "compare/differences.h"

enum {
    /* Major page faults. A warm start has none, and with read-ahead each may stand for
     * megabytes. */
    COLD_FAULTS = 8,
    COLDER_TIMES = 4
};

#define WARN(...) (*ARRAY_PUSH(arena, warnings) = arena_printf(arena, __VA_ARGS__))

bool side_is_cold(const Side *side)
{
    return side->made_cold || side_median(side, MEASURE_MAJOR_FAULTS).value >= COLD_FAULTS;
}

/* After an end that --until named, how much further the subject came is a matter of timing. */
static bool reach_same_milestone(const Timing *a, const Timing *b)
{
    bool is_named = a->end == END_SIGHTED || a->end == END_FUNCTION || a->end == END_TIME;
    return (is_named && a->end == b->end) || a->ending == b->ending;
}

/* The end of a sentence that begins "The runs", or NULL if they are alike. */
static const char *how_runs_differ(const Side *side)
{
    const Timing *first = side->timings.items;
    const char *exe = NULL, *difference = NULL;
    ARRAY_EACH (timing, &side->timings) {
        exe = exe || timing->exe_is_doubtful ? exe : timing->exe;
        if (!timing->exe_is_doubtful && !text_equal(timing->exe, exe))
            return "are of different programs";
        if (!reach_same_milestone(timing, first))
            difference = "end at different milestones";
        else if (!text_equal(timing->host, first->host))
            difference = "are from different hosts";
    }
    return difference;
}

void side_warn(Arena *arena, const Side *side, const char *name, Strings *warnings)
{
    size_t failed = side->failures.count;
    if (failed)
        WARN("%zu of %zu runs of %s failed and %s left out: %s %s.", failed,
             failed + side->timings.count, name, failed == 1 ? "is" : "are",
             failed == 1 ? "it" : "the first", side->failures.items[0]);
    const Timing *first = side->timings.items;
    const char *mixed = how_runs_differ(side);
    if (mixed)
        WARN("The runs of %s %s.", name, mixed);
    if (program_kind_by_name(first->exe) == KIND_LAUNCHER)
        WARN("Of %s only %s was timed, and none of its ranks. They must record in a directory that "
             "all nodes share%s.",
             name, text_basename(first->exe), side->line ? ": give one with --keep" : "");
}

static void warn_of_failure(Arena *arena, const Side *side, const char *name, Strings *warnings)
{
    int status = side_wait_status(&side->typical);
    if (!side->stopped && status)
        WARN("%s %s, so its start-up may not be typical.", name, text_wait_status(arena, status));
}

static void warn_of_cold(Arena *arena, const Side *side, const Side *other, const char *name,
                         Strings *warnings)
{
    int64_t faults = side_median(side, MEASURE_MAJOR_FAULTS).value;
    int64_t others = side_median(other, MEASURE_MAJOR_FAULTS).value;
    if (!side->made_cold && side_is_cold(side) && known(others) && faults / COLDER_TIMES >= others)
        WARN("%s was cold: it took %s major page faults against %s, so it was reading its files "
             "from storage while the other side had them in memory. %s",
             name, text_count(arena, faults), text_count(arena, others),
             side->line ? "They do not stay in the page cache."
                        : "Record it again, or use --exec, with or without --cold.");
}

static void warn_of_machines(Arena *arena, const Differences *differences, Strings *warnings)
{
    Strings names = {0};
    bool more = false;
    ARRAY_EACH (difference, differences) {
        if (difference->kind == DIFFERS_IN_MACHINE)
            *ARRAY_PUSH(arena, &names) = difference->name;
        more |= difference->kind != DIFFERS_IN_MACHINE;
    }
    if (names.count)
        WARN("A and B did not run on the same system (%s), so %s.", text_join(arena, &names, ", "),
             more ? "a difference may come from that, and not from the program or its settings"
                  : "this compares the systems, not the program");
}

/* ends.h aligns the default ends. --until gpu-work falls back on earlier milestones, which may
 * differ between the sides. */
static bool end_alike(const Timing *a, const Timing *b, Until until)
{
    return until == UNTIL_AUTO || a->end == END_UNFINISHED || b->end == END_UNFINISHED ||
           a->end == b->end;
}

static void warn_of_windows(Arena *arena, const Side *a, const Side *b, Strings *warnings)
{
    const Window *in_a = &a->typical.wait->window, *in_b = &b->typical.wait->window;
    if (in_a->from != in_b->from || !text_equal(in_a->text, in_b->text))
        WARN("A and B were recorded with different windows. Give --from and --until to compare "
             "them in the same one.");
    else if (!end_alike(a->timings.items, b->timings.items, in_a->until))
        WARN("The two start-ups end at different milestones, so they may not be comparable. "
             "--until names one for both.");
}

Strings differences_warn(Arena *arena, const Side *a, const Side *b, const Differences *differences)
{
    Strings list = {0}, *warnings = &list;
    const Side *sides[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const char *name = i ? "B" : "A";
        const Strings *damage = &sides[i]->typical.tree.damage;
        if (damage->count)
            WARN("Part of the recording of %s is lost or damaged: %s.", name, damage->items[0]);
        side_warn(arena, sides[i], name, warnings);
        warn_of_failure(arena, sides[i], name, warnings);
        warn_of_cold(arena, sides[i], sides[!i], name, warnings);
    }
    warn_of_machines(arena, differences, warnings);
    warn_of_windows(arena, a, b, warnings);
    return list;
}
