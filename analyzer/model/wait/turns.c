/* Which child, if any, a process was waiting for. A wait call says so. Otherwise it is inferred:
 * the process was idle, as on a pipe, a child had something to do, and nothing shows that the
 * process waited for something else or that the child is unrelated, as a monitor is. */
#include "model/wait/path.h"

#include <stdlib.h>

#include "base/text.h"

#define LEAST_IDLE_NS (200 * MICROSECOND)
#define LEAST_SAMPLED_NS (20 * MILLISECOND)
#define SAMPLE_SLACK_NS (5 * MILLISECOND)
/* A sleep this short may be a loop that polls for the child. */
#define LONGEST_POLL_NS (110 * MILLISECOND)
/* A child that starts and ends this near the ends of its parent's idle stretch is what the parent
 * waited for. */
#define SPAWN_SLACK_NS (100 * MILLISECOND)
#define EXIT_SLACK_NS (20 * MILLISECOND)
/* A child that answers on a socket was at work at most this long before the answer came. */
#define ANSWER_SLACK_NS (50 * MILLISECOND)

enum {
    BUSY_PERCENT = 25,
    LAST_FEW = 4, /* of a child's spans or children, which show what it did at its end */
    DEEPEST = 8
};

typedef struct {
    Arena *arena;
    int64_t start_ns, end_ns;
    Turns candidates;
} Stretch;

static void add_candidate(Stretch *stretch, const Node *child, int64_t start_ns, int64_t end_ns,
                          bool estimated)
{
    start_ns = larger(start_ns, stretch->start_ns);
    end_ns = smaller(end_ns, stretch->end_ns);
    Turn *last = stretch->candidates.count
                     ? &stretch->candidates.items[stretch->candidates.count - 1]
                     : NULL;
    if (end_ns <= start_ns)
        return;
    if (last && last->child == child && last->end_ns == start_ns && last->estimated == estimated)
        last->end_ns = end_ns;
    else
        *ARRAY_PUSH(stretch->arena, &stretch->candidates) =
            (Turn){child, start_ns, end_ns, estimated};
}

static bool is_busy(const Piece *piece)
{
    return piece->phase != PHASE_PROGRAM || span_is(piece->span, ROLE_SLEEP) ||
           piece->cpu_ns >= figure_share(piece->end_ns - piece->start_ns, BUSY_PERCENT, 100);
}

/* A worker that waits for work is doing nothing. Where it computed for only a part of a piece, that
 * is taken to be the last part. */
static void add_busy_pieces(Stretch *stretch, const Node *child, const Node *node)
{
    const Process *process = node->process;
    for (size_t i =
             ARRAY_FIRST_ENDING_AFTER(&process->timeline, stretch->start_ns - node->shift_ns);
         i < process->timeline.count; i++) {
        const Piece *piece = &process->timeline.items[i];
        int64_t start_ns = piece->start_ns + node->shift_ns,
                end_ns = piece->end_ns + node->shift_ns;
        if (start_ns >= stretch->end_ns)
            break;
        bool busy = is_busy(piece);
        add_candidate(stretch, child, busy ? start_ns : end_ns - or_zero(piece->cpu_ns), end_ns,
                      !busy);
    }
}

static void add_work(Stretch *stretch, const Node *child, const Node *first, int depth);

static void add_work_in_detail(Stretch *stretch, const Node *child, const Node *first, int depth)
{
    for (const Node *node = first; node; node = node->after) {
        if (node->process)
            add_busy_pieces(stretch, child, node);
        ARRAY_EACH (grandchild, &node->children)
            if (depth < DEEPEST)
                add_work(stretch, child, *grandchild, depth + 1);
    }
}

static bool lived_within(const Stretch *stretch, const Node *first)
{
    return first->start_ns >= stretch->start_ns - SPAWN_SLACK_NS &&
           tree_last(first)->end_ns <= stretch->end_ns + EXIT_SLACK_NS;
}

