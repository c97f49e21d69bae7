#include "job/summary.h"

#include <inttypes.h>

#include "base/text.h"
#include "model/names.h"

enum {
    CALLS_KEPT = 12
};

#define LONGEST_COST_NS ((INT64_C(1) << 56) - 1)

/* Makes room for exactly this many, where ARRAY_PUSH alone would take up to twice as much. */
#define RESERVE(arena, array, room) \
    ((array)->items = arena_alloc(arena, room, sizeof *(array)->items), (array)->capacity = (room))

const char *pool_text(Pool *pool, const char *text)
{
    if (!text)
        return NULL;
    void **place = map_at(pool->arena, &pool->texts, text);
    return *place = *place ? *place : arena_strdup(pool->arena, text);
}

static const LibraryFile *pool_library(Pool *pool, Arena *scratch, const Library *library)
{
    const char *build_id = library->traced->build_id;
    void **place = map_at(pool->arena, &pool->libraries,
                          arena_printf(scratch, "%s %" PRIx32 " %s", build_id,
                                       library->traced->filesystem, library->path));
    if (!*place) {
        LibraryFile *file = *place = ARENA_NEW(pool->arena, LibraryFile);
        *file = (LibraryFile){pool_text(pool, library->path), pool_text(pool, build_id),
                              pool_text(pool, library->filesystem),
                              filesystem_is_remote(library->traced->filesystem)};
    }
    return *place;
}

static bool is_same_file(const LibraryFile *file, const Library *library)
{
    return text_equal(file->path, library->path) &&
           text_equal(file->build_id, library->traced->build_id) &&
           text_equal(file->filesystem, library->filesystem);
}

/* Most ranks load what the one before them did, which spares the look-ups. */
static const LibraryList *pool_list(Pool *pool, const Process *process)
{
    Arena scratch = {0};
    LibraryList list = {0};
    const LibraryList *last = pool->last_list;
    uint64_t hash = 0;
    ARRAY_EACH (library, &process->libraries) {
        if (library_is(library, LIBRARY_SHIM))
            continue;
        const LibraryFile *file = last && list.count < last->count ? last->items[list.count] : NULL;
        if (!file || !is_same_file(file, library))
            file = pool_library(pool, &scratch, library);
        *ARRAY_PUSH(&scratch, &list) = file;
        hash = (hash ^ hash >> 29 ^ (uintptr_t)file) * 0x9e3779b97f4a7c15U;
    }
    void **place =
        map_at(pool->arena, &pool->lists, arena_printf(&scratch, "%zu %" PRIx64, list.count, hash));
    if (!*place) {
        LibraryList *kept = *place = ARENA_NEW(pool->arena, LibraryList);
        RESERVE(pool->arena, kept, list.count);
        ARRAY_EACH (file, &list)
            *ARRAY_PUSH(pool->arena, kept) = *file;
    }
    arena_free(&scratch);
    return pool->last_list = *place;
}

static void keep_libraries(Pool *pool, const Process *process, Summary *summary)
{
    summary->libraries = pool_list(pool, process);
    LibraryCost *costs = summary->library_costs =
        arena_alloc(pool->arena, process->libraries.count, sizeof *costs);
    /* Shares come largest first, so the last to be written is the largest. */
    for (size_t i = process->startup.shares.count; i--;) {
        const Share *share = &process->startup.shares.items[i];
        if (share->library)
            costs[share->library->traced->index].phase = (uint8_t)share->phase;
    }
    size_t kept = 0;
    ARRAY_EACH (library, &process->libraries) {
        if (library_is(library, LIBRARY_SHIM))
            continue;
        costs[kept] = costs[library->traced->index];
        costs[kept++].startup_ns =
            (uint64_t)smaller(library->startup_ns, LONGEST_COST_NS) & LONGEST_COST_NS;
    }
}

static void keep_costs(Pool *pool, const Process *process, Summary *summary)
{
    ARRAY_EACH (share, &process->startup.phases) {
        summary->phase_ns[share->phase] = share->cost.wall_ns;
        summary->estimated_phases |= share->estimated_ns ? 1U << share->phase : 0;
    }
    ARRAY_EACH (share, &process->later.phases)
        summary->later_ns[share->phase] = share->cost.wall_ns;
    RESERVE(pool->arena, &summary->directories, process->directories.count);
    ARRAY_EACH (directory, &process->directories) {
        Directory *kept = ARRAY_PUSH(pool->arena, &summary->directories);
        *kept = *directory;
        kept->path = pool_text(pool, directory->path);
    }
    size_t calls = process->calls.count < CALLS_KEPT ? process->calls.count : CALLS_KEPT;
    RESERVE(pool->arena, &summary->calls, calls);
    for (const Call *call = process->calls.items; summary->calls.count < calls; call++)
        *ARRAY_PUSH(pool->arena, &summary->calls) =
            (CallCost){pool_text(pool, call->name), call->total_ns};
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
        summary->in_set_up |= !process->complete && span->open && !(span->flags & SPAN_UNWATCHED) &&
                              process->span_phases &&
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

Summary *summary_make(Pool *pool, const Process *process)
{
    const Trace *trace = process->trace;
    const char *stopped = process->stopped ? process->stopped : "where the shim cannot see";
    Summary *summary = ARENA_NEW(pool->arena, Summary);
    *summary = (Summary){
        .file = trace->file,
        .exe = pool_text(pool, process->exe),
        .host = pool_text(pool, process->host),
        .place = pool_placement(pool, trace),
        .duty = duty_of(process),
        .pid = trace->pid,
        .parent_pid = trace->parent_pid,
        .session = pairs_number(&trace->facts, "session"),
        .real_time_ns = trace->real_time_ns - (trace->start_ns - process->origin_ns),
        .launched = known(process->launched_ns),
        .sample = pool_text(pool, process_variable(process, "FIRSTCALL_RANKS")),
        .quick_dropped = process_variable(process, "FIRSTCALL_MIN_MS") != NULL,
        .damage = pool_text(pool, trace->damage),
        .stopped = process->complete ? NULL : pool_text(pool, stopped),
        .ending = process->ending,
        .startup_ns = process->startup.total_ns,
        .failed_probes = process->failed_probes,
        .gpus_listed = process_variable(process, "CUDA_VISIBLE_DEVICES") != NULL,
        .context_ready_ns = UNKNOWN,
    };
    keep_progress(process, summary);
    keep_libraries(pool, process, summary);
    keep_costs(pool, process, summary);
    keep_gpus(pool, trace, summary);
    return summary;
}
