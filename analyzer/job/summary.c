#include "job/summary.h"

#include <sys/wait.h>

#include "base/keyed.h"
#include "base/text.h"

enum {
    COSTS_KEPT = 12
};

#define LONGEST_COST_NS ((INT64_C(1) << 56) - 1)

/* The timeline up to `end_ns`, added up. A Budget would cost several times as much to make. */
static const Breakdown *break_down(Arena *arena, const Process *process, int64_t end_ns,
                                   int64_t *total_ns)
{
    Arena scratch = {0};
    Breakdown *parts = ARENA_NEW(arena, Breakdown);
    int64_t(*by_phase)[PHASE_COUNT] =
        arena_alloc(&scratch, process->libraries.count, sizeof *by_phase);
    LibraryCost *costs = parts->library_costs =
        arena_alloc(arena, process->libraries.count, sizeof *costs);
    *total_ns = 0;
    ARRAY_EACH (piece, &process->timeline) {
        int64_t whole_ns = piece->end_ns - piece->start_ns;
        int64_t ns = larger(smaller(end_ns - piece->start_ns, whole_ns), 0);
        if (piece->phase < PHASE_CUDA_CALLS)
            parts->later_ns[piece->phase] += whole_ns - ns;
        if (!ns)
            continue;
        *total_ns += ns;
        parts->phase_ns[piece->phase] += ns;
        parts->estimated_phases |= piece->estimated ? 1U << piece->phase : 0;
        if (!piece->library)
            continue;
        LibraryCost *cost = &costs[piece->library->traced->index];
        int64_t *own_ns = by_phase[piece->library->traced->index];
        own_ns[piece->phase] += ns;
        cost->ns = (uint64_t)smaller((int64_t)cost->ns + ns, LONGEST_COST_NS) & LONGEST_COST_NS;
        if (own_ns[piece->phase] > own_ns[cost->phase])
            cost->phase = (uint8_t)piece->phase;
    }
    size_t kept = 0;
    ARRAY_EACH (library, &process->libraries)
        if (!library_is(library, LIBRARY_SHIM))
            costs[kept++] = costs[library->traced->index];
    arena_free(&scratch);
    return parts;
}

static int by_cost(const void *left, const void *right)
{
    const NamedCost *a = left, *b = right;
    return a->ns != b->ns ? ORDER(b->ns, a->ns) : strcmp(a->name, b->name);
}

static void keep_packages(Pool *pool, const Process *process, int64_t end_ns, Summary *summary)
{
    Arena scratch = {0};
    NamedCosts all = {0};
    Map places = {0};
    ARRAY_EACH (piece, &process->timeline) {
        /* mpi4py calls MPI_Init as it is imported, but does not make it wait. */
        bool is_own = piece->phase != PHASE_FIRSTCALL && piece->phase != PHASE_MPI_INIT;
        if (!piece->package || piece->start_ns >= end_ns || !is_own)
            continue;
        NamedCost *cost = KEYED_ITEM(&scratch, &all, &scratch, &places, piece->package);
        *cost = (NamedCost){piece->package,
                            cost->ns + smaller(piece->end_ns, end_ns) - piece->start_ns};
    }
    ARRAY_SORT(&all, by_cost);
    size_t count = all.count < COSTS_KEPT ? all.count : COSTS_KEPT;
    RESERVE(pool->arena, &summary->packages, count);
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(pool->arena, &summary->packages) =
            (NamedCost){pool_text(pool, all.items[i].name), all.items[i].ns};
    arena_free(&scratch);
}

static void keep_wait(Pool *pool, const Process *process, WindowEnd end, Summary *summary)
{
    summary->end = end.kind;
    summary->startup_parts = summary->wait_parts =
        break_down(pool->arena, process, process->startup_end_ns, &summary->startup_ns);
    summary->own_wait_ns = summary->startup_ns;
    if (end.ns != process->startup_end_ns)
        summary->wait_parts = break_down(pool->arena, process, end.ns, &summary->own_wait_ns);
    keep_packages(pool, process, end.ns, summary);
}

static void keep_costs(Pool *pool, const Process *process, Summary *summary)
{
    RESERVE(pool->arena, &summary->directories, process->directories.count);
    ARRAY_EACH (directory, &process->directories) {
        Directory *kept = ARRAY_PUSH(pool->arena, &summary->directories);
        *kept = *directory;
        kept->path = pool_text(pool, directory->path);
    }
    size_t calls = process->calls.count < COSTS_KEPT ? process->calls.count : COSTS_KEPT;
    RESERVE(pool->arena, &summary->calls, calls);
    for (const Call *call = process->calls.items; summary->calls.count < calls; call++)
        *ARRAY_PUSH(pool->arena, &summary->calls) =
            (NamedCost){pool_text(pool, call->name),
                        call->first && call->first->open ? UNKNOWN : call->total_ns};
}

const Span *rendezvous_call(const Process *process, Rendezvous kind)
{
    /* Neither MPI_Session_init nor ncclCommInitAll waits for another process. */
    static const char *const prefixes[] = {
        [RENDEZVOUS_MPI] = "MPI_Init", [RENDEZVOUS_NCCL] = "ncclCommInitRank"};
    const Span *first = NULL;
    ARRAY_EACH (call, &process->calls)
        if (call->first && text_starts_with(call->name + (*call->name == 'P'), prefixes[kind]) &&
            (!first || call->first->start_ns < first->start_ns))
            first = call->first;
    return first;
}

static void keep_arrivals(Pool *pool, const Process *process, Summary *summary)
{
    for (Rendezvous kind = 0; kind < RENDEZVOUS_COUNT; kind++) {
        const Span *call = rendezvous_call(process, kind);
        if (call)
            summary->arrivals[kind] = (Arrival){
                pool_text(pool, call->entry->name + (*call->entry->name == 'P')),
                call->start_ns - process->origin_ns, call->end_ns - call->start_ns, call->open};
    }
}

