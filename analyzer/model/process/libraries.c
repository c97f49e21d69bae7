#include "base/map.h"
#include "base/text.h"
#include "model/process/build.h"
#include "model/process/names.h"
#include "model/process/sorting.h"

static void start_library(Arena *arena, const Trace *trace, Library *library,
                          const TraceLibrary *traced)
{
    bool audited = trace->mode == MODE_AUDIT;
    const int64_t *totals = traced->totals;
    *library = (Library){
        .traced = traced,
        .path = traced->path,
        .name = text_basename(traced->path),
        .label = text_basename(traced->path),
        .filesystem = filesystem_name(arena, traced->filesystem),
        .failed_probes = audited && !(traced->flags & LIBRARY_INHERITED) ? 0 : UNKNOWN,
        .lazy_bindings = audited && known(trace->totals_ns) ? totals[TOTAL_LAZY_BINDINGS] : UNKNOWN,
        .bindings_to = audited && known(trace->totals_ns) ? totals[TOTAL_BINDINGS_TO] : UNKNOWN,
        .fat_binaries = totals[TOTAL_FAT_BINARIES] ? totals[TOTAL_FAT_BINARIES] : UNKNOWN,
        .kernels_registered = totals[TOTAL_FAT_BINARIES] ? totals[TOTAL_KERNELS] : UNKNOWN,
    };
    for (Step step = 0; step < STEP_COUNT; step++)
        library->steps[step] = (Cost){UNKNOWN, UNKNOWN, UNKNOWN};
}

static Cost *step_of(Process *process, const Span *span)
{
    if (!span || !span->library || span->kind < SPAN_SEARCH || span->kind > SPAN_CONSTRUCT)
        return NULL;
    return &process->libraries.items[span->library->index].steps[span->kind - SPAN_SEARCH];
}

static const Span *enclosing_dlopen(const Span *span)
{
    return span_is(span->parent, ROLE_DLOPEN) ? span->parent : NULL;
}

/* An extension's file is named for its module's last part: _C.cpython-312-x86_64-linux-gnu.so. */
static void note_import(Library *library, const Import *import)
{
    const char *dot = strrchr(import->module, '.'), *last = dot ? dot + 1 : import->module;
    library->imported_by = import;
    if (text_starts_with(library->name, last) && library->name[strlen(last)] == '.')
        library->label = import->module;
}

static void add_span(Process *process, const Span *span)
{
    Library *library = &process->libraries.items[span->library->index];
    Cost *cost = step_of(process, span);
    const Import *import = python_import_of(&process->python, span);
    if (import && cost && !known(cost->wall_ns) && !library->imported_by)
        note_import(library, import);
    if (span_is(span, ROLE_DLOPEN) && !library->requester)
        library->requester = process_library(process, span->caller);
    if (!cost)
        return;
    /* A span that never ended took an unknown time, not zero. */
    if (!span->open)
        figure_add(&cost->wall_ns, 0);
    if (known(span->cpu_ns)) {
        figure_add(&cost->cpu_ns, 0);
        figure_add(&cost->major_faults, 0);
    }
    library->opened_by = library->opened_by ? library->opened_by : enclosing_dlopen(span);
    if (span->kind != SPAN_SEARCH)
        return;
    figure_add(&library->failed_probes, (int64_t)span->probes.count);
    if (!library->found_by) {
        library->found_by = (SearchRule)(span->result & 0xff);
        library->requester = process_library(process, span->caller);
    }
}

static void add_slice(Cost *cost, const Slice *slice)
{
    int64_t own_ns = slice->aside_ns[ASIDE_OWN] + slice->aside_ns[ASIDE_BINDING];
    int64_t wall_ns = slice->end_ns - slice->start_ns - own_ns;
    if (!known(cost->wall_ns))
        return;
    figure_add(&cost->wall_ns, wall_ns);
    figure_add(&cost->major_faults, slice->major_faults);
    if (known(slice->cpu_ns))
        figure_add(&cost->cpu_ns, smaller(larger(slice->cpu_ns - own_ns, 0), wall_ns));
    else if (wall_ns > MILLISECOND)
        cost->cpu_ns = UNKNOWN;
}

static void take_out_sorting(const Process *process, Cost *cost, const Slice *slice)
{
    int64_t own_ns = slice->aside_ns[ASIDE_OWN];
    Piece piece = {slice->start_ns + own_ns, slice->end_ns,  or_zero(slice->cpu_ns) - own_ns,
                   slice->major_faults,      PHASE_RELOCATE, .span = slice->span};
    piece.cpu_ns = smaller(piece.cpu_ns, piece.end_ns - piece.start_ns);
    int64_t ns = sorting_ns(process, &piece);
    if (ns && known(cost->wall_ns)) {
        cost->wall_ns = larger(cost->wall_ns - ns, 0);
        cost->cpu_ns = smaller(cost->cpu_ns, cost->wall_ns);
    }
}

/* Without an auditor, the requester is the first library to name it, as it is for ld.so. */
static void infer_requesters(Process *process)
{
    Arena scratch = {0};
    Map needed_by = {0};
    ARRAY_EACH (library, &process->libraries) {
        const char *names[] = {library->traced->soname, library->name, library->path};
        for (size_t i = 0; i < COUNT_OF(names) && !library->requester; i++)
            library->requester = map_get(&needed_by, names[i]);
        ARRAY_EACH (name, &library->traced->needed) {
            void **first = map_at(&scratch, &needed_by, *name);
            *first = *first ? *first : library;
        }
    }
    arena_free(&scratch);
}

void build_libraries(Arena *arena, Process *process)
{
    const Trace *trace = process->trace;
    process->libraries.count = process->libraries.capacity = trace->libraries.count;
    process->libraries.items = arena_alloc(arena, trace->libraries.count, sizeof(Library));
    for (size_t i = 0; i < trace->libraries.count; i++)
        start_library(arena, trace, &process->libraries.items[i], trace->libraries.items[i]);
    ARRAY_EACH (span, &trace->spans)
        if ((*span)->library)
            add_span(process, *span);
    ARRAY_EACH (slice, &trace->slices) {
        const Span *span = slice->span;
        while (span && span->entry && span->entry->api == API_PROCESS)
            span = span->parent;
        Cost *cost = step_of(process, span);
        if (cost)
            add_slice(cost, slice);
        if (cost && span->kind == SPAN_RELOCATE)
            take_out_sorting(process, cost, slice);
    }
    ARRAY_EACH (kernel, &trace->kernels)
        if ((*kernel)->library && (*kernel)->library->index < process->libraries.count)
            process->libraries.items[(*kernel)->library->index].kernels_launched++;
    if (trace->mode != MODE_AUDIT || trace->forked)
        infer_requesters(process);
    /* The requesters must form a tree, even if the file is damaged. */
    ARRAY_EACH (library, &process->libraries)
        if (library->requester >= library)
            library->requester = NULL;
}
