#include "model/process/process.h"

#include "base/text.h"

#include "model/process/build.h"
#include "recording/placement.h"

enum {
    AGE_STEP_NS = 10 * MILLISECOND
};

/* If no other file records the exec, the origin is the moment at which ld.so began. Failing that,
 * it is estimated from the CPU time so far, and from the process's age, which may be up to one step
 * too high. */
static void find_origin(Process *process, const Origin *origin)
{
    const Trace *trace = process->trace;
    process->origin_ns = trace->start_ns;
    if (trace->forked || trace->mode == MODE_LAUNCHER)
        return;
    if (known(origin->exec_ns)) {
        process->origin_ns = origin->exec_ns;
        return;
    }
    int64_t least_ns = known(trace->loader_ns) ? trace->loader_ns : trace->cpu_ns;
    bool waited =
        known(trace->age_ns) && !trace->had_children && trace->age_ns - AGE_STEP_NS > least_ns;
    process->origin_ns -= waited ? trace->age_ns - AGE_STEP_NS / 2 : least_ns;
    process->origin_estimated = waited || !known(trace->loader_ns);
}

/* Builds a process that the shim never entered, from what the launcher saw. */
static void build_unseen(Arena *arena, Process *process)
{
    const Outcome *outcome = process->outcome;
    process->complete = outcome && !process->trace->damage;
    process->failed_probes = UNKNOWN;
    process->ending = !outcome                  ? ENDS_UNFINISHED
                      : known(outcome->main_ns) ? ENDS_AT_MAIN
                                                : ENDS_UNSEEN;
    process->startup_end_ns = !outcome                  ? process->origin_ns
                              : known(outcome->main_ns) ? outcome->main_ns
                                                        : outcome->end_ns;
    *ARRAY_PUSH(arena, &process->timeline) =
        (Piece){process->origin_ns, process->startup_end_ns, UNKNOWN, 0, .phase = PHASE_UNSEEN};
}

static void build_seen(Arena *arena, Process *process)
{
    const Trace *trace = process->trace;
    process->complete = !trace->damage && (known(trace->exit_ns) || known(trace->exec_ns));
    python_build(arena, trace, &process->python);
    build_libraries(arena, process);
    process->driver = process_find_library(process, "libcuda.so");
    build_directories(arena, process);
    build_calls(arena, process);
    build_milestones(process);
    build_span_phases(arena, process);
    build_timeline(arena, process);
    build_eager(arena, process);
    process->sites = arena_alloc(arena, trace->stacks.count, sizeof(Site));
    ARRAY_EACH (stack, &trace->stacks)
        if ((*stack)->frames.count)
            process->sites[(*stack)->index] =
                (Site){process_library(process, (*stack)->frames.items[0].library),
                       .offset = (*stack)->frames.items[0].offset};
}

static void tally_startup(Arena *arena, Process *process)
{
    Arena scratch = {0};
    process->startup =
        tally_of_process(arena, process, process->origin_ns, process->startup_end_ns);
    const LibraryTally *parts = tally_by_library(&scratch, &process->startup, process);
    ARRAY_EACH (library, &process->libraries)
        library->startup_ns = parts[library->traced->index].ns;
    arena_free(&scratch);
}

Process *process_build(Arena *arena, const Trace *trace, const Origin *origin)
{
    Process *process = ARENA_NEW(arena, Process);
    const char *exe = pairs_get(&trace->facts, "exe"), *host = pairs_get(&trace->facts, "host");
    *process = (Process){
        .trace = trace,
        .launcher = origin->launcher,
        .outcome = origin->launcher && origin->is_last ? origin->launcher->outcome : NULL,
        .exe = exe ? exe : "",
        .host = host ? host : "",
        .rank = placement_of(&trace->variables).rank,
        .python = {.path_length = UNKNOWN, .finished_ns = UNKNOWN},
        .launched_ns = origin->launcher ? origin->launcher->start_ns : UNKNOWN,
    };
    find_origin(process, origin);
    if (trace->mode == MODE_LAUNCHER)
        build_unseen(arena, process);
    else
        build_seen(arena, process);
    if (!origin->skim)
        tally_startup(arena, process);
    build_notes(arena, process, origin);
    return process;
}

