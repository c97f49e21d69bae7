#include "load/run.h"

#include "base/text.h"
#include "load/subject.h"

enum {
    UNREADABLE_FILES_NAMED = 5
};

void run_note_skipped(Arena *arena, const Strings *problems, Strings *notes)
{
    for (size_t i = 0; i < problems->count && i < UNREADABLE_FILES_NAMED; i++)
        *ARRAY_PUSH(arena, notes) = arena_printf(arena, "Skipped: %s.", problems->items[i]);
    if (problems->count > UNREADABLE_FILES_NAMED)
        *ARRAY_PUSH(arena, notes) = arena_printf(arena, "In all, %s files could not be read.",
                                                 text_count(arena, (int64_t)problems->count));
}

static int by_life(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    int64_t a_ns = a->end_ns - a->start_ns, b_ns = b->end_ns - b->start_ns;
    return a_ns != b_ns ? ORDER(b_ns, a_ns) : ORDER(a->start_ns, b->start_ns);
}

static void open_longest_lived(Run *run)
{
    Arena scratch = {0};
    Nodes closed = {0};
    ARRAY_EACH (node, &run->tree.nodes)
        if (!(*node)->process && (*node)->file && !(*node)->earlier)
            *ARRAY_PUSH(&scratch, &closed) = *node;
    ARRAY_SORT(&closed, by_life);
    for (size_t i = 0; i < closed.count && i < RUN_MOST_OPEN; i++)
        closed.items[i]->process = tree_open(run->arena, &run->tree, closed.items[i]);
    arena_free(&scratch);
}

static void open_line(Run *run, Node *node)
{
    for (; node; node = tree_above(node))
        node->process = tree_open(run->arena, &run->tree, node);
}

/* A rank with a launcher of its own has another root, but is of the same run. */
static void find_peers(Run *run)
{
    ProcessTree *tree = &run->tree;
    ARRAY_EACH (node, &tree->nodes) {
        ARRAY_EACH (file, &run->peer_files)
            (*node)->is_peer |= (*node)->file == *file;
        if (!(*node)->is_peer)
            continue;
        open_line(run, *ARRAY_PUSH(run->arena, &tree->peers) = *node);
        ARRAY_EACH (other, &tree->nodes)
            (*other)->earlier &= tree_root(*other) != tree_root(*node);
    }
}

static bool take_subject(Run *run, Node *subject, Error *error)
{
    ProcessTree *tree = &run->tree;
    open_line(run, subject);
    if (!subject || !subject->process)
        return FAIL(error, "%s holds no process that can be read", run->path);
    tree_set_subject(tree, subject);
    run->subject = subject->process;
    run->processes.count = tree->launchers.count = 0;
    *ARRAY_PUSH(run->arena, &run->processes) = run->subject;
    ARRAY_EACH (each, &tree->nodes) {
        const Node *node = *each;
        if (!node->process || (node->earlier && !tree_descends(subject, node)))
            continue;
        if (node != subject)
            *ARRAY_PUSH(run->arena, &run->processes) = node->process;
        if (node->process->launcher && !node->before)
            *ARRAY_PUSH(run->arena, &tree->launchers) = node->process->launcher;
    }
    return (run->wait = (run->only_measures ? wait_measure : wait_build)(run->arena, tree,
                                                                         run->window, error));
}

static bool finish(Run *run, const char *subject_file, Error *error)
{
    ProcessTree *tree = &run->tree;
    tree_link(run->arena, tree);
    Node *subject = NULL;
    ARRAY_EACH (node, &tree->nodes)
        subject = subject_file && (*node)->file == subject_file ? *node : subject;
    if (subject_file && !subject)
        return FAIL(error, "%s can no longer be read", subject_file);
    int64_t other_runs = 0;
    if (subject) {
        subject_mark_other_runs(tree, subject);
    } else {
        subject = subject_choose(tree, run->launch_pid, &other_runs);
        open_line(run, subject);
        subject = subject_before_sign(tree, subject);
    }
    if (other_runs)
        *ARRAY_PUSH(run->arena, &run->notes) = arena_printf(
            run->arena, "The directory also holds %s; this is %s.",
            run->launch_pid ? text_counted(run->arena, other_runs, "other run", "other runs")
                            : text_counted(run->arena, other_runs, "earlier run", "earlier runs"),
            run->launch_pid ? "the one just made" : "the latest");
    find_peers(run);
    open_longest_lived(run);
    return take_subject(run, subject, error);
}

bool run_from_traces(Arena *arena, Trace **traces, size_t count, Run *run, Error *error)
{
    Processes processes = lineage_build(arena, run->source, traces, count);
    run->arena = arena;
    run->tree.source = run->source;
    tree_add(arena, &run->tree, &processes, 0, true);
    return finish(run, NULL, error);
}

static Processes **shared_place(SharedPids *kept, size_t first_file)
{
    char key[24];
    snprintf(key, sizeof key, "%zu", first_file);
    return (Processes **)map_at(kept->arena, &kept->by_file, key);
}

void shared_pids_add(SharedPids *kept, size_t first_file)
{
    Processes **place = shared_place(kept, first_file);
    *place = *place ? *place : ARENA_NEW(kept->arena, Processes);
}

static Processes read_pid(Arena *arena, const Run *run, size_t first_file, Strings *problems)
{
    Processes *kept = run->shared ? *shared_place(run->shared, first_file) : NULL;
    if (kept && !kept->count)
        *kept = lineage_read(run->shared->arena, run->source, first_file, &(Strings){0});
    return kept ? *kept : lineage_read(arena, run->source, first_file, problems);
}

bool run_read(Arena *arena, const FirstFiles *pids, const char *subject_file, Run *run,
              Error *error)
{
    const Source *source = run->source;
    FirstFiles all = {0};
    for (size_t file = 0; !pids && file < source->files.count;
         file += source_files_of_pid(source, file))
        *ARRAY_PUSH(arena, &all) = file;
    run->arena = arena;
    run->tree = (ProcessTree){source, .partial = pids != NULL};
    pids = pids ? pids : &all;
    bool keep = pids->count <= RUN_MOST_OPEN;
    Strings problems = {0};
    ARRAY_EACH (first_file, pids) {
        Arena scratch = {0};
        Strings its_problems = {0};
        Processes processes = read_pid(keep ? arena : &scratch, run, *first_file, &its_problems);
        tree_add(arena, &run->tree, &processes, *first_file, keep);
        ARRAY_EACH (problem, &its_problems)
            *ARRAY_PUSH(arena, &problems) = arena_strdup(arena, *problem);
        arena_free(&scratch);
    }
    if (!run->tree.nodes.count && problems.count)
        return FAIL(error, "%s", problems.items[problems.count - 1]);
    if (!run->tree.partial)
        run_note_skipped(arena, &problems, &run->notes);
    return finish(run, subject_file, error);
}

bool run_choose_pid(Run *run, int64_t pid, Error *error)
{
    Node *last = NULL;
    ARRAY_EACH (node, &run->tree.nodes)
        last = (*node)->pid == pid && (*node)->file ? *node : last;
    if (!last)
        return FAIL(error, "%s holds no process with pid %lld", run->path, (long long)pid);
    if (last->earlier)
        subject_mark_other_runs(&run->tree, last);
    return last == run->tree.subject || take_subject(run, last, error);
}
