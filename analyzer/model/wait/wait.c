/* Lays the window over the path. */
#include "base/map.h"
#include "base/text.h"
#include "model/wait/path.h"

static int64_t launcher_time(const Wait *wait, const char *fact)
{
    for (const Node *node = wait->tree->subject; node; node = tree_above(node)) {
        const Trace *launcher = node->process ? node->process->launcher : NULL;
        int64_t ns = launcher ? pairs_number(&launcher->facts, fact) : UNKNOWN;
        if (known(ns))
            return ns + node->shift_ns;
    }
    return UNKNOWN;
}

/* What was not given now is what `run` was given. */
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
    if (window->until >= UNTIL_OUTPUT && !text_equal(window->text, recorded.text))
        return FAIL(error,
                    "only the launcher can see that happen: give --until %s to 'firstcall run'",
                    window->text);
    if (!window->until)
        *window = recorded.until ? recorded : (Window){.until = UNTIL_AUTO, .text = "auto"};
    window->from = from;
    return true;
}

/* A child sets up while it compiles, and while the first run of its program is starting. */
static ChildStretches find_child_stretches(Arena *scratch, const Moments *path)
{
    ChildStretches stretches = {0};
    Map firsts = {0};
    const Node *node = NULL;
    int64_t set_up_end_ns = 0;
    ARRAY_EACH (moment, path) {
        if (!moment->program || moment->relation != PHASE_CHILD)
            continue;
        if (moment->node != node) {
            node = moment->node;
            void **first = map_at(scratch, &firsts, node->name);
            if (!*first) {
                ChildStretch *start = *first = ARENA_NEW(scratch, ChildStretch);
                WindowEnd end =
                    node->process ? window_end_of(node->process) : (WindowEnd){.kind = END_EXIT};
                start->end_ns = end.kind == END_EXIT || end.kind == END_MAIN
                                    ? INT64_MIN
                                    : end.ns + node->shift_ns;
            }
            set_up_end_ns = ((ChildStretch *)*first)->end_ns;
        }
        bool sets_up = moment->program->kind == KIND_COMPILER || moment->end_ns <= set_up_end_ns;
        if (sets_up)
            *ARRAY_PUSH(scratch, &stretches) = (ChildStretch){moment->start_ns, moment->end_ns};
    }
    return stretches;
}

static WindowEnd default_end(const Wait *wait, const Moments *path)
{
    Arena scratch = {0};
    ChildStretches children = find_child_stretches(&scratch, path);
    WindowEnd end = window_end_with(wait->subject, &children);
    arena_free(&scratch);
    return end;
}