Owner piece_owner(const Piece *piece)
{
    if (piece->package && (phase_is_import(piece->phase) || !piece->library))
        return piece->phase == PHASE_FIRSTCALL ? (Owner){0}
                                               : (Owner){OWNER_PACKAGE, piece->package, NULL};
    const Library *library = piece->library;
    return library ? (Owner){OWNER_LIBRARY, library->label, library->path} : (Owner){0};
}

void piece_moment(const Piece *piece, int64_t start_ns, int64_t end_ns, Moment *moment)
{
    *moment = (Moment){start_ns,
                       end_ns,
                       .piece = piece,
                       .span = piece->span,
                       .phase = piece->phase,
                       .estimated = piece->estimated};
    if (piece->library || piece->package)
        moment->owner = piece_owner(piece);
}

/* A process that is killed in the middle of its work is often in a launch or a wait, which is no
 * set-up. A dlopen that has loaded nothing may have returned unseen. */
bool process_is_stuck(const Process *process)
{
    if (process->ending == ENDS_UNFINISHED || process->complete)
        return process->ending == ENDS_UNFINISHED;
    ARRAY_EACH (span, &process->trace->spans)
        if ((*span)->open && !((*span)->flags & SPAN_UNWATCHED && !(*span)->library) &&
            process->span_phases && phase_is(process->span_phases[(*span)->index], TRAIT_SET_UP))
            return true;
    return false;
}

const Library *process_find_library(const Process *process, const char *prefix)
{
    ARRAY_EACH (library, &process->libraries)
        if (text_starts_with(library->name, prefix))
            return library;
    return NULL;
}

const Call *process_find_call(const Process *process, const char *name)
{
    ARRAY_EACH (call, &process->calls)
        if (text_equal(call->name, name))
            return call;
    return NULL;
}

const Site *process_site(const Process *process, const Span *span)
{
    while (span && span->entry && !span->stack)
        span = span->parent;
    const Site *site =
        span && span->stack && process->sites ? &process->sites[span->stack->index] : NULL;
    return site && site->library ? site : NULL;
}

const char *process_span_name(Arena *arena, const Process *process, const Span *span)
{
    const Library *library = process_library(process, span->library);
    const char *name = library       ? library->label
                       : *span->text ? text_basename(span->text)
                                     : "a library";
    switch (span->kind) {
    case SPAN_SEARCH:
        return arena_printf(arena, "the search for %s", name);
    case SPAN_MAP:
        return arena_printf(arena, "the mapping of %s", name);
    case SPAN_RELOCATE:
        return arena_printf(arena, "the relocation of %s", name);
    case SPAN_CONSTRUCT:
        return arena_printf(arena, "the constructors of %s", name);
    case SPAN_CALL:
        return span_is(span, ROLE_DLOPEN) && (library || *span->text)
                   ? arena_printf(arena, "%s of %s", span->entry->name, name)
                   : span->entry->name;
    default:
        return span_is_python(span) ? python_span_name(arena, &process->python, span)
                                    : "a step that this firstcall does not know";
    }
}

static const char *version_text(Arena *arena, const Process *process, const char *fact,
                                const char *suffix)
{
    int64_t version = pairs_number(&process->trace->facts, fact);
    return known(version) ? arena_printf(arena, "%lld.%lld%s", (long long)version / 1000,
                                         (long long)version % 1000 / 10, suffix)
                          : NULL;
}

const char *process_runtime_version(Arena *arena, const Process *process)
{
    const char *asked = version_text(arena, process, "runtime_version", "");
    const Library *shared = process_find_library(process, "libcudart.so.");
    if (asked || shared)
        return asked ? asked : shared->name + strlen("libcudart.so.");
    return version_text(arena, process, "requested_version", " or later");
}

const char *process_driver_version(Arena *arena, const Process *process)
{
    return version_text(arena, process, "driver_version", "");
}

int64_t process_ns_after_startup(const Process *process)
{
    return process->trace->last_ns - process->startup_end_ns;
}
