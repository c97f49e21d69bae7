#include "sampler/take.h"

#include <unistd.h>

#include "base/text.h"
#include "sampler/call.h"
#include "sampler/cpus.h"
#include "sampler/rings.h"
#include "sampler/shell.h"
#include "sampler/unwind.h"

enum {
    /* A thread's CPUs are noted after it has queued for so long, but no more often than this. */
    CPUS_QUEUE_NS = 30 * MILLISECOND,
    CPUS_EVERY_NS = 250 * MILLISECOND,
    SYSTEM_STEP_NS = 10 * MILLISECOND,
    MUCH_READ_BYTES = 1024 * 1024,
    SNAPSHOT_SLACK_NS = MILLISECOND,
    FRESH_NS = 100 * MILLISECOND,
    STARVED_FACTOR = 3, /* times as long in the run queue as on a CPU */
    STARVED_PERIOD_NS = MILLISECOND / 2
};

/* CPython may come with the program, or with a library that is opened much later. */
static void search_for_interpreter(const Look *look)
{
    WatchedProcess *process = look->process;
    Looker *looker = look->looker;
    if (process->python.runtime.minor || process->bash.read ||
        look->now_ns < process->next_search_ns)
        return;
    process->next_search_ns = look->now_ns + (look->now_ns - process->found_ns) / 2;
    space_refresh(&process->space);
    shell_find(&process->space, process->exe, &process->bash);
    if (!interpreter_find(&process->space, &looker->memory, process->exe, &process->python.runtime))
        looker->missing |= MISSING_PYTHON;
}

/* perf counts a period in the thread's own CPU time, and begins again whenever the period changes.
 * A thread that mostly queues could so go for seconds without a stack. Until it has one, it gets a
 * short period. */
static int64_t perf_period_ns(const Look *look, bool has_snapshot)
{
    const Thread *thread = look->thread;
    if (!look->in_detail)
        return 0;
    bool lacks_stack =
        look->state == 'R' && !has_snapshot && look->used.cpu_ns >= thread->stack_until_cpu_ns;
    bool is_starved = look->used.queue_ns - thread->used.queue_ns >
                      STARVED_FACTOR * (look->used.cpu_ns - thread->used.cpu_ns);
    return lacks_stack && (is_starved || thread->perf.period_ns == STARVED_PERIOD_NS)
               ? STARVED_PERIOD_NS
               : look->looker->period_ns;
}

/* perf reports a page fault only when it is over, so the samples that fell within the fault get
 * their file afterwards. */
static bool take_perf(Look *look, Faults *faults)
{
    Looker *looker = look->looker;
    Thread *thread = look->thread;
    bool has_snapshot = perf_take(&thread->perf, &looker->snapshot, faults);
    look->fault = faults->count ? faults->addresses[0] : 0;
    if (look->fault && thread->track->faults.count) {
        int64_t target = call_describe_fault(look->process, look->fault, &looker->description)
                             ? log_target(looker->log, &looker->description.target)
                             : 0;
        ARRAY_EACH (note, &thread->track->faults)
            (*note)->target = target ? target : (*note)->target;
        thread->track->faults.count = 0;
    }
    /* perf's buffer is locked memory, so a pool's threads that never work get none. */
    bool works = look->state == 'R' || look->used.major_faults != thread->used.major_faults ||
                 (thread->tid == look->process->pid && !thread->perf_round);
    if (!thread->perf.ring && works && look->in_detail)
        rings_request(looker, thread);
    perf_set_period(&thread->perf, perf_period_ns(look, has_snapshot));
    return has_snapshot;
}

