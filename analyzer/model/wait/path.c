/* Walks down from the oldest ancestor to the subject and up again, and into each child that was
 * waited for. turns.c says which those are. */
#include "model/wait/path.h"

#include "model/process/build.h"
#include "model/tree/damage.h"
#include "model/wait/window.h"

enum {
    DEEPEST = 64, /* generations of children that are followed */
    /* The launcher looks for a port or a file only now and then. */
    SIGHTING_SLACK_NS = 50 * MILLISECOND
};

typedef struct {
    Arena *arena, *scratch;
    const Node *subject;
    Sampled *sampled;
    Moments moments;
} Walk;

/* One node's children, as the walk passes them. */
typedef struct {
    const Node *node;
    size_t next;
    Nodes alive;
    int depth;
} Family;

static void walk_pid(Walk *walk, const Node *node, int64_t from_ns, int64_t to_ns, int depth);

static bool is_tool(const Node *node)
{
    return node->kind == KIND_MODULES || node->kind == KIND_CONDA || node->kind == KIND_COMPILER;
}

/* Sets the program that the moment counts towards. What conda or a compiler runs counts as that
 * tool, unless it leads to the subject. */
static void assign_program(const Walk *walk, Moment *moment)
{
    const Node *node = moment->node;
    if (node == walk->subject)
        return;
    moment->program = node;
    moment->relation = tree_descends(node, walk->subject) ? PHASE_CHILD : PHASE_WRAPPER;
    for (; node && !tree_descends(walk->subject, node); node = tree_above(node))
        moment->program = is_tool(node) ? node : moment->program;
}

static void add_part(Walk *walk, const Moment *whole, int64_t start_ns, int64_t end_ns)
{
    if (end_ns <= start_ns)
        return;
    Moment *moment = ARRAY_PUSH_HUGE(walk->arena, &walk->moments);

    *moment = *whole;
    moment->start_ns = start_ns;
    moment->end_ns = end_ns;
    assign_program(walk, moment);
}

static void find_alive(Walk *walk, Family *family, const Moment *moment)
{
    const Node *node = family->node;
    for (; family->next < node->children.count &&
           node->children.items[family->next]->start_ns < moment->end_ns;
         family->next++)
        if (tree_last(node->children.items[family->next])->end_ns > moment->start_ns)
            *ARRAY_PUSH(walk->scratch, &family->alive) = node->children.items[family->next];
    size_t kept = 0;
    ARRAY_EACH (child, &family->alive)
        if (tree_last(*child)->end_ns > moment->start_ns)
            family->alive.items[kept++] = *child;
    family->alive.count = kept;
}

/* Adds the moment, less what its node spent waiting for children. */
static void add(Walk *walk, Family *family, Moment moment)
{
    if (moment.end_ns <= moment.start_ns)
        return;
    Arena scratch = {0};
    find_alive(walk, family, &moment);
    Turns turns = family->alive.count && family->depth < DEEPEST
                      ? turns_find(&scratch, &moment, &family->alive, walk->sampled)
                      : (Turns){0};
    int64_t now_ns = moment.start_ns;
    ARRAY_EACH (turn, &turns) {
        add_part(walk, &moment, now_ns, turn->start_ns);
        size_t first = walk->moments.count;
        walk_pid(walk, turn->child, turn->start_ns, turn->end_ns, family->depth + 1);
        for (size_t i = first; i < walk->moments.count; i++)
            walk->moments.items[i].inferred |= turn->estimated;
        now_ns = turn->end_ns;
    }
    add_part(walk, &moment, now_ns, moment.end_ns);
    arena_free(&scratch);
}

/* After its last stamp, a process that was not seen to end stayed where it was. */
static Moment after_last_stamp(const Node *node)
{
    const Process *process = node->process;
    Moment moment = {.node = node, .process = process, .phase = PHASE_PROGRAM};
    if (process->trace->mode == MODE_LAUNCHER || damage_hides_end(node)) {
        moment.phase = PHASE_UNSEEN;
        return moment;
    }
    if (process->complete)
        moment.phase = node->after ? PHASE_EXEC : PHASE_EXIT;
    else if (!known(process->trace->main_ns) && !node->forked)
        moment.phase = PHASE_LOADER;
    ARRAY_EACH (each, &process->trace->spans) {
        const Span *span = *each;
        if (!span->open || process->complete || (span->flags & SPAN_UNWATCHED && !span->library))
            continue;
        moment.span = span;
        moment.phase = process->span_phases[span->index];
        moment.estimated = !node->end_seen && !node->running;
    }
    if (moment.span)
        moment.owner =
            piece_owner(&(Piece){.phase = moment.phase,
                                 .library = span_charged_library(process, moment.span),
                                 .package = python_package_of(&process->python, moment.span)});
    return moment;
}

