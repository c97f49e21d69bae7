#include "job/roster.h"

#include "base/map.h"
#include "base/text.h"

static int text_order(const char *a, const char *b)
{
    return a == b ? 0 : !a || !b ? ORDER(a != NULL, b != NULL) : strcmp(a, b);
}

static int launch_order(const Summary *a, const Summary *b)
{
    const Placement *left = &a->place, *right = &b->place;
    int order = text_order(left->batch_id, right->batch_id);
    order = order ? order : text_order(left->launch_id, right->launch_id);
    order = order || left->launch_id ? order : text_order(left->step_id, right->step_id);
    return order ? order : ORDER(left->size, right->size);
}

bool roster_same_launch(const Summary *a, const Summary *b)
{
    return launch_order(a, b) == 0;
}

static int place_order(const Summary *a, const Summary *b)
{
    int order = ORDER(a->place.rank, b->place.rank);
    order = order ? order : text_order(a->node.directory, b->node.directory);
    return order ? order : text_order(a->node.host, b->node.host);
}

static int by_launch_and_place(const void *left, const void *right)
{
    const Summary *a = *(Summary *const *)left, *b = *(Summary *const *)right;
    int order = launch_order(a, b);
    order = order ? order : place_order(a, b);
    return order ? order : ORDER(a->node.real_time_ns, b->node.real_time_ns);
}

static int likelihood_order(const Summary *a, const Summary *b)
{
    return a->node.purpose != b->node.purpose ? ORDER(a->node.purpose, b->node.purpose)
                                              : ORDER(a->interest, b->interest);
}

static int64_t own_wait_ns(const Summary *summary)
{
    return summary->wait ? summary->wait->total_ns - summary->wait->phase_ns[PHASE_WRAPPER] : 0;
}

/* Among the processes that are likeliest to be ranks, one whose program took most time to start. */
static const Summary *find_program(Summary *const *members, size_t count)
{
    const Summary *best = members[0];
    for (size_t i = 0; i < count; i++)
        best = likelihood_order(members[i], best) > 0 ? members[i] : best;
    Arena scratch = {0};
    Map totals = {0};
    int64_t most_ns = -1;
    for (size_t i = 0; i < count; i++) {
        if (likelihood_order(members[i], best) != 0)
            continue;
        void **place = map_at(&scratch, &totals, members[i]->node.exe);
        int64_t *total_ns = *place = *place ? *place : ARENA_NEW(&scratch, int64_t);
        figure_add(total_ns, own_wait_ns(members[i]));
        if (*total_ns > most_ns) {
            most_ns = *total_ns;
            best = members[i];
        }
    }
    arena_free(&scratch);
    return best;
}

static bool is_likelier(const Summary *a, const Summary *b, const Summary *program)
{
    if ((a->node.exe == program->node.exe) != (b->node.exe == program->node.exe))
        return a->node.exe == program->node.exe;
    int order = likelihood_order(a, b);
    return order ? order > 0 : own_wait_ns(a) > own_wait_ns(b);
}

/* A rerun shows as a second `firstcall run`, or as a new session: launchers that have no id for a
 * job start each rank in one. A session that a process of the same rank began is no rerun. */
static bool begins_another_run(Summary *const *processes, size_t index)
{
    const Summary *process = processes[index];
    bool new_session = known(process->node.session) && !process->place.launch_id,
         relaunched = false;
    for (size_t i = index; i-- && (new_session || process->node.launched);) {
        if (processes[i]->node.pid == process->node.parent_pid ||
            processes[i]->node.pid == process->node.pid)
            return false;
        new_session &= processes[i]->node.session != process->node.session;
        relaunched |= process->node.launched && processes[i]->node.launched;
    }
    return new_session || relaunched;
}

/* Keeps one process for each time that the rank was started. */
static void choose_in_place(Arena *arena, Summary *const *processes, size_t count,
                            const Summary *program, Summaries *ranks)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        Summary *best = processes[first];
        for (; end < count && !begins_another_run(processes, end); end++)
            best = is_likelier(processes[end], best, program) ? processes[end] : best;

        if (best->node.purpose == program->node.purpose)
            *ARRAY_PUSH(arena, ranks) = best;
    }
}

static size_t count_in_place(Summary *const *members, size_t count)
{
    size_t size = 1;
    while (size < count && place_order(members[0], members[size]) == 0)
        size++;
    return size;
}

/* A task prolog has its task's variables, and runs before anything does under the task's pid. */
static void demote_prologs(Summary *const *processes, size_t count)
{
    int64_t task_ns = INT64_MAX;
    for (size_t i = 0; i < count; i++)
        task_ns = processes[i]->is_task ? smaller(task_ns, processes[i]->node.seen_ns) : task_ns;
    for (size_t i = 0; i < count && task_ns < INT64_MAX; i++)
        if (processes[i]->node.seen_ns < task_ns && processes[i]->place.step_id &&
            processes[i]->interest < INTEREST_CUDA)
            processes[i]->node.purpose = PURPOSE_LAUNCHER;
}

static Summaries choose_ranks(Arena *arena, Summary *const *members, size_t count)
{
    for (size_t first = 0, size; first < count; first += size)
        demote_prologs(members + first, size = count_in_place(members + first, count - first));
    const Summary *program = find_program(members, count);
    Summaries ranks = {0};
    for (size_t first = 0, size; first < count; first += size)
        choose_in_place(arena, members + first,
                        size = count_in_place(members + first, count - first), program, &ranks);
    return ranks;
}

