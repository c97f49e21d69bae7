/* Joins nodes into a tree: puts them on one clock, adds the programs that only another's file
 * shows, finds each one's parent, and settles when each ended. */
#include "base/map.h"
#include "base/text.h"
#include "model/tree/running.h"
#include "model/tree/tree.h"
#include "recording/samples.h"

/* A child may be stamped a little after the call that made it has returned, and may start after a
 * parent that did not wait for it has gone. */
#define SPAWN_SLACK_NS (10 * SECOND)
#define ORPHAN_SLACK_NS SECOND
/* The real-time clock drifts against the monotonic one. A larger difference is another boot. */
#define DRIFT_NS SECOND

static int by_start(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    if (a->start_ns != b->start_ns)
        return ORDER(a->start_ns, b->start_ns);
    return a->pid != b->pid ? ORDER(a->pid, b->pid) : ORDER(a->end_ns, b->end_ns);
}

static int by_pid(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    int order = a->pid != b->pid ? ORDER(a->pid, b->pid) : strcmp(a->host, b->host);
    return order ? order : by_start(left, right);
}

static void index_nodes(Arena *arena, ProcessTree *tree)
{
    ARRAY_SORT(&tree->nodes, by_start);
    tree->by_pid.count = 0;
    ARRAY_EACH (node, &tree->nodes)
        *ARRAY_PUSH(arena, &tree->by_pid) = *node;
    ARRAY_SORT(&tree->by_pid, by_pid);
}

/* Hosts have only real time in common. Within one, the monotonic clock's intervals are kept. */
static void use_real_time(ProcessTree *tree)
{
    Arena scratch = {0};
    Map latest = {0};
    ARRAY_EACH (node, &tree->nodes) {
        void **place = map_at(&scratch, &latest, (*node)->host);
        (*node)->shift_ns = (*node)->real_time_ns - (*node)->start_ns;
        if (!*place || (*node)->real_time_ns > ((Node *)*place)->real_time_ns)
            *place = *node;
    }
    ARRAY_EACH (each, &tree->nodes) {
        Node *node = *each;
        const Node *reference = node->before ? node->before : map_get(&latest, node->host);
        if (node->before || llabs(node->shift_ns - reference->shift_ns) < DRIFT_NS)
            node->shift_ns = reference->shift_ns;
        node->start_ns += node->shift_ns;
        node->seen_ns += node->shift_ns;
        node->end_ns += node->shift_ns;
    }
    arena_free(&scratch);
}

/* A program that left no file: it is static, or was filtered out, or is a forked child that did
 * nothing. */
static Node *add_unrecorded(Arena *arena, ProcessTree *tree, const Node *beside, const char *path,
                            int64_t start_ns)
{
    Node *node = *ARRAY_PUSH(arena, &tree->nodes) = ARENA_NEW(arena, Node);
    *node = (Node){.name = path ? text_basename(path) : beside->name,
                   .exe = path ? path : beside->exe,
                   .host = beside->host,
                   .command = path ? path : beside->command,
                   .rank = beside->rank,
                   .start_ns = start_ns,
                   .end_ns = start_ns,
                   .seen_ns = start_ns,
                   .wait_status = UNKNOWN,
                   .shift_ns = beside->shift_ns,
                   .cpu_ns = UNKNOWN,
                   .startup_ns = UNKNOWN,
                   .forked = !path,
                   .purpose = PURPOSE_HELPER,
                   .kind = path ? program_kind_by_name(path) : beside->kind,
                   .session = beside->session,
                   .directory = beside->directory,
                   .batch_id = beside->batch_id,
                   .real_time_ns = beside->real_time_ns + (start_ns - beside->start_ns)};
    return node;
}

static void add_unrecorded_exec(Arena *arena, ProcessTree *tree, Node *before)
{
    const Process *process = before->process;
    bool has_outcome = process && process->outcome;
    int64_t exec_ns = has_outcome ? process->trace->exec_ns + before->shift_ns : before->end_ns;
    Node *node =
        add_unrecorded(arena, tree, before,
                       *before->exec_path ? before->exec_path : "an unrecorded program", exec_ns);
    node->pid = before->pid;
    node->parent_pid = before->parent_pid;
    node->launched = before->launched;
    node->end_ns = before->end_ns;
    node->end_seen = has_outcome;
    node->wait_status = before->wait_status;
    node->before = before;
    before->after = node;
    before->end_ns = exec_ns;
}

static Node *first_of(Node *node)
{
    while (node->before)
        node = node->before;
    return node;
}

