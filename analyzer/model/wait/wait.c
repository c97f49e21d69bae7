/* Builds a wait: finds the path, chooses its end, and adds up both sides of that end. */

#include "base/text.h"
#include "model/samples/losses.h"
#include "model/wait/end.h"
#include "model/wait/lines.h"
#include "model/wait/path.h"
#include "model/wait/ranks.h"

/* Fills in whichever of --from and --until was not given from what `run` was given. */
static bool complete_window(const ProcessTree *tree, Window *window, Error *error)
{
    Window recorded = {0};
    Error ignored;
    for (const Node *node = tree->subject; node; node = tree_above(node)) {
        const Trace *launcher = node->process ? node->process->launcher : NULL;
        if (launcher &&
            !window_parse(pairs_get(&launcher->facts, WINDOW_FACT_FROM),
                          pairs_get(&launcher->facts, WINDOW_FACT_UNTIL), &recorded, &ignored))
            recorded = (Window){0};
    }
    From from = window->from_given || window->from ? window->from : recorded.from;
    if (window_needs_launcher(window) && !text_equal(window->text, recorded.text))
        return FAIL(error,
                    "only the launcher can see that happen: give --until %s to 'firstcall run'",
                    window->text);
    if (!window->until)
        *window = recorded.until ? recorded : (Window){.until = UNTIL_AUTO, .text = "auto"};
    window->from = from;
    return true;
}

/* A sleep that no sample saw is still known from its span. */
static void name_sleeps(Moments *moments)
{
    ARRAY_EACH (moment, moments) {
        if (moment->phase != PHASE_PROGRAM || !span_is(moment->span, ROLE_SLEEP))
            continue;
        const TraceLibrary *caller = moment->span->caller;
        moment->phase = PHASE_BLOCKED;
        moment->owner =
            (Owner){OWNER_FUNCTION, moment->span->entry->name, caller ? caller->path : NULL};
    }
}

/* The moments of the whole run, as spans and samples have them. */
static Moments find_moments(Arena *arena, Wait *wait)
{
    const Node *subject = wait->tree->subject;
    Moments path = path_find(arena, wait->tree, wait->sampled);
    int64_t first_ns = path.count ? path.items[0].start_ns : subject->start_ns;
    int64_t last_ns = path.count ? path.items[path.count - 1].end_ns : subject->start_ns;
    bool whole = wait->window.from == FROM_LAUNCH;
    wait->start_ns =
        whole ? first_ns : smaller(larger(wait->subject->origin_ns, first_ns), last_ns);
    wait->run_end_ns = whole ? last_ns : larger(tree_last(subject)->end_ns, wait->start_ns);
    sampled_divide(arena, wait->sampled, &path);
    Moments run = moments_between(&path, wait->start_ns, wait->run_end_ns);
    if (run.count) {
        run.capacity = path.capacity - (size_t)(run.items - path.items);
        run.items[0] = moment_cut(run.items, wait->start_ns, INT64_MAX);
        run.items[run.count - 1] =
            moment_cut(&run.items[run.count - 1], INT64_MIN, wait->run_end_ns);
    }
    name_sleeps(&run);
    return run;
}

/* Cuts in two the moment that lies across the end of the wait. */
static void cut_at_end(Arena *arena, Wait *wait)
{
    Moments *run = &wait->run;
    size_t count = moments_between(run, wait->start_ns, wait->end_ns).count;
    if (!count || run->items[count - 1].end_ns <= wait->end_ns)
        return;
    Moment across = run->items[count - 1];
    ARRAY_PUSH(arena, run);
    memmove(run->items + count, run->items + count - 1, (run->count - count) * sizeof(Moment));
    run->items[count - 1] = moment_cut(&across, INT64_MIN, wait->end_ns);
    run->items[count] = moment_cut(&across, wait->end_ns, INT64_MAX);
}

static void add_notes(Arena *arena, Wait *wait)
{
    if (wait->tally.unexplained_ns > wait->total_ns / 10 &&
        wait->tally.unexplained_ns > 50 * MILLISECOND)
        sampled_add_notes(wait->sampled, &wait->notes);
    if (sampled_any(wait->sampled))
        sampled_describe_containers(arena, wait->tree, &wait->notes);
    const Node *subject = wait->tree->subject, *root = tree_root(subject);
    if (wait->window.from == FROM_LAUNCH && !text_equal(root->host, subject->host))
        *ARRAY_PUSH(arena, &wait->notes) = arena_printf(
            arena,
            "The command began on %s and the program ran on %s, so the time between them is only "
            "as good as the two hosts' clocks agree.",
            root->host, subject->host);
}

static Wait *measure(Arena *arena, const ProcessTree *tree, Window window, RunCourse *course,
                     Error *error)
{
    if (!complete_window(tree, &window, error))
        return NULL;
    const Node *subject = tree->subject;
    Wait *wait = ARENA_NEW(arena, Wait);
    *wait = (Wait){tree, subject->process, window, .sampled = sampled_open(arena, tree),
                   .stopped_ns = tree_launcher_time(subject, WINDOW_FACT_STOPPED)};
    wait->run = find_moments(arena, wait);
    *course = (RunCourse){subject, &wait->run, .leaving_ns = end_leaving_ns(subject)};
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the subject is always opened up */
    int64_t main_ns = larger(wait->subject->trace->main_ns, subject->start_ns);
    if (sampled_any(wait->sampled))
        course->calls = calls_divide(arena, wait->sampled, subject, main_ns, course->leaving_ns);
    end_find(arena, wait, course);
    wait->end_ns = larger(smaller(wait->end.ns, wait->run_end_ns), wait->start_ns);
    wait->total_ns = wait->end_ns - wait->start_ns;
    return wait;
}

const Wait *wait_measure(Arena *arena, const ProcessTree *tree, Window window, Error *error)
{
    Wait *wait = measure(arena, tree, window, &(RunCourse){0}, error);
    if (wait) {
        wait->libraries = arena_alloc(arena, wait->subject->libraries.count, sizeof(LibraryTally));
        wait->tally =
            tally_of_rank(arena, &wait->run, wait->start_ns, wait->end_ns, wait->libraries);
        wait->later = tally_of_rank(arena, &wait->run, wait->end_ns, wait->run_end_ns, NULL);
    }
    return wait;
}

const Wait *wait_build(Arena *arena, const ProcessTree *tree, Window window, Error *error)
{
    RunCourse course;
    Wait *wait = measure(arena, tree, window, &course, error);
    if (!wait)
        return NULL;
    cut_at_end(arena, wait);
    if (tree->peers.count && sampled_any(wait->sampled))
        wait->run = ranks_follow(arena, tree, wait->sampled, &wait->run, wait->end_ns);
    lines_assign(arena, tree, wait->sampled, &wait->run);
    wait->moments = moments_between(&wait->run, wait->start_ns, wait->end_ns);
    wait->later_moments = moments_between(&wait->run, wait->end_ns, wait->run_end_ns);
    wait->tally = tally_in_depth(arena, &wait->moments, wait->sampled);
    wait->later = tally_in_depth(arena, &wait->later_moments, NULL);
    wait->libraries = tally_by_library(arena, &wait->tally, wait->subject);
    wait->stages = stages_find(arena, &course, &wait->steady, wait->end_ns);
    wait_group_programs(arena, wait);
    add_notes(arena, wait);
    return wait;
}