static WindowEnd find_end(Arena *arena, Wait *wait, const Moments *path)
{
    const Node *last = tree_last(wait->tree->subject);
    WindowEnd at_exit = {last->end_seen ? END_EXIT : END_UNFINISHED, wait->run_end_ns, NULL}, end;
    switch (wait->window.until) {
    case UNTIL_GPU_WORK:
    case UNTIL_MAIN:
        end = window_end_in(wait->subject, &wait->window);
        break;
    case UNTIL_EXIT:
        return at_exit;
    case UNTIL_TIME:
        return wait->window.number < wait->run_end_ns - wait->start_ns
                   ? (WindowEnd){END_TIME, wait->start_ns + wait->window.number, NULL}
                   : at_exit;
    case UNTIL_OUTPUT:
    case UNTIL_PORT:
    case UNTIL_FILE:
        if (known(launcher_time(wait, WINDOW_FACT_SIGHTED)))
            return (WindowEnd){END_SIGHTED, launcher_time(wait, WINDOW_FACT_SIGHTED), NULL};
        *ARRAY_PUSH(arena, &wait->notes) = arena_printf(
            arena, "What --until %s waits for was never seen, so the wait is the whole run.",
            wait->window.text);
        return at_exit;
    default:
        end = default_end(wait, path);
    }
    if (end.kind == END_EXIT || end.kind == END_UNFINISHED)
        return (WindowEnd){end.kind == END_EXIT ? at_exit.kind : end.kind, last->end_ns, NULL};
    return end;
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

/* Cuts the path to the run, and in two at the end of the wait. */
static void divide_path(Arena *arena, Wait *wait, const Moments *path)
{
    Moments divided = sampled_divide(wait->sampled, path);
    name_sleeps(&divided);
    Moments all = divided.items ? divided : (Moments){ARENA_NEW(arena, Moment), 0, 1};
    size_t count = 0;
    all.count = 0;
    ARRAY_EACH (moment, &divided) {
        moment->start_ns = larger(moment->start_ns, wait->start_ns);
        moment->end_ns = smaller(moment->end_ns, wait->run_end_ns);
        if (moment->end_ns <= moment->start_ns)
            continue;
        all.items[all.count++] = *moment;
        count += moment->start_ns < wait->end_ns;
    }
    if (count && all.items[count - 1].end_ns > wait->end_ns) {
        ARRAY_PUSH(arena, &all);
        memmove(all.items + count, all.items + count - 1, (all.count - count) * sizeof(Moment));
        all.items[count - 1].end_ns = all.items[count].start_ns = wait->end_ns;
    }
    wait->moments = (Moments){all.items, count, count};
    wait->later_moments = (Moments){all.items + count, all.count - count, all.count - count};
}

static int by_waited_time(const void *left, const void *right)
{
    const ProgramGroup *a = left, *b = right;
    if (a->waited_ns != b->waited_ns)
        return ORDER(b->waited_ns, a->waited_ns);
    return a->lifetime_ns != b->lifetime_ns ? ORDER(b->lifetime_ns, a->lifetime_ns)
                                            : strcmp(a->name, b->name);
}

static ProgramGroup *group_of(Arena *scratch, Map *groups, const Wait *wait, const Node *node)
{
    Phase relation = tree_descends(node, wait->tree->subject) ? PHASE_CHILD : PHASE_WRAPPER;
    char key[256];
    snprintf(key, sizeof key, "%d %s", relation, node->name);
    void **place = map_at(scratch, groups, key);
    if (!*place) {
        const Node *starter = tree_above(node);
        while (starter && starter->forked && tree_above(starter))
            starter = tree_above(starter);
        ProgramGroup *group = *place = ARENA_NEW(scratch, ProgramGroup);
        *group = (ProgramGroup){node->name,
                                relation,
                                node,
                                starter ? starter->name : NULL,
                                .lifetime_ns = UNKNOWN,
                                .kind = node->kind};
    }
    return *place;
}

static void group_programs(Arena *arena, Wait *wait)
{
    Arena scratch = {0};
    Map places = {0};
    ARRAY(ProgramGroup *) groups = {0};
    ARRAY_EACH (each, &wait->tree->nodes) {
        const Node *node = *each;
        if (node == wait->tree->subject || node->earlier)
            continue;
        ProgramGroup *group = group_of(&scratch, &places, wait, node);
        if (group->first == node)
            *ARRAY_PUSH(&scratch, &groups) = group;
        /* A copy that only went on to exec is no run of its program. */
        if (!(node->forked && node->after)) {
            group->count++;
            if (node->file || node->end_seen)
                figure_add(&group->lifetime_ns, node->end_ns - node->start_ns);
        }
    }
    ARRAY_EACH (moment, &wait->moments) {
        if (!moment->program)
            continue;
        ProgramGroup *group = group_of(&scratch, &places, wait, moment->program);
        group->waited_ns += moment->end_ns - moment->start_ns;
        group->estimated_ns += moment->inferred ? moment->end_ns - moment->start_ns : 0;
    }
    ARRAY_EACH (group, &groups)
        if ((*group)->count || (*group)->waited_ns)
            *ARRAY_PUSH(arena, &wait->programs) = **group;
    ARRAY_SORT(&wait->programs, by_waited_time);
    arena_free(&scratch);
}

static void add_notes(Arena *arena, Wait *wait)
{
    if (wait->unexplained_ns > wait->total_ns / 10 && wait->unexplained_ns > 50 * MILLISECOND)
        sampled_add_notes(wait->sampled, &wait->notes);
    const Node *subject = wait->tree->subject, *root = tree_root(subject);
    if (wait->window.from == FROM_LAUNCH && !text_equal(root->host, subject->host))
        *ARRAY_PUSH(arena, &wait->notes) = arena_printf(
            arena,
            "The command began on %s and the program ran on %s, so the time between them is only "
            "as good as the two hosts' clocks agree.",
            root->host, subject->host);
}

const Wait *wait_build(Arena *arena, const ProcessTree *tree, Window window, Error *error)
{
    if (!complete_window(tree, &window, error))
        return NULL;
    const Node *subject = tree->subject;
    Wait *wait = ARENA_NEW(arena, Wait);
    *wait = (Wait){tree, subject->process, window, .sampled = sampled_open(arena, tree)};
    Arena scratch = {0};
    /* With no samples, the path itself is kept. */
    Moments path = path_find(sampled_any(wait->sampled) ? &scratch : arena, tree, wait->sampled);
    int64_t first_ns = path.count ? path.items[0].start_ns : subject->start_ns;
    int64_t last_ns = path.count ? path.items[path.count - 1].end_ns : subject->start_ns;
    bool whole = window.from == FROM_LAUNCH;
    wait->start_ns =
        whole ? first_ns : smaller(larger(wait->subject->origin_ns, first_ns), last_ns);
    wait->run_end_ns = whole ? last_ns : larger(tree_last(subject)->end_ns, wait->start_ns);
    wait->stopped_ns = launcher_time(wait, WINDOW_FACT_STOPPED);
    wait->end = find_end(arena, wait, &path);
    wait->end_ns = larger(smaller(wait->end.ns, wait->run_end_ns), wait->start_ns);
    wait->total_ns = wait->end_ns - wait->start_ns;
    divide_path(arena, wait, &path);
    arena_free(&scratch);
    wait->shares = wait_shares_of(arena, &wait->moments, wait->sampled);
    wait->later = wait_shares_of(arena, &wait->later_moments, NULL);
    ARRAY_EACH (share, &wait->shares)
        wait->unexplained_ns += wait_is_unexplained(share->phase, &share->owner) ? share->ns : 0;
    group_programs(arena, wait);
    add_notes(arena, wait);
    return wait;
}
