#include "record/held.h"

#include "base/clock.h"
#include "base/debug.h"
#include "record/choice.h"
#include "record/context.h"
#include "record/recorder.h"
#include "record/totals.h"

enum {
    PAUSE_NS = 250 * 1000 * 1000,
    LEAST_REACH_NS = 500 * 1000 * 1000,
    STEADY_NS = 1000 * 1000 * 1000
};

static int64_t least_ns;
static struct {
    bool waiting, called; /* CUDA or MPI */
    uint32_t open_count;  /* of spans that the start lasts through */
    int64_t end_ns;       /* of the start, so far */
    int64_t launched_ns;  /* the end of the latest burst of launches, or 0 */
} held;

void held_start(void)
{
    least_ns = choice_least_ns();
    held_restart();
}

void held_restart(void)
{
    held = (__typeof__(held)){.waiting = least_ns > 0};
}

static int64_t lasted_ns(void)
{
    return held.end_ns ? held.end_ns - context_origin_ns() : 0;
}

static void extend_to(int64_t end_ns)
{
    if (end_ns > held.end_ns)
        held.end_ns = end_ns;
}

/* Work that a program does once, to get ready. */
static bool sets_up(const Span *span, Role role)
{
    /* The end of an unwatched call may come to light only much later. */
    if (span->kind != SPAN_CALL || span->flags & SPAN_UNWATCHED)
        return span->kind != SPAN_CALL;
    return role == ROLE_DLOPEN || role == ROLE_INIT || role == ROLE_CONTEXT ||
           role == ROLE_MODULE || role == ROLE_DEVICE_CODE || role == ROLE_HANDLE ||
           role == ROLE_COMPILE || role == ROLE_MPI || (role == ROLE_LAUNCH && span->amount == 1);
}

/* Without CUDA or MPI, nothing shows the shim where steady work begins. A load or an import then
 * counts only if it follows closely on the start so far, or every long run would be kept. */
static bool is_within_reach(int64_t at_ns)
{
    int64_t reach_ns = lasted_ns() / 2 > LEAST_REACH_NS ? lasted_ns() / 2 : LEAST_REACH_NS;
    return held.called || !recorder.in_main ||
           at_ns - context_origin_ns() <= lasted_ns() + reach_ns;
}

static bool is_part_of_start(const Span *span)
{
    Role role = span->usage ? span->usage->role : ROLE_OTHER;
    Api api = span->usage ? span->usage->entry->api : 0;
    bool is_cuda = (api == API_DRIVER || api == API_RUNTIME) && role != ROLE_LOOKUP;
    held.called |= role == ROLE_MPI || (is_cuda && recorder.in_main);
    return sets_up(span, role) && is_within_reach(span->start.time_ns);
}

void held_note_beginning(Span *span)
{
    span->extends_start = held.waiting && is_part_of_start(span);
    held.open_count += span->extends_start;
}

void held_note_end(Thread *thread, const Span *span, int64_t end_ns)
{
    if (!held.waiting || !span->extends_start)
        return;
    held.open_count--;
    extend_to(end_ns);
    thread->wants_flush |= lasted_ns() >= least_ns;
}

void held_note_launches(int64_t start_ns, int64_t end_ns)
{
    if (start_ns - held.launched_ns > PAUSE_NS)
        extend_to(start_ns);
    held.launched_ns = end_ns;
}

/* The wait goes on in the next program, and this file has the moment at which that began. */
void held_note_mark(Mark mark)
{
    if (held.waiting && (mark == MARK_MAIN || (mark == MARK_EXEC && !held.launched_ns)))
        extend_to(clock_now_ns());
}

HeldVerdict held_verdict(void)
{
    if (!held.waiting)
        return HELD_RELEASED;
    int64_t now_ns = clock_now_ns();
    bool is_steady = held.launched_ns - held.end_ns >= STEADY_NS;
    bool going_on = !recorder.in_main || held.open_count ||
                    (held.called && !is_steady && now_ns - held.launched_ns > PAUSE_NS);
    if ((going_on ? now_ns - context_origin_ns() : lasted_ns()) >= least_ns) {
        debug_log("kept: start-up has lasted FIRSTCALL_MIN_MS", NULL);
        held.waiting = false;
        return HELD_RELEASED;
    }
    if (!recorder.stopped && (going_on || !is_steady))
        return HELD_WAITING;
    debug_log("not kept: start-up was over before FIRSTCALL_MIN_MS", NULL);
    return HELD_DROPPED;
}