/* A rank is on the GPUs that it gave work to or, before it has given any, made a context on. */
static void keep_gpus(Pool *pool, const Trace *trace, Summary *summary)
{
    bool any_work = false;
    ARRAY_EACH (device, &trace->devices)
        any_work |= (*device)->work > 0;
    RESERVE(pool->arena, &summary->gpus, trace->devices.count);
    ARRAY_EACH (each, &trace->devices) {
        const TraceDevice *device = *each;
        if (device->uuid[strspn(device->uuid, "0")])
            *ARRAY_PUSH(pool->arena, &summary->gpus) =
                (GpuSeen){pool_text(pool, device->uuid), pool_text(pool, device->name), device->mps,
                          any_work ? device->work > 0 : device->contexts > 0};
    }
}

static void keep_progress(const Process *process, WindowEnd end, Summary *summary)
{
    const Trace *trace = process->trace;
    summary->interest = (trace->forked || known(trace->exec_ns) ? 0U : INTEREST_OWN_IMAGE) |
                        (process->first_call.span ? INTEREST_CUDA : 0U) |
                        (process->ending == ENDS_WITH_WORK ? INTEREST_GPU_WORK : 0U);
    ARRAY_EACH (each, &trace->spans) {
        const Span *span = *each;
        if (span_is(span, ROLE_MPI))
            summary->interest |= INTEREST_MPI;
        if (span_is(span, ROLE_CONTEXT) && !span->open && !known(summary->context_ready_ns))
            summary->context_ready_ns = span->end_ns;
        summary->in_set_up |= !process->complete && span->open && !(span->flags & SPAN_UNWATCHED) &&
                              span->start_ns <= end.ns && process->span_phases &&
                              process->span_phases[span->index] < PHASE_CUDA_CALLS;
    }
}

static Placement pool_placement(Pool *pool, const Trace *trace)
{
    Placement place = placement_of(&trace->variables);
    place.launch_id = pool_text(pool, place.launch_id);
    place.batch_id = pool_text(pool, place.batch_id);
    place.step_id = pool_text(pool, place.step_id);
    return place;
}

Summary *summary_make(Pool *pool, const Process *process, const Window *window)
{
    const Trace *trace = process->trace;
    const char *stopped = process->stopped ? process->stopped : "where the shim cannot see";
    const char *array = process_variable(process, "SLURM_ARRAY_JOB_ID");
    const char *array_task = process_variable(process, "SLURM_ARRAY_TASK_ID");
    char array_id[64];
    snprintf(array_id, sizeof array_id, "%s_%s", array ? array : "", array_task ? array_task : "");
    WindowEnd end = window_end_in(process, window);
    Summary *summary = ARENA_NEW(pool->arena, Summary);
    *summary = (Summary){
        .file = trace->file,
        .exe = pool_text(pool, process->exe),
        .host = pool_text(pool, process->host),
        .place = pool_placement(pool, trace),
        .array_id = array && array_task ? pool_text(pool, array_id) : NULL,
        .node_name = pool_text(pool, process_variable(process, "SLURMD_NODENAME")),
        .is_task = pairs_number(&trace->variables, "SLURM_TASK_PID") == trace->pid,
        .has_terminal = process_variable(process, "SLURM_PTY_PORT") != NULL,
        .duty = duty_of(process),
        .pid = trace->pid,
        .parent_pid = trace->parent_pid,
        .session = pairs_number(&trace->facts, "session"),
        .real_time_ns = trace->real_time_ns - (trace->start_ns - process->origin_ns),
        .execs = known(trace->exec_ns),
        .last_ns = trace->last_ns,
        .seen_ns = trace->start_ns,
        .launched = known(process->launched_ns),
        .sample = pool_text(pool, process_variable(process, "FIRSTCALL_RANKS")),
        .quick_dropped = process_variable(process, "FIRSTCALL_MIN_MS") != NULL,
        .damage = pool_text(pool, trace->damage),
        .stopped = process->complete ? NULL : pool_text(pool, stopped),
        .from_exec = window->from == FROM_EXEC,
        .wait_status =
            process->outcome
                ? (int)process->outcome->wait_status
                : W_EXITCODE((int)(or_zero(pairs_number(&trace->facts, "exit_status")) & 0xff), 0),
        .ending = process->ending,
        .libraries = pool_list(pool, process),
        .failed_probes = process->failed_probes,
        .gpus_listed = process_variable(process, "CUDA_VISIBLE_DEVICES") != NULL,
        .context_ready_ns = UNKNOWN,
    };
    keep_progress(process, end, summary);
    keep_wait(pool, process, end, summary);
    keep_arrivals(pool, process, summary);
    keep_costs(pool, process, summary);
    keep_gpus(pool, trace, summary);
    return summary;
}

bool summary_is_of_job(const Summary *summary, const char *id)
{
    Arena scratch = {0};
    const char *batch = summary->place.batch_id, *array = summary->array_id;
    const char *whole = placement_job_id(&scratch, &summary->place);
    bool is_so = text_equal(id, batch) || text_equal(id, whole);
    /* PBS puts its server's name after the number. */
    is_so |= batch && text_starts_with(batch, arena_printf(&scratch, "%s.", id));
    if (array && batch)
        is_so |= text_equal(id, array) ||
                 text_starts_with(array, arena_printf(&scratch, "%s_", id)) ||
                 text_equal(id, arena_printf(&scratch, "%s%s", array, whole + strlen(batch)));
    arena_free(&scratch);
    return is_so;
}
