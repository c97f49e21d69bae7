#include "model/samples/calls.h"

#include "base/keyed.h"
#include "model/samples/stack.h"
#include "model/samples/thread.h"

enum {
    LEAST_DIVIDED_NS = 50 * MILLISECOND,
    MANY_TURNS = 4,
    LEAST_MEMBER_PERCENT = 2,  /* of a loop, besides its longest turn; less may be stale frames */
    MAJOR_MEMBER_PERCENT = 10, /* the first pass ends when such a callee comes again */
    /* A callee has left its loop once it has been absent for both this long and ABSENCE_TIMES its
     * usual absence. That excludes a stale frame, and a helper that several stages call. */
    LEAST_ABSENCE_NS = 100 * MILLISECOND,
    ABSENCE_TIMES = 8,
    /* A wait for another thread that lasts this long is replaced by that thread's stacks. */
    LEAST_FOLLOWED_NS = 250 * MILLISECOND
};

typedef ARRAY(Callee) Callees;

typedef struct {
    int64_t start_ns, end_ns;
    const Callees *callees; /* from the root; empty if the stack is not known */
} Point;

/* A turn: consecutive points with the same callee. Points with no callee are skipped. */
typedef struct {
    const Point *first, *end;
    int64_t ns;
    int64_t before_ns; /* the sum of all earlier turns */
    size_t callee;     /* its index in Division.callees */
    size_t reach;      /* the last turn of the cluster that this one opens, or else itself */
} Turn;

typedef struct {
    Callee callee;
    ARRAY(Turn *) turns;
    int64_t ns;
} Seen;

typedef struct {
    Arena *scratch;
    ARRAY(Turn) turns;
    ARRAY(Seen) callees;
    int64_t total_ns;
} Division;

bool callee_equal(const Callee *a, const Callee *b)
{
    return (a->frame ? a->frame->function : NULL) == (b->frame ? b->frame->function : NULL) &&
           (a->script ? a->script->line : 0) == (b->script ? b->script->line : 0);
}

static void add_callees(Arena *arena, const SampledStack *stack, Callees *callees)
{
    const SampledStack *frames[SAMPLED_MOST_FRAMES], *script = NULL, *last = NULL;
    const SampledStack *rank_wait = stack_rank_wait(stack);
    size_t count = 0;
    for (stack = rank_wait ? rank_wait : stack; stack; stack = stack->caller)
        frames[count++] = stack;
    while (count--) {
        const SampledStack *frame = frames[count];
        /* OpenMP calls a function's own loop under the same name. */
        if (!stack_is_telling(frame) || (last && last->function == frame->function && !script))
            continue;
        *ARRAY_PUSH(arena, callees) = (Callee){last = frame, script};
        script = frame->line ? frame : NULL;
    }
    if (script)
        *ARRAY_PUSH(arena, callees) = (Callee){NULL, script};
}

/* `waiter` is the stack of a thread that waits for this one, or NULL. */
static const Callees *callees_of(Arena *arena, Map *cache, const SampledStack *waiter,
                                 const SampledStack *stack)
{
    char key[48];
    snprintf(key, sizeof key, "%p %p", (const void *)waiter, (const void *)stack);
    Callees **callees = (Callees **)map_at(arena, cache, key);
    if (!*callees) {
        *callees = ARENA_NEW(arena, Callees);
        add_callees(arena, stack_reaches_root(waiter) ? waiter : NULL, *callees);
        add_callees(arena, stack_reaches_root(stack) ? stack : NULL, *callees);
    }
    return *callees;
}

static Seen *seen_for(Division *division, Map *places, const Callee *callee)
{
    char key[48];
    snprintf(key, sizeof key, "%p %lld", callee->frame ? (const void *)callee->frame->function : "",
             callee->script ? (long long)callee->script->line : 0);
    Seen *seen = KEYED_ITEM(division->scratch, &division->callees, division->scratch, places, key);
    seen->callee = *callee;
    return seen;
}

static void find_turns(Division *division, const Point *first, const Point *end, size_t depth)
{
    Map places = {0};
    Turn *turn = NULL;
    for (const Point *point = first; point < end; point++) {
        if (depth >= point->callees->count)
            continue;
        const Callee *callee = &point->callees->items[depth];
        if (!turn || !callee_equal(callee, &division->callees.items[turn->callee].callee)) {
            const Seen *seen = seen_for(division, &places, callee);
            turn = ARRAY_PUSH(division->scratch, &division->turns);
            *turn = (Turn){point, .before_ns = division->total_ns,
                           .callee = (size_t)(seen - division->callees.items),
                           .reach = division->turns.count - 1};
        }
        turn->end = point + 1;
        turn->ns += point->end_ns - point->start_ns;
        division->total_ns += point->end_ns - point->start_ns;
    }
    ARRAY_EACH (each, &division->turns) {
        Seen *seen = &division->callees.items[each->callee];
        *ARRAY_PUSH(division->scratch, &seen->turns) = each;
        seen->ns += each->ns;
    }
}

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

