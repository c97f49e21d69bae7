#include "record/held.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/process.h"
#include "base/system.h"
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
    /* Set-up work that came too late to extend the start. */
    uint32_t late_open_count;
    int64_t late_since_ns, late_total_ns;
    int64_t inherited_origin_ns; /* of the parent whose start this child carries on, or 0 */
    bool *family_is_slow;        /* in memory that they share, or NULL */
} held;

static int64_t origin_ns(void)
{
    return held.inherited_origin_ns ? held.inherited_origin_ns : context_origin_ns();
}

void held_start(void)
{
    least_ns = choice_least_ns();
    held.waiting = least_ns > 0;
}

static int64_t lasted_ns(void)
{
    return held.end_ns ? held.end_ns - origin_ns() : 0;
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
 * counts only if it follows closely on the start so far, or every long run would be kept. Later
 * ones count only with their own length. */
static bool is_within_reach(int64_t at_ns)
{
    int64_t reach_ns = lasted_ns() / 2 > LEAST_REACH_NS ? lasted_ns() / 2 : LEAST_REACH_NS;
    return held.called || !recorder.in_main || at_ns - origin_ns() <= lasted_ns() + reach_ns;
}

void held_before_fork(void)
{
    if (!held.waiting || held.family_is_slow || !is_within_reach(clock_now_ns()))
        return;
    long page = SYSTEM_CALL(SYS_mmap, NULL, process.page_size, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    held.family_is_slow = page < 0 ? NULL : (bool *)page;
}

void held_restart(void)
{
    __typeof__(held) child = {.waiting = least_ns > 0};
    if (held.waiting && held.family_is_slow && !held.launched_ns &&
        is_within_reach(clock_now_ns())) {
        child.inherited_origin_ns = origin_ns();
        child.end_ns = held.end_ns;
        child.family_is_slow = held.family_is_slow;
    }
    held = child;
}

static bool is_set_up_work(const Span *span)
{
    Role role = span->usage ? span->usage->role : ROLE_OTHER;
    Api api = span->usage ? span->usage->entry->api : 0;
    bool is_cuda = (api == API_DRIVER || api == API_RUNTIME) && role != ROLE_LOOKUP;
    held.called |= role == ROLE_MPI || (is_cuda && recorder.in_main);
    return sets_up(span, role);
}

void held_note_beginning(Span *span)
{
    bool counts = held.waiting && is_set_up_work(span);
    span->extends_start = counts && is_within_reach(span->start.time_ns);
    span->sets_up_late = counts && !span->extends_start;
    held.open_count += span->extends_start;
    if (span->sets_up_late && !held.late_open_count++)
        held.late_since_ns = span->start.time_ns;
}

void held_note_end(Thread *thread, const Span *span, int64_t end_ns)
{
    if (!held.waiting)
        return;
    if (span->extends_start) {
        held.open_count--;
        extend_to(end_ns);
    } else if (span->sets_up_late && held.late_open_count && !--held.late_open_count) {
        held.late_total_ns += end_ns - held.late_since_ns;
        if (lasted_ns() + held.late_total_ns >= least_ns)
            extend_to(end_ns);
    }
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
    bool is_slow = (going_on ? now_ns - origin_ns() : lasted_ns()) >= least_ns;
    if (is_slow && held.inherited_origin_ns)
        *held.family_is_slow = true;
    if (is_slow || (held.family_is_slow && !held.inherited_origin_ns && *held.family_is_slow)) {
        debug_log("kept: start-up has lasted FIRSTCALL_MIN_MS", NULL);
        held.waiting = false;
        return HELD_RELEASED;
    }
    if (!recorder.stopped && (going_on || !is_steady))
        return HELD_WAITING;
    debug_log("not kept: start-up was over before FIRSTCALL_MIN_MS", NULL);
    return HELD_DROPPED;
}