/* Fills in the description, and the snapshot if it returns true. The thread may have woken. */
static bool read_call(Look *look)
{
    Looker *looker = look->looker;
    Thread *thread = look->thread;
    char text[256];
    bool readable = look_read(look, &thread->syscall, "syscall", text, sizeof text);
    thread->refusals = readable ? 0 : thread->refusals + 1;
    if (readable && text_starts_with(text, "running")) {
        look->state = 'R';
        return false;
    }
    if (readable) {
        call_describe(&looker->log->pending, looker->watch, look->process, &looker->memory, text,
                      &looker->description, &looker->snapshot);
    } else {
        looker->missing |= thread->refusals >= SURE_REFUSALS ? MISSING_SYSCALL : 0;
        proc_read(text, sizeof text, "/proc/%d/task/%d/wchan", look->process->pid, thread->tid);
        looker->description.target = (SampledTarget){.cause = call_cause_of_channel(text)};
    }
    if (look->state == 'T' || look->state == 't')
        looker->description.target = (SampledTarget){.cause = CAUSE_STOPPED};
    return readable;
}

/* False if the stack of the thread's last sample still stands. perf's clock runs only while the
 * thread does, so one that shares its CPU often has no new snapshot. */
static bool read_frames(const Look *look, bool has_snapshot)
{
    Looker *looker = look->looker;
    Thread *thread = look->thread;
    Frames *frames = &looker->frames, *python = &looker->python_frames;
    if (look->process->bash.read &&
        shell_frames(&look->process->bash, &looker->log->code, &looker->memory, frames)) {
        thread->stack_until_cpu_ns = 0;
        return true;
    }
    bool is_sound = python_frames(&look->process->python, &looker->log->code, &looker->memory,
                                  thread->inner_tid, &thread->python_state, python);
    looker->missing |= looker->memory.refused ? MISSING_MEMORY : 0;
    if (!has_snapshot && !thread->blocked && look->used.cpu_ns < thread->stack_until_cpu_ns &&
        is_sound && (!python->count || look->used.cpu_ns == thread->used.cpu_ns))
        return false;
    if (has_snapshot && (is_sound || thread->blocked))
        unwind(&look->process->space, &looker->memory, &looker->snapshot, python->count > 0,
               frames);
    /* A thread that still has no snapshot by then is in the kernel. */
    thread->stack_until_cpu_ns = frames->count && !thread->blocked
                                     ? look->used.cpu_ns + looker->period_ns + SNAPSHOT_SLACK_NS
                                     : 0;
    memcpy(frames->items + frames->count, python->items, python->count * sizeof(Frame));
    frames->count += python->count;
    looker->missing |= looker->memory.refused ? MISSING_MEMORY : 0;
    return true;
}

static int64_t read_mapped_bytes(const Look *look)
{
    WatchedProcess *process = look->process;
    char text[128];
    if (look->used.major_faults == look->thread->used.major_faults ||
        !proc_reread(&process->statm, process->pid, process->pid, "statm", text, sizeof text))
        return 0;
    int64_t before = process->shared_bytes;
    bool is_fresh = process->shared_ns >= look->thread->noted_ns - FRESH_NS;
    process->shared_ns = look->now_ns;
    process->shared_bytes = proc_number(text, 2) * getpagesize();
    return before && is_fresh ? process->shared_bytes - before : 0;
}

/* A fault whose address perf did not give counts as one window. */
static int64_t fetched_bytes(const Look *look, const Faults *faults)
{
    WatchedProcess *process = look->process;
    Thread *thread = look->thread;
    thread->counted_faults += (int64_t)faults->count;
    int64_t unseen = larger(look->used.major_faults - thread->counted_faults, 0);
    thread->counted_faults += unseen;
    int64_t bytes = unseen * FETCHED_WINDOW_BYTES;
    for (size_t i = 0; i < faults->count; i++)
        bytes += fetched_by_fault(&process->arena, &process->fetched, faults->addresses[i]);
    return bytes;
}

static int64_t read_bytes(const Look *look)
{
    char text[256];
    return look->in_detail && look_read(look, &look->thread->io, "io", text, sizeof text)
               ? or_zero(proc_labelled(text, "rchar:"))
               : look->thread->used.read_bytes;
}

