#include "load/ranks.h"

static void add_pid(Arena *arena, FirstFiles *pids, const Node *node)
{
    if (node->file && (!node->after || !node->after->file))
        *ARRAY_PUSH(arena, pids) = node->first_file;
}

static FirstFiles pids_around(Arena *arena, const Node *rank, SharedPids *kept)
{
    FirstFiles pids = {0};
    Nodes below = {0};
    *ARRAY_PUSH(arena, &below) = (Node *)rank;
    for (size_t i = 0; i < below.count; i++) {
        const Node *node = below.items[i];
        add_pid(arena, &pids, node);
        if (node->after)
            *ARRAY_PUSH(arena, &below) = node->after;
        ARRAY_EACH (child, &node->children)
            *ARRAY_PUSH(arena, &below) = *child;
    }
    size_t last_file = rank->first_file;
    for (const Node *node = rank; node; node = tree_above(node)) {
        if (!node->file || node->first_file == last_file)
            continue;
        last_file = *ARRAY_PUSH(arena, &pids) = node->first_file;
        if (kept && node->rank != rank->rank)
            shared_pids_add(kept, last_file);
    }
    return pids;
}

bool ranks_read(Arena *arena, const Source *source, const Summary *rank, Run *run, Error *error)
{
    FirstFiles pids = pids_around(arena, &rank->node, run->shared);
    run->source = source;
    run->path = source->path;
    return run_read(arena, &pids, rank->node.file, run, error);
}

/* Whether the files of the rank's own pid were enough to measure its wait: it has no child, no
 * other launcher sampled it, and the end of its wait does not depend on the rest of the command. */
static bool was_measured_whole(const Summary *rank, const Window *window)
{
    bool is_far = false;
    for (const Node *node = &rank->node; node; node = tree_above(node)) {
        bool has_launcher = node->launched || (node->file && summary_of(node)->has_launcher);
        bool ends_by_itself = window->until <= UNTIL_MAIN;
        if (node->first_file != rank->node.first_file &&
            (!ends_by_itself ||
             (has_launcher && (!is_far || (node->file && summary_of(node)->sets_window)))))
            return false;
        is_far |= node->adopted;
    }
    return rank->wait && !rank->node.children.count && !rank->node.after;
}

/* The scripts that led to a rank's program are those above it with the same rank. Below srun --pty
 * they would include the user's shell, and the time to type. */
static const Summary *first_script(const Summary *rank)
{
    const Summary *first = rank;
    for (const Summary *above = summary_above(rank);
         above && above->place.rank == rank->place.rank && roster_same_launch(above, rank) &&
         above->node.purpose != PURPOSE_LAUNCHER &&
         (above->node.pid == rank->node.pid || !above->has_terminal);
         above = summary_above(above))
        first = above;
    return first;
}

/* Adds the time from the launch to the first of the files that were read, which only the scan's
 * tree has. */
static void count_from_launch(Summary *rank)
{
    RankWait *wait = rank->wait;
    const Node *node = &rank->node, *first = &first_script(rank)->node;
    if (!wait->from_launch)
        return;
    int64_t missing_ns =
        wait->after_seen_ns + node->seen_ns - tree_root(node)->start_ns - wait->total_ns;
    wait->total_ns += larger(missing_ns, 0);
    wait->phase_ns[PHASE_WRAPPER] += larger(missing_ns, 0);
    rank->scripts_ns =
        smaller(larger(node->start_ns - first->start_ns, 0), wait->phase_ns[PHASE_WRAPPER]);
    rank->launch_ns = wait->phase_ns[PHASE_WRAPPER] - rank->scripts_ns;
}

Job *ranks_build_job(Arena *arena, const Scan *scan, const Roster *roster,
                     const Selection *selection)
{
    SharedPids kept = {.arena = &(Arena){0}};
    ARRAY_EACH (each, &roster->ranks) {
        Summary *rank = *each;
        if (rank->damage || !selection_takes(selection, rank))
            continue;
        Arena scratch = {0};
        Run run = {.window = selection->window, .shared = &kept, .only_measures = true};
        Error ignored;
        if (!was_measured_whole(rank, &selection->window) &&
            ranks_read(&scratch, scan->source, rank, &run, &ignored))
            summary_set_wait(scan->pool, rank, run.wait);
        if (rank->wait)
            count_from_launch(rank);
        arena_free(&scratch);
    }
    arena_free(kept.arena);
    return job_build(arena, scan->source, roster, selection);
}

Job *ranks_job_of_one(Arena *arena, const Run *run)
{
    Pool pool = {.arena = arena};
    Summary *summary = summary_make(&pool, run->subject, run->tree.subject, run->path);
    summary_set_wait(&pool, summary, run->wait);
    summary->damage = NULL;
    summary->place.size = 1;
    return job_build(arena, run->source, &(Roster){.ranks = {&summary, 1, 1}}, &(Selection){0});
}