static int64_t absence_ns(const Seen *seen, size_t turn)
{
    const Turn *before = seen->turns.items[turn - 1];
    return seen->turns.items[turn]->before_ns - before->before_ns - before->ns;
}

/* Marks each series of the callee's turns that has many of them, and no long absence. */
static void find_clusters(const Division *division, const Seen *seen)
{
    size_t count = seen->turns.count;
    if (count < MANY_TURNS)
        return;
    int64_t *absences = arena_alloc(division->scratch, count, sizeof *absences);
    for (size_t i = 1; i < count; i++)
        absences[i - 1] = absence_ns(seen, i);
    qsort(absences, count - 1, sizeof *absences, by_value);
    int64_t longest_ns = larger(LEAST_ABSENCE_NS, ABSENCE_TIMES * absences[(count - 2) / 2]);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const Turn *opening = seen->turns.items[first];
        int64_t ns = opening->ns, most_ns = ns;
        for (; end < count && absence_ns(seen, end) <= longest_ns; end++) {
            ns += seen->turns.items[end]->ns;
            most_ns = larger(most_ns, seen->turns.items[end]->ns);
        }
        const Turn *last = seen->turns.items[end - 1];
        int64_t whole_ns = last->before_ns + last->ns - opening->before_ns;
        if (end - first >= MANY_TURNS &&
            ns - most_ns >= figure_share(whole_ns - most_ns, LEAST_MEMBER_PERCENT, 100))
            seen->turns.items[first]->reach = (size_t)(last - division->turns.items);
    }
}

static int by_member_time(const void *left, const void *right)
{
    return ORDER(((const LoopMember *)right)->ns, ((const LoopMember *)left)->ns);
}

static CallStretch *add_child(Arena *arena, CallStretch *parent, int64_t start_ns, int64_t end_ns)
{
    CallStretch *child = *ARRAY_PUSH(arena, &parent->children) = ARENA_NEW(arena, CallStretch);
    *child = (CallStretch){parent, start_ns, end_ns, .callee = {0}};
    return child;
}

/* Gives the parent's own time, up to `end_ns`, a stretch. */
static void fill_until(Arena *arena, CallStretch *parent, int64_t end_ns)
{
    size_t count = parent->children.count;
    int64_t start_ns = count ? parent->children.items[count - 1]->end_ns : parent->start_ns;
    if (end_ns > start_ns)
        add_child(arena, parent, start_ns, end_ns);
}

static bool takes_turns(const LoopMember *member, int64_t total_ns)
{
    return member->turns >= MANY_TURNS &&
           member->ns - member->longest_ns >=
               figure_share(total_ns - member->longest_ns, LEAST_MEMBER_PERCENT, 100);
}

/* It takes two functions to make a loop, since one function's own lines may take turns in any work.
 * Where one function fills nearly all of each pass, the others count together. */
static bool find_members(Arena *arena, const Division *division, const Turn *first, const Turn *end,
                         CallStretch *loop, Callee *largest)
{
    LoopMember *all = arena_alloc(division->scratch, division->callees.count, sizeof *all);
    int64_t total_ns = end[-1].before_ns + end[-1].ns - first->before_ns;
    for (const Turn *turn = first; turn < end; turn++) {
        LoopMember *member = &all[turn->callee];
        *member = (LoopMember){division->callees.items[turn->callee].callee, member->ns + turn->ns,
                               member->turns + 1, larger(member->longest_ns, turn->ns)};
    }
    bool *passed = arena_alloc(division->scratch, division->callees.count, sizeof *passed);
    for (const Turn *turn = first; turn < end && !passed[turn->callee]; turn++) {
        loop->first_pass_end_ns = turn->end[-1].end_ns;
        passed[turn->callee] =
            all[turn->callee].ns >= figure_share(total_ns, MAJOR_MEMBER_PERCENT, 100);
    }
    qsort(all, division->callees.count, sizeof *all, by_member_time);
    *largest = all->callee;
    LoopMember others = {0};
    for (const LoopMember *each = all; each < all + division->callees.count; each++) {
        if (!each->callee.frame || each->turns < 2)
            continue;
        if (takes_turns(each, total_ns))
            *ARRAY_PUSH(arena, &loop->members) = *each;
        if (!loop->members.count ||
            each->callee.frame->function == loop->members.items->callee.frame->function)
            continue;
        others = (LoopMember){.ns = others.ns + each->ns,
                              others.turns + each->turns,
                              larger(others.longest_ns, each->longest_ns)};
    }
    if (!takes_turns(&others, total_ns))
        loop->members.count = 0;
    return loop->members.count;
}

