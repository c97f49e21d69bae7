#include "cuda/calls.h"

#include "base/clock.h"
#include "cuda/devices.h"
#include "cuda/facts.h"
#include "cuda/kernels.h"
#include "cuda/kinds.h"
#include "cuda/launches.h"
#include "hook/quick.h"
#include "record/context.h"
#include "record/library.h"
#include "record/recorder.h"
#include "record/sampling.h"
#include "record/span.h"
#include "record/totals.h"
#include "record/writer.h"

enum {
    /* Calls on a thread before sampling begins. Counts and errors stay exact. */
    CALLS_ALL_TIMED = 1000,
    LAUNCHES_ALL_TIMED = 250,
    BLOCKING_CALLS_WRITTEN = 4,
    SET_UP_CALLS_WRITTEN = 256
};

static bool is_work(Role role)
{
    return role >= ROLE_LAUNCH && role <= ROLE_COPY;
}

static bool is_written_at_once(const Kind *kind, const Usage *usage)
{
    if (kind->watch == WATCH_WRITE)
        return writer_has_room() && (usage->spans_written < SET_UP_CALLS_WRITTEN ||
                                     !recorder.work_began || kind->role == ROLE_MODULE);
    return kind->watch == WATCH_BLOCKING && usage->spans_written < BLOCKING_CALLS_WRITTEN;
}

static void open_span(Call *call, const Stamp *start, uint8_t flags)
{
    Span *span = call->span = span_open(call->thread, SPAN_CALL, start, call);
    if (!span)
        return;
    call->serial = span->serial;
    span->flags = flags;
    span->quiet = false;
    span->library = call->library;
    span->amount = call->amount;
}

static void begin_timing(Call *call, const Kind *kind, bool first_of_sort, const char *text)
{
    Thread *thread = call->thread;
    Usage *usage = call->hook->usage;
    uint8_t flags = usage_claim_first(usage) ? SPAN_FIRST : 0;
    bool might_hang = first_of_sort || is_written_at_once(kind, usage);
    if ((flags || might_hang) && recorder_enter()) {
        Stamp now = recorder_now(thread);
        open_span(call, &now, flags);
        span_write_open(thread, call->span ? text : NULL);
        thread->wants_flush = might_hang || kind->watch != WATCH_SAMPLE;
        recorder_leave(thread);
        return;
    }
    Stamp start = thread_stamp(thread, clock_now_ns());
    open_span(call, &start, flags);
}

static QuickPath quick_path_for(const Entry *entry)
{
    switch (entry->kind) {
    case KIND_QUERY:
        return QUICK_NO_STACK;
    case KIND_OTHER:
        return QUICK_ANY_STACK;
    case KIND_LAUNCH: /* the driver's must be counted as work */
        return entry->api == API_RUNTIME ? QUICK_TWO_WORDS : QUICK_NEVER;
    case KIND_LAUNCH_KERNEL:
        return QUICK_FIRST_IS_KEY;
    case KIND_LAUNCH_KERNEL_EX:
        return QUICK_SECOND_IS_KEY;
    default:
        return QUICK_NEVER;
    }
}

static Thread *prepare(Call *call, Role role)
{
    Thread *thread = totals_prepare(call, role);
    if (thread)
        quick_take(call->hook, quick_path_for(call->hook->entry));
    return thread;
}

static bool may_change_context(const Entry *entry)
{
    return cuda_kinds[entry->kind].role == ROLE_CONTEXT || entry->kind == KIND_SET_CONTEXT ||
           entry->kind == KIND_LEAVE_CONTEXT;
}

static bool is_within_sample(Thread *thread)
{
    const Span *outer = span_top(thread);
    return outer && outer->usage && tally_of(thread, outer->usage)->sampling.gap;
}

static Action enter(Call *call)
{
    const Hook *hook = call->hook;
    const Kind *kind = &cuda_kinds[hook->entry->kind];
    Thread *thread = current_thread;
    if (recorder.stopped || ((!thread || !hook->usage || span_is_stale(thread, call)) &&
                             !(thread = prepare(call, kind->role))))
        return JUMP_TO_TARGET;
    Tally *tally = tally_of(thread, call->hook->usage);
    tally->totals[CALLS_MADE]++;
    call->thread = thread;
    call->span = NULL;
    call->library = call->subject = NULL;
    call->amount = 0;
    call->note =
        kind->role >= ROLE_UPLOAD && kind->role <= ROLE_FREE ? thread->launches_pending : 0;
    const char *text = NULL;
    bool first_of_sort = kind->before && kind->before(call, &text);
    if (may_change_context(hook->entry))
        thread->keyed.successes[0] = NULL; /* until note_launch() has seen the next context */
    Action action = hook_call_with_stack(call);
    bool must_time = first_of_sort || (kind->role == ROLE_LAUNCH && kernels_is_early(call));
    if (!must_time && tally->untimed_left > 0)
        tally->untimed_left--;
    else if (!must_time && tally->sampling.gap && is_within_sample(thread))
        tally->sampling.gap++; /* timing this call would make the outer one look slow */
    else
        begin_timing(call, kind, first_of_sort, text);
    return action;
}

static void write_end(Call *call, int64_t now_ns, int64_t duration_ns, bool ends_start_up)
{
    Thread *thread = call->thread;
    if (!span_enter_to_end(call, now_ns))
        return;
    span_abandon_within(thread, call->span);
    span_write_open(thread, NULL);
    Stamp now = recorder_now(thread);
    span_close(thread, &now, (Outcome){(int)call->result, call->note, 0});
    usage_note_span(call->hook->usage, duration_ns);
    recorder.work_began |= ends_start_up;
    if (ends_start_up || totals_are_due(now_ns))
        totals_write(thread);
    recorder_leave(thread);
    if (call->hook->entry->api == API_RUNTIME && (int)call->result == 0)
        facts_after_runtime_call(call);
}