static void add_work(Stretch *stretch, const Node *child, const Node *first, int depth)
{
    const Node *last = tree_last(first);
    if (first->start_ns >= stretch->end_ns || last->end_ns <= stretch->start_ns)
        return;
    if (lived_within(stretch, first) || (!last->process && last->end_seen && !last->forked))
        add_candidate(stretch, child, first->start_ns, last->end_ns, !last->end_seen);
    else
        add_work_in_detail(stretch, child, first, depth);
}

static int by_start(const void *left, const void *right)
{
    const Turn *a = left, *b = right;
    return a->start_ns != b->start_ns ? ORDER(a->start_ns, b->start_ns)
                                      : ORDER(a->child->pid, b->child->pid);
}

/* Of several children at work, the one that goes on longest holds the parent up. */
static void choose_turns(Stretch *stretch, Turns *turns)
{
    ARRAY_SORT(&stretch->candidates, by_start);
    const Turn *candidates = stretch->candidates.items;
    int64_t now_ns = turns->count ? turns->items[turns->count - 1].end_ns : stretch->start_ns;
    for (size_t next = 0; next < stretch->candidates.count;) {
        now_ns = larger(now_ns, candidates[next].start_ns);
        Turn best = candidates[next];
        for (; next < stretch->candidates.count && candidates[next].start_ns <= now_ns; next++)
            best = candidates[next].end_ns > best.end_ns ? candidates[next] : best;
        if (best.end_ns <= now_ns)
            continue;
        best.start_ns = now_ns;
        now_ns = best.end_ns;
        *ARRAY_PUSH(stretch->arena, turns) = best;
    }
}

/* A monitor such as `vmstat 1` sleeps between rounds of work until it is killed or left behind. A
 * server or a worker stops to wait for a request instead. */
static bool is_monitor(const Node *child)
{
    const Node *last = tree_last(child);
    if (!last->process || program_is_worker(last->name) ||
        (last->complete && last->end_ns <= tree_last(child->parent)->end_ns))
        return false;
    for (size_t i = last->children.count, seen = 0; i-- && seen < LAST_FEW; seen++)
        if (last->kind == KIND_SHELL &&
            text_equal(tree_last(last->children.items[i])->name, "sleep"))
            return true;
    const Trace *trace = last->process->trace;
    for (size_t i = trace->spans.count, seen = 0; i-- && seen < LAST_FEW; seen++) {
        const Span *span = trace->spans.items[i];
        if (span_is(span, ROLE_SLEEP) && !span->parent && !span->thread &&
            (span->open || span->end_ns + last->shift_ns >= last->end_ns - EXIT_SLACK_NS))
            return true;
    }
    return false;
}

static bool is_loopback(const char *peer)
{
    return text_starts_with(peer, "127.") || text_starts_with(peer, "[::1]") ||
           strstr(peer, ":127.");
}

/* The child that has the far end of a pipe or holds a lock, or that is above the process that does.
 */
static const Node *child_with_pid(const Nodes *children, int64_t pid, int depth)
{
    ARRAY_EACH (child, children) {
        if ((*child)->pid == pid)
            return *child;
        for (const Node *node = *child; node && depth < DEEPEST; node = node->after)
            if (child_with_pid(&(Nodes){node->children.items, node->children.count, 0}, pid,
                               depth + 1))
                return *child;
    }
    return NULL;
}

static bool answers(const Stretch *stretch, size_t first_candidate)
{
    for (size_t i = first_candidate; i < stretch->candidates.count; i++)
        if (stretch->candidates.items[i].end_ns >= stretch->end_ns - ANSWER_SLACK_NS)
            return true;
    return false;
}

/* `wait` is what samples say that the parent was blocked on, and may be empty. Many children may
 * share a pipe, so the child that samples name is a certain candidate, but not the only one. */