static void divide(Arena *arena, CallStretch *parent, const Point *first, const Point *end,
                   size_t depth);

/* NOLINTNEXTLINE(misc-no-recursion): see divide() */
static void divide_callee(Arena *arena, Arena *scratch, CallStretch *stretch, const Point *first,
                          const Point *end, size_t depth)
{
    ARRAY(Point) own = {0};
    for (const Point *point = first; point < end; point++)
        if (depth < point->callees->count &&
            callee_equal(&point->callees->items[depth], &stretch->callee))
            *ARRAY_PUSH(scratch, &own) = *point;
    divide(arena, stretch, own.items, own.items + own.count, depth + 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): see divide() */
static void add_turns(Arena *arena, const Division *division, CallStretch *parent,
                      const Turn *first, const Turn *end, size_t depth)
{
    fill_until(arena, parent, first->first->start_ns);
    CallStretch *child = add_child(arena, parent, first->first->start_ns, end[-1].end[-1].end_ns);
    Callee callee = division->callees.items[first->callee].callee;
    if (end - first > 1 && find_members(arena, division, first, end, child, &callee)) {
        const Point *after = first->first;
        while (after < end[-1].end && after->end_ns <= child->first_pass_end_ns)
            after++;
        CallStretch *pass = add_child(arena, child, child->start_ns, child->first_pass_end_ns);
        if (after < end[-1].end)
            divide(arena, pass, first->first, after, depth);
        return;
    }
    child->callee = callee;
    if (stretch_ns(child) >= LEAST_DIVIDED_NS)
        divide_callee(arena, division->scratch, child, first->first, end[-1].end, depth);
}

/* NOLINTNEXTLINE(misc-no-recursion): each call goes a frame deeper, or has fewer points */
static void divide(Arena *arena, CallStretch *parent, const Point *first, const Point *end,
                   size_t depth)
{
    Arena scratch = {0};
    Division division = {&scratch, .total_ns = 0};
    if (stretch_ns(parent) >= LEAST_DIVIDED_NS)
        find_turns(&division, first, end, depth);
    ARRAY_EACH (seen, &division.callees)
        find_clusters(&division, seen);
    const Turn *turns = division.turns.items;
    for (size_t opening = 0, next = 0; opening < division.turns.count; opening = next) {
        for (size_t last = opening; next <= last; next++)
            last = turns[next].reach > last ? turns[next].reach : last;
        add_turns(arena, &division, parent, turns + opening, turns + next, depth);
    }
    if (parent->children.count)
        fill_until(arena, parent, parent->end_ns);
    arena_free(&scratch);
}

const CallStretch *calls_divide(Arena *arena, Sampled *sampled, const Node *node, int64_t start_ns,
                                int64_t end_ns)
{
    Arena scratch = {0};
    ARRAY(Point) points = {0};
    Map cache = {0};
    int64_t shift_ns = node->shift_ns;
    Observations own = sampled_first_thread(&scratch, sampled, node, start_ns, end_ns, false);
    ARRAY_EACH (each, &own) {
        bool follows = each->target && each->target->cause == CAUSE_THREAD &&
                       each->end_ns - each->start_ns >= LEAST_FOLLOWED_NS;
        Observations parts = {each, 1, 0};
        if (follows)
            parts = sampled_first_thread(&scratch, sampled, node, each->start_ns + shift_ns,
                                         each->end_ns + shift_ns, true);
        ARRAY_EACH (part, &parts)
            *ARRAY_PUSH_HUGE(&scratch, &points) =
                (Point){part->start_ns + shift_ns, part->end_ns + shift_ns,
                        callees_of(&scratch, &cache,
                                   part->thread != each->thread ? each->stack : NULL, part->stack)};
    }
    CallStretch *root = ARENA_NEW(arena, CallStretch);
    *root = (CallStretch){NULL, start_ns, end_ns, .callee = {0}};
    if (points.count)
        divide(arena, root, points.items, points.items + points.count, 0);
    arena_free(&scratch);
    return root->children.count ? root : NULL;
}