static bool repeats_a_rank(const Summaries *ranks)
{
    for (size_t i = 1; i < ranks->count; i++)
        if (ranks->items[i]->place.rank == ranks->items[i - 1]->place.rank)
            return true;
    return false;
}

void rosters_add(Arena *arena, Summaries ranks, Rosters *rosters)
{
    Roster roster = {.ranks = ranks, .started_ns = INT64_MAX};
    ARRAY_EACH (rank, &ranks)
        roster.started_ns = smaller(roster.started_ns, (*rank)->node.real_time_ns);
    if (ranks.count)
        *ARRAY_PUSH(arena, rosters) = roster;
}

static int by_directory_and_rank(const void *left, const void *right)
{
    const Summary *a = *(Summary *const *)left, *b = *(Summary *const *)right;
    int order = text_order(a->node.directory, b->node.directory);
    order = order ? order : ORDER(a->place.rank, b->place.rank);
    return order ? order : ORDER(a->node.real_time_ns, b->node.real_time_ns);
}

/* A job may span directories, such as one for each host, unless they hold the same ranks. */
static void add_launch(Arena *arena, Summary *const *members, size_t count, Rosters *rosters)
{
    Summaries ranks = choose_ranks(arena, members, count);
    if (!repeats_a_rank(&ranks)) {
        rosters_add(arena, ranks, rosters);
        return;
    }
    ARRAY_SORT(&ranks, by_directory_and_rank);
    for (size_t first = 0, end = 0; first < ranks.count; first = end) {
        while (end < ranks.count &&
               ranks.items[end]->node.directory == ranks.items[first]->node.directory)
            end++;
        rosters_add_reruns(arena, &(Summaries){ranks.items + first, end - first, end - first},
                           rosters);
    }
}

static int by_start(const void *left, const void *right)
{
    const Roster *a = left, *b = right;
    return a->started_ns != b->started_ns
               ? ORDER(a->started_ns, b->started_ns)
               : ORDER(a->ranks.items[0]->node.first_file, b->ranks.items[0]->node.first_file);
}

static void drop_helpers(Rosters *rosters)
{
    size_t kept = 0;
    ARRAY_EACH (roster, rosters)
        if (roster->ranks.items[0]->node.purpose == PURPOSE_PROGRAM)
            rosters->items[kept++] = *roster;
    rosters->count = kept ? kept : rosters->count;
}

static bool is_program(const Summary *summary)
{
    return summary->node.purpose == PURPOSE_PROGRAM && summary->interest;
}

/* A key for the outermost program that the process is or runs under. A site's filter may have kept
 * that program's workers and not the program, which is then identified by its pid. */
static const char *outermost_key(Arena *scratch, const Summary *summary)
{
    const Summary *outermost = summary;
    for (; summary; summary = summary_above(summary))
        outermost = is_program(summary) ? summary : outermost;
    const Node *node = &outermost->node;
    if (!(node->forked && !node->called_main) && !program_is_worker(node->name) &&
        !text_equal(node->name, RESOURCE_TRACKER))
        return node->file;
    return arena_printf(scratch, "%lld %s %s", (long long)node->parent_pid, node->host,
                        node->directory ? node->directory : "");
}

/* A program and its workers are one job, represented by the first of them that got furthest. A
 * program that starts ranks is part of their job. */
static void add_lone_programs(Arena *arena, const Summaries *summaries, Rosters *rosters)
{
    Arena scratch = {0};
    Map chosen = {0};
    ARRAY_EACH (roster, rosters)
        if (summary_above(roster->ranks.items[0]))
            *map_at(&scratch, &chosen, outermost_key(&scratch, roster->ranks.items[0])) =
                roster->ranks.items[0];
    ARRAY_EACH (each, summaries) {
        if (known((*each)->place.rank) || !is_program(*each))
            continue;
        Summary **best = (Summary **)map_at(&scratch, &chosen, outermost_key(&scratch, *each));
        int order = *best ? ORDER((*each)->interest, (*best)->interest) : 1;
        if ((!*best || !known((*best)->place.rank)) &&
            (order > 0 || (!order && (*each)->node.real_time_ns < (*best)->node.real_time_ns)))
            *best = *each;
    }
    ARRAY_EACH (each, summaries)
        if (!known((*each)->place.rank) &&
            map_get(&chosen, outermost_key(&scratch, *each)) == *each)
            rosters_add(arena, (Summaries){each, 1, 1}, rosters);
    arena_free(&scratch);
}

Rosters rosters_find(Arena *arena, const Summaries *summaries)
{
    Rosters rosters = {0};
    Summaries ranked = {0};

    ARRAY_EACH (summary, summaries)
        if (known((*summary)->place.rank) && (*summary)->node.purpose != PURPOSE_LAUNCHER)
            *ARRAY_PUSH(arena, &ranked) = *summary;
    ARRAY_SORT(&ranked, by_launch_and_place);
    for (size_t first = 0, end = 0; first < ranked.count; first = end) {
        while (end < ranked.count && roster_same_launch(ranked.items[first], ranked.items[end]))
            end++;
        add_launch(arena, ranked.items + first, end - first, &rosters);
    }
    drop_helpers(&rosters);
    add_lone_programs(arena, summaries, &rosters);
    ARRAY_SORT(&rosters, by_start);
    return rosters;
}