static void walk_node(Walk *walk, const Node *node, int64_t from_ns, int64_t to_ns, int depth)
{
    const Process *process = node->process;
    Family family = {node, .depth = depth};
    if (!process) {
        add(walk, &family,
            (Moment){from_ns, to_ns, node, .phase = node->file ? PHASE_PROGRAM : PHASE_UNSEEN});
        return;
    }
    int64_t shift_ns = node->shift_ns, now_ns = from_ns;
    if (node == walk->subject)
        ARRAY_RESERVE(walk->arena, &walk->moments,
                      walk->moments.count + process->timeline.count + 2);
    for (size_t i = ARRAY_FIRST_ENDING_AFTER(&process->timeline, from_ns - shift_ns);
         i < process->timeline.count && now_ns < to_ns; i++) {
        const Piece *piece = &process->timeline.items[i];
        int64_t start_ns = smaller(larger(piece->start_ns + shift_ns, now_ns), to_ns);
        if (start_ns > now_ns)
            add_part(walk, &(Moment){.node = node, .process = process, .phase = PHASE_EXEC}, now_ns,
                     start_ns);
        now_ns = smaller(larger(piece->end_ns + shift_ns, start_ns), to_ns);
        if (now_ns == start_ns)
            continue;
        /* A job's report walks every rank, so the usual moment is written in place. */
        Moment own,
            *moment = node->children.count ? &own : ARRAY_PUSH_HUGE(walk->arena, &walk->moments);
        piece_moment(piece, start_ns, now_ns, moment);
        moment->node = node;
        moment->process = process;
        if (node->children.count)
            add(walk, &family, own);
        else
            assign_program(walk, moment);
    }

    if (now_ns >= to_ns)
        return;
    Moment rest = after_last_stamp(node);
    rest.start_ns = now_ns;
    rest.end_ns = to_ns;
    /* The damaged part of the file would have said which child the process waited for. */
    if (process->trace->mode != MODE_LAUNCHER && damage_hides_end(node))
        add_part(walk, &rest, now_ns, to_ns);
    else
        add(walk, &family, rest);
}

/* The node and what its pid ran after it. */
static void walk_pid(Walk *walk, const Node *node, int64_t from_ns, int64_t to_ns, int depth)
{
    for (; node && from_ns < to_ns; node = node->after) {
        int64_t end_ns = node->after ? smaller(node->after->start_ns, to_ns) : to_ns;
        if (end_ns > from_ns)
            walk_node(walk, node, from_ns, end_ns, depth);
        from_ns = larger(from_ns, end_ns);
    }
}

/* Of the programs below `node` that were alive at that time, the one that had used most CPU. */
static const Node *daemon_below(const ProcessTree *tree, const Node *node, int64_t at_ns)
{
    const Node *found = NULL;
    ARRAY_EACH (each, &tree->nodes) {
        const Node *other = *each;
        if (!other->before && other->start_ns < at_ns && tree_last(other)->end_ns >= at_ns &&
            tree_last(other)->purpose == PURPOSE_PROGRAM && tree_descends(other, node) &&
            (!found || tree_last(other)->cpu_ns > tree_last(found)->cpu_ns))
            found = other;
    }
    return found;
}

/* A subject that ends before the awaited output, port or file appears has left that work to a
 * daemon, which the path follows. Returns the time that the walk has reached. */
static int64_t walk_daemon(Walk *walk, const ProcessTree *tree, int64_t now_ns)
{
    int64_t sighted_ns = tree_launcher_time(tree->subject, WINDOW_FACT_SIGHTED);
    const Node *daemon = sighted_ns > now_ns + SIGHTING_SLACK_NS
                             ? daemon_below(tree, tree->subject, sighted_ns - SIGHTING_SLACK_NS)
                             : NULL;
    if (!daemon)
        return now_ns;
    walk_pid(walk, daemon, now_ns, sighted_ns, 0);
    return sighted_ns;
}

Moments path_find(Arena *arena, const ProcessTree *tree, Sampled *sampled)
{
    Arena scratch = {0};
    Walk walk = {arena, &scratch, tree->subject, sampled, {0}};
    int64_t subject_ns = tree->subject->start_ns;
    ARRAY(const Node *) line = {0};
    for (const Node *node = tree->subject; node; node = tree_above(node))
        *ARRAY_PUSH(&scratch, &line) = node;
    int64_t now_ns = smaller(line.items[line.count - 1]->start_ns, subject_ns);
    for (size_t i = line.count - 1; i; i--) {
        int64_t next_ns = smaller(larger(line.items[i - 1]->start_ns, now_ns), subject_ns);
        if (next_ns > now_ns)
            walk_node(&walk, line.items[i], now_ns, next_ns, 0);
        now_ns = next_ns;
    }
    ARRAY_EACH (node, &line) {
        int64_t end_ns = larger(tree_last(*node)->end_ns, now_ns);
        walk_pid(&walk, *node, now_ns, end_ns, 0);
        now_ns = *node == tree->subject ? walk_daemon(&walk, tree, end_ns) : end_ns;
    }
    arena_free(&scratch);
    return walk.moments;
}

Moments path_of_peer(Arena *arena, const Node *peer, Sampled *sampled, int64_t end_ns)
{
    Arena scratch = {0};
    Walk walk = {arena, &scratch, peer, sampled, {0}};
    walk_pid(&walk, peer, peer->start_ns, smaller(tree_last(peer)->end_ns, end_ns), 0);
    arena_free(&scratch);
    return walk.moments;
}
