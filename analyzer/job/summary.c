#include "job/summary.h"

#include "base/keyed.h"
#include "base/text.h"

enum {
    COSTS_KEPT = 12
};

#define LONGEST_COST_NS ((INT64_C(1) << 56) - 1)

static LibraryCost *pack_libraries(Arena *arena, const LibraryTally *all, const Process *process)
{
    LibraryCost *costs = arena_alloc(arena, process->libraries.count, sizeof *costs), *cost = costs;
    ARRAY_EACH (library, &process->libraries) {
        const LibraryTally *own = &all[library->traced->index];
        if (library_is(library, LIBRARY_SHIM))
            continue;
        cost->ns = (uint64_t)smaller(own->ns, LONGEST_COST_NS) & LONGEST_COST_NS;
        Phase most = 0;
        int64_t most_ns = 0;
        for (Phase phase = 0; phase < PHASE_COUNT; phase++)
            if (own->phase_ns[phase] > most_ns)
                most_ns = own->phase_ns[most = phase];
        (cost++)->phase = (uint8_t)most;
    }
    return costs;
}

static int by_cost(const void *left, const void *right)
{
    const NamedCost *a = left, *b = right;
    return a->ns != b->ns ? ORDER(b->ns, a->ns) : strcmp(a->name, b->name);
}

static NamedCosts pack_packages(Pool *pool, const Tally *tally)
{
    Arena scratch = {0};
    NamedCosts all = {0}, kept = {0};
    Map places = {0};
    ARRAY_EACH (share, &tally->shares) {
        if (share->owner.kind != OWNER_PACKAGE || share->phase == PHASE_MPI_INIT)
            continue;
        NamedCost *cost = KEYED_ITEM(&scratch, &all, &scratch, &places, share->owner.name);
        *cost = (NamedCost){share->owner.name, cost->ns + share->ns};
    }
    ARRAY_SORT(&all, by_cost);
    size_t count = all.count < COSTS_KEPT ? all.count : COSTS_KEPT;
    RESERVE(pool->arena, &kept, count);
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(pool->arena, &kept) =
            (NamedCost){pool_text(pool, all.items[i].name), all.items[i].ns};
    arena_free(&scratch);
    return kept;
}

static const int64_t *pack_later(Arena *arena, const Tally *later)
{
    static const int64_t none[PHASE_COUNT];
    if (!tally_trait_ns(later, TRAIT_SET_UP))
        return none;
    int64_t *phase_ns = arena_alloc(arena, PHASE_COUNT, sizeof *phase_ns);
    ARRAY_EACH (share, &later->phases)
        phase_ns[share->phase] = phase_is(share->phase, TRAIT_SET_UP) ? share->ns : 0;
    return phase_ns;
}

void summary_set_wait(Pool *pool, Summary *summary, const Wait *wait)
{
    RankWait *packed = summary->wait =
        summary->wait ? summary->wait : ARENA_NEW(pool->arena, RankWait);
    *packed =
        (RankWait){wait->end.kind,
                   wait->window.from == FROM_LAUNCH,
                   wait->total_ns,
                   wait->tally.queued_ns,
                   wait->end_ns - wait->tree->subject->seen_ns,
                   .later_ns = pack_later(pool->arena, &wait->later),
                   .library_costs = pack_libraries(pool->arena, wait->libraries, wait->subject),
                   .packages = pack_packages(pool, &wait->tally)};
    ARRAY_EACH (share, &wait->tally.phases) {
        packed->phase_ns[share->phase] = share->ns;
        packed->estimated[share->phase] = share->estimated_ns > 0;
    }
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

static void keep_progress(const Process *process, Summary *summary)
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

static void keep_node(Pool *pool, const Node *node, const char *directory, Summary *summary)
{
    Node *kept = &summary->node;
    *kept = *node;
    kept->parent = kept->before = kept->after = NULL;
    kept->children = (__typeof__(kept->children)){0};
    kept->process = NULL;
    kept->command = kept->name = pool_text(pool, node->name);
    kept->exe = pool_text(pool, node->exe);
    kept->host = pool_text(pool, node->host);
    kept->stopped = pool_text(pool, node->stopped);
    kept->exec_path = pool_text(pool, node->exec_path);
    kept->directory = pool_text(pool, directory);
    kept->batch_id = summary->place.batch_id;
    RESERVE(pool->arena, &kept->events, node->events.count);
    for (size_t i = 0; i < node->events.count; i++) {
        kept->events.items[i] = node->events.items[i];
        kept->events.items[i].program = pool_text(pool, node->events.items[i].program);
    }
}

static bool sets_window(const Trace *launcher)
{
    return launcher && (pairs_get(&launcher->facts, WINDOW_FACT_FROM) ||
                        pairs_get(&launcher->facts, WINDOW_FACT_UNTIL) ||
                        pairs_get(&launcher->facts, WINDOW_FACT_STOPPED));
}

Summary *summary_make(Pool *pool, const Process *process, const Node *node, const char *directory)
{
    const Trace *trace = process->trace;
    const char *array = process_variable(process, "SLURM_ARRAY_JOB_ID");
    const char *array_task = process_variable(process, "SLURM_ARRAY_TASK_ID");
    char array_id[64];
    snprintf(array_id, sizeof array_id, "%s_%s", array ? array : "", array_task ? array_task : "");
    Summary *summary = ARENA_NEW(pool->arena, Summary);
    *summary = (Summary){
        .place = pool_placement(pool, trace),
        .array_id = array && array_task ? pool_text(pool, array_id) : NULL,
        .node_name = pool_text(pool, process_variable(process, "SLURMD_NODENAME")),
        .sample = pool_text(pool, process_variable(process, "FIRSTCALL_RANKS")),
        .damage = pool_text(pool, trace->damage),
        .is_task = pairs_number(&trace->variables, "SLURM_TASK_PID") == trace->pid,
        .has_terminal = process_variable(process, "SLURM_PTY_PORT") != NULL,
        .quick_dropped = process_variable(process, "FIRSTCALL_MIN_MS") != NULL,
        .has_launcher = process->launcher != NULL,
        .sets_window = sets_window(process->launcher),
        .is_stuck = process_is_stuck(process),
        .gpus_listed = process_variable(process, "CUDA_VISIBLE_DEVICES") != NULL,
        .ending = process->ending,
        .libraries = pool_list(pool, process),
        .failed_probes = process->failed_probes,
        .context_ready_ns = UNKNOWN,
    };
    keep_node(pool, node, directory, summary);
    keep_progress(process, summary);
    keep_arrivals(pool, process, summary);
    keep_costs(pool, process, summary);
    keep_gpus(pool, trace, summary);
    return summary;
}

Summary *summary_above(const Summary *summary)
{
    const Node *node = &summary->node;
    do
        node = node->adopted ? NULL : tree_above(node);
    while (node && !node->file);
    return summary_of(node);
}

const Summary *summary_launch(const Summary *summary)
{
    const Summary *launch = NULL;
    for (; summary; summary = summary_above(summary))
        launch = summary->node.launched ? summary : launch;
    return launch;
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