/* The runtime's calls hold the driver's, so only those are set aside, lest they count twice. */
static void note_sample(Thread *thread, const Usage *usage, int64_t start_ns, int64_t end_ns)
{
    static uint32_t told_in; /* the count of forks + 1 */
    int64_t gap_ns =
        sampling_note(tally_of(thread, usage), start_ns, end_ns,
                      usage->role == ROLE_LAUNCH ? LAUNCHES_ALL_TIMED : CALLS_ALL_TIMED);
    if (!gap_ns || usage->entry->api != API_DRIVER)
        return;
    thread->aside_ns[ASIDE_CUDA] += gap_ns;
    if (told_in != recorder.forks + 1 && recorder_enter()) {
        told_in = recorder.forks + 1;
        context_number("calls_sampled_from_ns", (uint64_t)end_ns);
        recorder_leave(thread);
    }
}

static int64_t end_timing(Call *call, Tally *tally, int64_t now_ns, int64_t clock_cost_ns)
{
    Thread *thread = call->thread;
    if (!span_is_open(thread, call))
        return -1;
    const Span *span = call->span;
    Usage *usage = span->usage;
    int64_t duration_ns = span_duration_ns(thread, span, now_ns);
    bool first = span->flags & SPAN_FIRST;
    tally_time(thread, usage, first, duration_ns);
    bool follows_launches = usage->role >= ROLE_UPLOAD && usage->role <= ROLE_FREE && call->note;
    if (follows_launches) {
        tally->totals[CALLS_AFTER_LAUNCH]++;
        tally->totals[CALLS_AFTER_LAUNCH_NS] += (uint64_t)duration_ns;
    }
    bool ends_start_up = !recorder.work_began && is_work(usage->role) && (int)call->result == 0;
    if (span->position || span != span_top(thread) || ends_start_up || totals_are_due(now_ns) ||
        usage_is_slow_call(usage, duration_ns))
        write_end(call, now_ns, duration_ns, ends_start_up);
    else
        span_drop(thread, now_ns);
    if (usage->entry->api == API_DRIVER && (usage->role == ROLE_LAUNCH || follows_launches))
        launches_note(now_ns - duration_ns, now_ns, usage->role == ROLE_LAUNCH);
    bool first_launch = usage->role == ROLE_LAUNCH && call->amount == 1;
    if (cuda_kinds[usage->entry->kind].watch == WATCH_SAMPLE && tally->untimed_left <= 0 &&
        !first && !first_launch)
        note_sample(thread, usage, now_ns - duration_ns + clock_cost_ns, now_ns);
    return duration_ns;
}

static void note_work(Thread *thread)
{
    thread->device_work[thread->device]++;
    devices_note_work();
}

/* Further launches in this context need only be counted, which the quick path can do. */
static void note_launch(Thread *thread)
{
    note_work(thread);
    thread->launches_pending++;
    thread->keyed.successes[1] = &thread->launches_pending;
    thread->keyed.successes[0] = &thread->device_work[thread->device];
}

static Action leave(Call *call)
{
    Thread *thread = current_thread;
    if (thread != call->thread) /* the call forked, or a coroutine moved to another thread */
        return RETURN_TO_CALLER;
    int64_t now_ns = call->span ? clock_now_ns() : 0;
    const Usage *usage = call->hook->usage;
    Tally *tally = tally_of(thread, usage);
    int64_t clock_cost_ns = call->span && tally->sampling.gap ? clock_now_ns() - now_ns : 0;
    bool failed = (int)call->result != 0;
    tally->totals[CALLS_FAILED] += failed;
    tally->totals[CALLS_BYTES] += usage->role >= ROLE_UPLOAD ? call->amount : 0;
    if (!failed && usage->entry->api == API_DRIVER) {
        if (usage->role == ROLE_LAUNCH)
            note_launch(thread);
        else if (is_work(usage->role))
            note_work(thread);
        if (usage->waits)
            thread->launches_pending = 0;
    }
    int64_t duration_ns = call->span ? end_timing(call, tally, now_ns, clock_cost_ns) : -1;
    const Kind *kind = &cuda_kinds[usage->entry->kind];
    if (!failed && kind->after)
        kind->after(call, duration_ns);
    return RETURN_TO_CALLER;
}

/* Constructors register tens of thousands of kernels, so these are only counted. */
static Action enter_registration(Call *call)
{
    const Hook *hook = call->hook;
    Library *caller = hook->owner;
    if (!hook->in_one_slot) {
        Thread *thread = recorder_enter();
        if (!thread)
            return JUMP_TO_TARGET;
        caller = library_containing(call->return_address);
        recorder_leave(thread);
    }
    library_count(
        caller, hook->entry->kind == KIND_REGISTER_BINARY ? TOTAL_FAT_BINARIES : TOTAL_KERNELS, 1);
    return JUMP_TO_TARGET;
}

const Handler *calls_handler(const Entry *entry)
{
    CudaKind kind = entry->kind;
    static const Handler timed = {enter, leave}, registration = {enter_registration, NULL};
    return kind == KIND_REGISTER_BINARY || kind == KIND_REGISTER_KERNEL ? &registration : &timed;
}