static void add_turns(Stretch stretch, const Nodes *children, const SampledWait *wait, Turns *turns)
{
    const Node *named = wait->pid ? child_with_pid(children, wait->pid, 0) : NULL;
    bool is_on_network = wait->peer && *wait->peer;
    if ((is_on_network && !is_loopback(wait->peer)) ||
        (wait->cause == CAUSE_LOCK && wait->pid && !named))
        return;
    ARRAY_EACH (child, children) {
        size_t first_candidate = stretch.candidates.count;
        if (text_equal(tree_last(*child)->name, RESOURCE_TRACKER))
            continue;
        if ((named && *child == named) || !is_monitor(*child) ||
            (!is_on_network && lived_within(&stretch, *child)))
            add_work(&stretch, *child, *child, 0);
        if (is_on_network && !answers(&stretch, first_candidate))
            stretch.candidates.count = first_candidate;
    }
    choose_turns(&stretch, turns);
}

/* A program that was not recorded may have been at work throughout. */
static int64_t work_ns(Stretch stretch, const Node *child)
{
    if (!tree_last(child)->process)
        return stretch.end_ns - stretch.start_ns;
    int64_t total_ns = 0;
    add_work_in_detail(&stretch, child, child, 0);
    ARRAY_EACH (turn, &stretch.candidates)
        total_ns += turn->end_ns - turn->start_ns;
    return total_ns;
}

/* When the last of the wait calls that follow one another from this moment's returned. */
static int64_t end_of_waiting_ns(const Moment *moment)
{
    const Trace *trace = moment->process->trace;
    int64_t end_ns = moment->span->end_ns;
    for (size_t i = moment->span->index + 1; i < trace->spans.count; i++) {
        const Span *next = trace->spans.items[i];
        if (!span_is(next, ROLE_WAIT) || next->start_ns > end_ns + EXIT_SLACK_NS)
            break;
        end_ns = larger(end_ns, next->end_ns);
    }
    return end_ns + moment->node->shift_ns;
}

/* A pipeline's programs start together, and are waited for in any order. If the wait call returned
 * an idle one, the busiest of them is what held the parent up. */
static const Node *holder_of(Stretch stretch, const Moment *moment, const Node *named,
                             const Nodes *children)
{
    const Node *holder = named;
    int64_t busy_ns = figure_share(stretch.end_ns - stretch.start_ns, BUSY_PERCENT, 100);
    int64_t most_ns = busy_ns;
    if (children->count < 2 || work_ns(stretch, named) >= busy_ns)
        return named;
    int64_t latest_ns = end_of_waiting_ns(moment) + EXIT_SLACK_NS;
    ARRAY_EACH (child, children) {
        const Node *last = tree_last(*child);
        bool together = last->end_seen && last->end_ns >= stretch.end_ns - EXIT_SLACK_NS &&
                        last->end_ns <= latest_ns &&
                        llabs((*child)->start_ns - named->start_ns) <= SPAWN_SLACK_NS;
        int64_t its_ns = together ? work_ns(stretch, *child) : 0;
        if (its_ns > most_ns) {
            holder = *child;
            most_ns = its_ns;
        }
    }
    return holder;
}

/* A wait call names its child when it returns. A call that never returned may have been for any
 * child. */
static Turns turns_of_call(Stretch stretch, const Moment *moment, const Nodes *children)
{
    const Span *call = moment->span;
    Turns turns = {0};
    const Node *named = NULL;
    ARRAY_EACH (child, children)
        named = (*child)->pid == call->result ? *child : named;
    if (named && span_is(call, ROLE_WAIT))
        named = holder_of(stretch, moment, named, children);
    ARRAY_EACH (child, children) {
        bool is_its_own = (*child)->seen_ns >= call->start_ns + moment->node->shift_ns;
        if (named ? (*child)->pid == named->pid : span_is(call, ROLE_WAIT) || is_its_own)
            add_candidate(&stretch, *child, (*child)->start_ns, tree_last(*child)->end_ns, false);
    }
    choose_turns(&stretch, &turns);
    return turns;
}

static bool may_be_polling(const Moment *moment, int64_t sleep_ns)
{
    return sleep_ns <= LONGEST_POLL_NS && moment->node->kind != KIND_UTILITY;
}