/* System time comes in steps, and it takes two steps to show that a thread is mostly in the
 * kernel. */
static bool may_be_reading(Thread *thread, const Sample *sample)
{
    int64_t lead_ns = thread->system_excess_ns + sample->system_ns - sample->cpu_ns / 2;
    thread->system_excess_ns = smaller(larger(lead_ns, 0), 2 * (int64_t)SYSTEM_STEP_NS);
    return thread->system_excess_ns > SYSTEM_STEP_NS || sample->read_bytes >= MUCH_READ_BYTES;
}

/* Describes the file that a running thread is reading or paging in, if there is one. */
static bool find_reading(const Look *look, const Sample *sample)
{
    Description *description = &look->looker->description;
    bool may_be = may_be_reading(look->thread, sample);
    if (look->thread->blocked || !look->in_detail)
        return false;
    if (!look->fault || !call_describe_fault(look->process, look->fault, description))
        return may_be && describe_open_file(look->process, description);
    description->target.cause = CAUSE_PAGING;
    return true;
}

/* A thread that has gone on without a major fault was waiting for something else. */
static void track_fault(const Look *look, PendingSample *note, const SampledTarget *target)
{
    ThreadLog *track = look->thread->track;
    if (target && target->cause == CAUSE_PAGE_FAULT && !target->path)
        *ARRAY_PUSH(&look->looker->log->pending, &track->faults) = note;
    else if (target || note->sample.cpu_ns > MILLISECOND)
        track->faults.count = 0;
}

static void note_cpus(const Look *look, const Sample *sample)
{
    Looker *looker = look->looker;
    Thread *thread = look->thread;
    if (!thread->blocked)
        CPU_SET((size_t)thread->cpu, &looker->busy);
    thread->unnoted_queue_ns += sample->queue_ns;
    if (thread->unnoted_queue_ns < CPUS_QUEUE_NS || look->now_ns < thread->cpus_noted_ns)
        return;
    cpus_note(looker->log, looker->watch, look->process, thread, look->now_ns);
    thread->cpus_noted_ns = look->now_ns + larger(CPUS_EVERY_NS, 50 * looker->period_ns);
    thread->unnoted_queue_ns = 0;
}

void take_sample(Look *look)
{
    Looker *looker = look->looker;
    Thread *thread = look->thread;
    memory_begin(&looker->memory, look->process->pid);
    looker->frames.count = 0;
    if (look->in_detail)
        search_for_interpreter(look);
    Faults faults;
    bool has_snapshot = take_perf(look, &faults);
    if (look->state != 'R') {
        bool has_call = read_call(look);
        has_snapshot = look->state == 'R' ? has_snapshot : has_call;
    }
    thread->blocked = look->state != 'R';
    bool is_new = (!look->in_detail && !thread->blocked) || read_frames(look, has_snapshot);
    if (!look->in_detail)
        thread->stack_until_cpu_ns = 0;
    bool spins =
        is_new ? looker->frames.count && code_is_openmp(looker->frames.items->place->file->path)
               : thread->spins > 0;
    thread->spins = spins ? thread->spins + 1 : 0;

    look->used.read_bytes = read_bytes(look);
    Sample sample = {look->now_ns,
                     look->used.cpu_ns - thread->used.cpu_ns,
                     look->used.system_ns - thread->used.system_ns,
                     look->used.queue_ns - thread->used.queue_ns,
                     look->used.read_bytes - thread->used.read_bytes,
                     .mapped_bytes = read_mapped_bytes(look),
                     .fetched_bytes = fetched_bytes(look, &faults)};
    bool is_reading = find_reading(look, &sample);
    const SampledTarget *target =
        thread->blocked || is_reading ? &looker->description.target : NULL;
    track_fault(look,
                log_sample(looker->log, thread->track, &sample,
                           target ? log_target(looker->log, target) : 0,
                           is_new ? &looker->frames : NULL),
                target);
    note_cpus(look, &sample);
}
