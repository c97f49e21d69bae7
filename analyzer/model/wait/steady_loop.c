/* Steady work that shows in samples alone: the last loop that computes or talks to other ranks.
 *
 * A loop alone proves little, since reading a mesh is a loop too. So the names of its functions are
 * read as a person would read them, and can only count against it. The one exception is a loop
 * inside a Python package, where nearly any long call loops: it needs a name such as `fit`. */
#include <ctype.h>

#include "base/text.h"
#include "model/samples/stack.h"
#include "model/tally.h"
#include "model/wait/steady.h"

enum {
    LEAST_LOOP_NS = 150 * MILLISECOND,
    LONGEST_WORD = 16
};

/* If a name has words of several kinds, the kind that is listed later wins. */
typedef enum {
    NAME_PLAIN,
    NAME_WORK,
    NAME_TAIL,
    NAME_SET_UP,
    NAME_KINDS
} NameKind;

static const char *const words[NAME_KINDS] = {
    [NAME_WORK] = " advance epoch evolve fit integrate iterate iteration md minimize optimize "
                  "simulate solve step steps timestep train training ",
    [NAME_TAIL] = " checkpoint cleanup close destroy dump evaluate finalise finalize finish output "
                  "plot predict print report save savefig score shutdown validate write ",
    [NAME_SET_UP] = " assemble build compile create download import index init initialise "
                    "initialize load loads mkplan parse partition plan precompute prepare "
                    "preprocess pretrained read setup tokenize transform warmup "};

/* Words end at what is no letter, and before a capital that begins one, as in KSPSetUp. */
static size_t word_length(const char *name)
{
    size_t length = 0;
    while (
        isalpha((unsigned char)name[length]) &&
        !(length && isupper((unsigned char)name[length]) &&
          (islower((unsigned char)name[length - 1]) || islower((unsigned char)name[length + 1]))))
        length++;
    return length;
}

static NameKind kind_of_name(const SampledStack *frame)
{
    const char *name = frame->function->name;
    NameKind found = strstr(name, "SetUp") || strstr(name, "set_up") ? NAME_SET_UP : NAME_PLAIN;
    for (size_t length; *name; name += length ? length : 1) {
        char word[LONGEST_WORD + 3] = " ";
        length = word_length(name);
        if (!length || length > LONGEST_WORD)
            continue;
        for (size_t i = 0; i < length; i++)
            word[i + 1] = (char)tolower((unsigned char)name[i]);
        word[length + 1] = ' ';
        for (NameKind kind = found + 1; kind < NAME_KINDS; kind++)
            found = strstr(words[kind], word) ? kind : found;
    }
    return found;
}

bool steady_is_tail(const SampledStack *stack)
{
    for (; stack; stack = stack->caller)
        if (stack_is_telling(stack) && kind_of_name(stack) == NAME_TAIL)
            return true;
    return false;
}

/* A loop within set-up is set-up, whatever it is called itself. */
static NameKind kind_of_loop(const CallStretch *loop)
{
    int64_t member_ns[NAME_KINDS] = {0}, total_ns = 0;
    ARRAY_EACH (member, &loop->members) {
        member_ns[kind_of_name(member->callee.frame)] += member->ns;
        total_ns += member->ns;
    }
    NameKind found = NAME_PLAIN;
    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        found = member_ns[kind] > total_ns / 2 ? kind : found;
    for (const CallStretch *outer = loop; outer; outer = outer->parent) {
        NameKind kind = outer->callee.frame ? kind_of_name(outer->callee.frame) : NAME_PLAIN;
        found = kind > found ? kind : found;
    }
    return found;
}

static bool lies_in_package(const CallStretch *loop)
{
    for (; loop; loop = loop->parent)
        if (loop->callee.frame && loop->callee.frame->function->file->kind == CODE_PACKAGE)
            return true;
    return false;
}

static bool is_at_work(const RunCourse *course, const CallStretch *loop)
{
    Arena scratch = {0};
    Tally tally = tally_between(&scratch, course->moments, loop->first_pass_end_ns, loop->end_ns);
    int64_t work_ns = tally_trait_ns(&tally, TRAIT_ON_CPU) +
                      tally_phase_ns(&tally, PHASE_RANK_WAIT) +
                      tally_phase_ns(&tally, PHASE_CUDA_CALLS);
    arena_free(&scratch);
    return work_ns > tally.total_ns / 2;
}

static bool may_be_steady(const RunCourse *course, const CallStretch *loop)
{
    if (!loop->members.count || loop->end_ns - loop->first_pass_end_ns < LEAST_LOOP_NS)
        return false;
    NameKind kind = kind_of_loop(loop);
    return (kind == NAME_WORK || (kind == NAME_PLAIN && !lies_in_package(loop))) &&
           is_at_work(course, loop);
}

typedef ARRAY(const CallStretch *) Loops;

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a stack */
static void collect(Arena *arena, const RunCourse *course, const CallStretch *stretch, Loops *loops)
{
    if (may_be_steady(course, stretch))
        *ARRAY_PUSH(arena, loops) = stretch;
    else if (!stretch->members.count)
        ARRAY_EACH (child, &stretch->children)
            collect(arena, course, *child, loops);
}

/* Whether both were reached by the same calls, and have the same largest member or nearly so. */
static bool is_same_loop(const CallStretch *a, const CallStretch *b)
{
    bool shares_member = false;
    ARRAY_EACH (member, &b->members)
        shares_member |= callee_equal(&member->callee, &a->members.items->callee);
    for (; a && b && callee_equal(&a->callee, &b->callee); b = b->parent)
        a = a->parent;
    return shares_member && !a && !b;
}

/* An epoch is a loop of steps, so its first pass ends with the first of those. */
static int64_t first_pass_end_ns(const RunCourse *course, const CallStretch *loop)
{
    for (;;) {
        Arena scratch = {0};
        Loops inner = {0};
        const CallStretch *pass = loop->children.items[0], *longest = NULL;
        collect(&scratch, course, pass, &inner);
        ARRAY_EACH (each, &inner)
            longest = stretch_ns(*each) > stretch_ns(pass) / 2 ? *each : longest;
        arena_free(&scratch);
        /* A first pass that is far longer than the others holds set-up of its own. */
        int64_t usual_ns =
            (loop->end_ns - pass->end_ns) / larger(loop->members.items->turns - 1, 1);
        if (!longest || stretch_ns(pass) > 2 * usual_ns)
            return loop->first_pass_end_ns;
        loop = longest;
    }
}

Steady steady_loop(const RunCourse *course)
{
    const Process *process = course->subject->process;
    /* firstcall reads no frames of other languages, and an interpreter's own always take turns. */
    if (!course->calls || (course->subject->is_interpreter && !process->python.version) ||
        process_find_library(process, "libjvm.") || process_find_library(process, "liboctinterp."))
        return (Steady){0};
    Arena scratch = {0};
    Loops loops = {0};
    Steady steady = {0};
    collect(&scratch, course, course->calls, &loops);
    if (loops.count) {
        const CallStretch *last = loops.items[loops.count - 1], **first = loops.items;
        while (!is_same_loop(*first, last))
            first++;
        steady = (Steady){SIGN_TURNS, first_pass_end_ns(course, *first), last->end_ns, last};
        ARRAY_EACH (member, &last->members)
            steady.sign = stack_rank_wait(member->callee.frame) ? SIGN_RANKS : steady.sign;
    }
    arena_free(&scratch);
    return steady;
}