static void join_spawned(Arena *arena, ProcessTree *tree, Node *parent, const ChildEvent *spawn)
{
    int64_t start_ns = spawn->start_ns + parent->shift_ns;
    Node *child = (Node *)tree_find(tree, parent->host, spawn->pid,
                                    spawn->end_ns + parent->shift_ns + SPAWN_SLACK_NS);
    child =
        child && child->end_ns >= start_ns && child->pid != parent->pid ? first_of(child) : NULL;
    if (!child && tree->partial && parent->kind == KIND_LAUNCHER)
        return;
    if (!child) {
        child = add_unrecorded(arena, tree, parent, spawn->program, start_ns);
        child->pid = spawn->pid;
    }
    if (child->parent || tree_descends(parent, child))
        return;
    child->parent = parent;
    child->parent_pid = parent->pid;
    child->fork_line = spawn->line;
    child->start_ns = smaller(child->seen_ns, start_ns);
}

static void add_what_others_saw(Arena *arena, ProcessTree *tree)
{
    for (size_t i = 0, count = tree->nodes.count; i < count; i++) {
        Node *node = tree->nodes.items[i];
        ARRAY_EACH (event, &node->events)
            if (event->is_spawn)
                join_spawned(arena, tree, node, event);
        if (node->exec_path && !node->after)
            add_unrecorded_exec(arena, tree, node);
    }
}

/* Adds the children of static programs, which only the sampler sees. Their times may be off by one
 * sampling period. */
static void add_sampled(Arena *arena, ProcessTree *tree, const Node *launched)
{
    const Samples *samples = launched->process->launcher->samples;
    ARRAY_EACH (each, &samples->programs) {
        const SampledProgram *program = *each;
        int64_t start_ns = program->start_ns + launched->shift_ns;
        int64_t end_ns = program->end_ns + launched->shift_ns;
        Node *known_node =
            (Node *)tree_find(tree, launched->host, program->pid, end_ns + SPAWN_SLACK_NS);
        /* A process that was killed with its launcher lived at least until its last sample. */
        if (known_node && !known_node->end_seen && !known_node->after)
            known_node->end_ns = larger(known_node->end_ns, end_ns);
        if (known_node || tree->partial || !*program->exe)
            continue;
        Node *node = add_unrecorded(arena, tree, launched, program->exe, start_ns);
        node->pid = program->pid;
        node->parent_pid = program->parent_pid;
        node->end_ns = larger(start_ns, end_ns);
        node->end_seen = true;
    }
}

/* If the parent was already waiting, its wait call gives the child's true end, including the time
 * that exiting takes. */
static void note_reaping(const ProcessTree *tree, const Node *parent, const ChildEvent *wait)
{
    int64_t end_ns = wait->end_ns + parent->shift_ns;
    Node *child = (Node *)tree_find(tree, parent->host, wait->pid, end_ns);
    if (!child || child->after || child->pid == parent->pid)
        return;
    if (!child->end_seen || wait->start_ns + parent->shift_ns <= child->end_ns)
        child->end_ns = larger(child->end_ns, end_ns);
    child->end_seen = true;
    child->wait_status = wait->wait_status < 0 ? child->wait_status : wait->wait_status & 0xffff;
}

static bool was_there(const Node *node, int64_t at_ns)
{
    return !tree_last(node)->end_seen || tree_last(node)->end_ns + ORPHAN_SLACK_NS >= at_ns;
}

/* A process that srun or ssh starts is the child of a daemon, and so is one that outlives its
 * parent. Such a process gets an adoptive parent, chosen by time. */
static bool could_adopt(const Node *node, const Node *orphan)
{
    bool was_running =
        node->seen_ns <= orphan->seen_ns && (!node->end_seen || node->end_ns >= orphan->start_ns);
    if (!was_running || tree_descends(node, orphan))
        return false;
    if (orphan->launched)
        return node->kind == KIND_LAUNCHER && known(orphan->rank) && !known(node->rank);
    return node->launched || known(orphan->rank) || orphan->kind == KIND_LAUNCHER;
}

/* The possible adoptive parents within one directory or batch job: for one rank, or for any. */
static Nodes *adopters_in(Arena *scratch, Map *lists, const char *group, int64_t rank)
{
    char key[64];
    snprintf(key, sizeof key, "%p %lld", (const void *)group, (long long)rank);
    void **list = map_at(scratch, lists, key);
    return *list = *list ? *list : ARENA_NEW(scratch, Nodes);
}