/* False if no sample covers the moment. */
static bool add_sampled_turns(Stretch whole, const Moment *moment, const Nodes *children,
                              Sampled *sampled, Turns *turns)
{
    const Node *node = moment->node;
    if (whole.end_ns - whole.start_ns < LEAST_SAMPLED_NS || node->kind == KIND_SHELL)
        return false;
    SampledWaits waits =
        sampled_waits(sampled, node->host, node->pid, whole.start_ns - node->shift_ns,
                      whole.end_ns - node->shift_ns);
    for (size_t i = 0; i < waits.count; i++) {
        const SampledWait *wait = &waits.items[i];
        Stretch stretch = whole;
        stretch.start_ns =
            larger(waits.items[i].start_ns + node->shift_ns - SAMPLE_SLACK_NS, whole.start_ns);
        while (i + 1 < waits.count && text_equal(waits.items[i + 1].peer, wait->peer) &&
               waits.items[i + 1].start_ns <= waits.items[i].end_ns + 2 * SAMPLE_SLACK_NS)
            i++;
        stretch.end_ns =
            smaller(waits.items[i].end_ns + node->shift_ns + SAMPLE_SLACK_NS, whole.end_ns);
        add_turns(stretch, children, wait, turns);
    }
    Moments seen = {0};
    if (!waits.count)
        sampled_within(sampled, moment, &seen);
    return waits.count || seen.count;
}

/* Children can have no more of a moment than their parent spent off the CPU. */
static void limit_to_idle_time(const Moment *moment, Turns *turns)
{
    const Piece *piece = moment->piece;
    int64_t total_ns = 0, wall_ns = moment->end_ns - moment->start_ns;
    int64_t cpu_ns = piece ? piece->cpu_ns : moment->process ? 0 : moment->node->cpu_ns;
    int64_t whole_ns =
        piece ? piece->end_ns - piece->start_ns : moment->node->end_ns - moment->node->start_ns;
    ARRAY_EACH (turn, turns)
        total_ns += turn->end_ns - turn->start_ns;
    int64_t idle_ns = smaller(whole_ns - or_zero(cpu_ns), wall_ns);
    if (moment->node->kind == KIND_SHELL || idle_ns >= total_ns - total_ns / 20)
        return;
    if (idle_ns < total_ns / 2)
        turns->count = 0;
    ARRAY_EACH (turn, turns) {
        turn->start_ns =
            turn->end_ns - figure_share(turn->end_ns - turn->start_ns, idle_ns, total_ns);
        turn->estimated = true;
    }
}

/* In a program that no launcher started, MPI_Init starts a daemon and waits for it. */
static bool only_launchers(const Nodes *children)
{
    ARRAY_EACH (child, children)
        if (tree_last(*child)->kind != KIND_LAUNCHER)
            return false;
    return true;
}

Turns turns_find(Arena *arena, const Moment *moment, const Nodes *children, Sampled *sampled)
{
    Stretch whole = {arena, moment->start_ns, moment->end_ns, {0}};
    const Span *span = moment->span;
    Turns turns = {0};
    if (moment->phase == PHASE_FIRSTCALL)
        return turns;
    if (span_is(span, ROLE_WAIT) || span_is(span, ROLE_SPAWN))
        return turns_of_call(whole, moment, children);
    bool is_own_code = moment->phase == PHASE_PROGRAM || moment->phase == PHASE_UNSEEN ||
                       moment->phase == PHASE_IMPORT || moment->phase == PHASE_JIT ||
                       (moment->phase == PHASE_MPI_INIT && only_launchers(children));
    if (!is_own_code || whole.end_ns - whole.start_ns < LEAST_IDLE_NS ||
        (span_is(span, ROLE_SLEEP) && (span->open || !may_be_polling(moment, span->net_ns))))
        return turns;
    if (add_sampled_turns(whole, moment, children, sampled, &turns))
        return turns;
    add_turns(whole, children, &(SampledWait){0}, &turns);
    limit_to_idle_time(moment, &turns);
    return turns;
}