/* The latest launcher that was running, or else the command that `firstcall run` was running. */
static Node *find_adopter(Arena *scratch, Map *lists, const Node *orphan)
{
    const char *groups[] = {orphan->directory, orphan->batch_id};
    const int64_t ranks[] = {UNKNOWN, orphan->rank};
    Node *found = NULL;
    for (size_t group = 0; group < 1U + (orphan->batch_id != NULL); group++) {
        for (size_t rank = 0; rank < 1U + (known(orphan->rank) && !orphan->launched); rank++) {
            const Nodes *adopters = adopters_in(scratch, lists, groups[group], ranks[rank]);
            ARRAY_EACH (node, adopters) {
                int order =
                    !found ? 1
                           : ORDER((*node)->kind == KIND_LAUNCHER, found->kind == KIND_LAUNCHER);
                if ((order > 0 || (!order && (*node)->start_ns >= found->start_ns)) &&
                    could_adopt(*node, orphan))
                    found = *node;
            }
        }
    }
    return found;
}

static void find_parents(Arena *arena, ProcessTree *tree)
{
    Arena scratch = {0};
    Map adopters = {0};
    ARRAY_EACH (each, &tree->nodes) {
        Node *node = *each;
        int64_t rank = node->kind == KIND_LAUNCHER ? UNKNOWN : node->rank;
        if (!node->launched && (node->kind != KIND_LAUNCHER || node->forked))
            continue;
        *ARRAY_PUSH(&scratch, adopters_in(&scratch, &adopters, node->directory, rank)) = node;
        if (node->batch_id)
            *ARRAY_PUSH(&scratch, adopters_in(&scratch, &adopters, node->batch_id, rank)) = node;
    }
    ARRAY_EACH (each, &tree->nodes) {
        Node *node = *each;
        if (node->before)
            continue;
        Node *parent = (Node *)tree_find(tree, node->host, node->parent_pid, node->seen_ns);
        if (!node->parent && parent && was_there(parent, node->start_ns) &&
            !tree_descends(parent, node))
            node->parent = parent;
        if (!node->parent && adopters.count)
            node->adopted = (node->parent = find_adopter(&scratch, &adopters, node)) != NULL;
        if (node->parent)
            node->start_ns = larger(node->start_ns, smaller(node->parent->seen_ns, node->seen_ns));
    }
    index_nodes(arena, tree);
    ARRAY_EACH (node, &tree->nodes)
        if ((*node)->parent)
            *ARRAY_PUSH(arena, &(*node)->parent->children) = *node;
    arena_free(&scratch);
}

/* A process that was not seen to end is still running, or ended with its parent. */
static void settle_ends(ProcessTree *tree)
{
    for (size_t i = tree->nodes.count; i--;) {
        const Node *node = tree->nodes.items[i];
        Node *above = tree_above(node);
        if (above && !above->end_seen)
            above->end_ns = larger(above->end_ns, node->end_ns);
    }
    ARRAY_EACH (each, &tree->nodes) {
        Node *node = *each;
        if (node->end_seen || node->after)
            continue;
        const Node *parent = first_of(node)->parent;
        int64_t now_ns =
            tree->source && !tree->source->contents
                ? running_now_ns(node->host, node->pid, node->start_ns - node->shift_ns)
                : UNKNOWN;
        node->running = known(now_ns);
        node->end_ns = larger(node->end_ns, node->running ? now_ns + node->shift_ns
                                            : parent      ? tree_last(parent)->end_ns
                                                          : 0);
    }
}

/* A forked child that lives beside its parent is a worker, whereas a daemon outlives its parent.
 * multiprocessing's fork server is a one-liner, whose own name says nothing. */
static void name_workers(Arena *arena, ProcessTree *tree)
{
    ARRAY_EACH (each, &tree->nodes) {
        Node *node = *each;
        const Node *parent = node->parent;
        if (!node->forked || !node->file || node->exec_path || node->called_main ||
            node->kind != KIND_OTHER || !parent || node->adopted || program_is_worker(node->name) ||
            parent->end_ns - node->start_ns < (node->end_ns - node->start_ns) / 2)
            continue;
        node->name = arena_printf(arena, "%s worker", node->is_one_liner ? "forked" : node->name);
    }
}

void tree_link(Arena *arena, ProcessTree *tree)
{
    use_real_time(tree);
    index_nodes(arena, tree);
    add_what_others_saw(arena, tree);
    index_nodes(arena, tree);
    for (size_t i = 0, count = tree->nodes.count; i < count; i++) {
        const Node *node = tree->nodes.items[i];
        const Trace *launcher = node->process && !node->before ? node->process->launcher : NULL;
        if (launcher && launcher->samples)
            add_sampled(arena, tree, node);
    }
    index_nodes(arena, tree);
    ARRAY_EACH (node, &tree->nodes)
        ARRAY_EACH (event, &(*node)->events)
            if (!event->is_spawn)
                note_reaping(tree, *node, event);
    find_parents(arena, tree);
    settle_ends(tree);
    name_workers(arena, tree);
}
