/* The tables that a page prints under a timeline: its libraries, calls and kernels. */
#include "base/text.h"
#include "base/values.h"
#include "model/process/names.h"
#include "view/timeline.h"
#include "view/words.h"

typedef struct {
    const Library *library;
    LibraryTally tally; /* in the focus */
    int64_t later_ns;
} Entry;

static int by_own_time(const void *left, const void *right)
{
    const Entry *a = *(Entry *const *)left, *b = *(Entry *const *)right;
    return a->tally.ns != b->tally.ns ? ORDER(b->tally.ns, a->tally.ns) : ORDER(a, b);
}

static Entry *make_entries(Arena *arena, const Focus *focus)
{
    const Process *process = focus->process;
    Entry *entries = arena_alloc(arena, process->libraries.count, sizeof *entries);
    const LibraryTally *own = tally_by_library(arena, &focus->tally, process);
    const LibraryTally *later = tally_by_library(arena, &focus->later, process);
    for (size_t i = 0; i < process->libraries.count; i++)
        entries[i] = (Entry){&process->libraries.items[i], own[i], later[i].ns};
    return entries;
}

/* Columns that add up to the library's part of the focus. The budget has the driver's four steps as
 * one phase. */
static void set_costs(json_t *row, const Entry *entry, bool is_driver)
{
    static const struct {
        const char *key;
        Phase phase;
    } steps[STEP_COUNT] = {{"search_ns", PHASE_SEARCH},
                           {"map_ns", PHASE_MAP},
                           {"relocate_ns", PHASE_RELOCATE},
                           {"init_ns", PHASE_CONSTRUCTORS}};
    const Library *library = entry->library;
    int64_t device_code_ns =
        entry->tally.phase_ns[PHASE_DEVICE_CODE] + entry->tally.phase_ns[PHASE_JIT];
    int64_t other_ns = entry->tally.ns - device_code_ns;
    for (Step step = 0; step < STEP_COUNT; step++) {
        int64_t ns = entry->tally.phase_ns[steps[step].phase];
        if (is_driver && entry->tally.phase_ns[PHASE_DRIVER_LOAD])
            ns = smaller(or_zero(library->steps[step].wall_ns), other_ns);
        set_figure(row, steps[step].key, ns || known(library->steps[step].wall_ns) ? ns : UNKNOWN);
        other_ns -= ns;
    }
    set_figure(row, "startup_ns", entry->tally.ns);
    set_figure(row, "device_code_ns", device_code_ns);
    set_figure(row, "other_ns", other_ns);
    set_figure(row, "later_ns", entry->later_ns);
    set_flag(row, "estimated", entry->tally.estimated_ns > 0);
    bool other_estimated = false;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        other_estimated |= phase != PHASE_DEVICE_CODE && entry->tally.estimated[phase];
    set_flag(row, "device_code_estimated", entry->tally.estimated[PHASE_DEVICE_CODE]);
    set_flag(row, "other_estimated", other_estimated);
}

/* The next row of the table, or NULL once it is full. */
static json_t *next_row(json_t *rows, size_t most_rows)
{
    return json_array_size(rows) < most_rows ? append_object(rows) : NULL;
}

static void set_libraries(Arena *arena, json_t *timeline, const Focus *focus, size_t most_rows)
{
    const Process *process = focus->process;
    Entry *entries = make_entries(arena, focus);
    ARRAY(Entry *) sorted = {0};
    ARRAY_EACH (library, &process->libraries)
        if (!library_is(library, LIBRARY_SHIM))
            *ARRAY_PUSH(arena, &sorted) = &entries[library->traced->index];
    ARRAY_SORT(&sorted, by_own_time);
    set_figure(timeline, "libraries_count", (int64_t)sorted.count);
    json_t *rows = set_array(timeline, "libraries");
    ARRAY_EACH (entry, &sorted) {
        const Library *library = (*entry)->library;
        json_t *row = next_row(rows, most_rows);
        if (!row)
            break;
        set_text(row, "name", library->label);
        set_text(row, "path", library->path);
        set_costs(row, *entry, library == process->driver);
        set_figure(row, "failed_probes", library->failed_probes);
        set_text(row, "requester", library->requester ? library->requester->name : NULL);
        set_text(row, "found_by", search_rule_name(library->found_by));
        set_text(row, "filesystem", library->filesystem);
    }
}

static void set_calls(Arena *arena, json_t *timeline, const Process *process, size_t most_rows)
{
    set_figure(timeline, "calls_count", (int64_t)process->calls.count);
    json_t *rows = set_array(timeline, "calls");
    ARRAY_EACH (call, &process->calls) {
        json_t *row = next_row(rows, most_rows);
        if (!row)
            break;
        set_text(row, "name", call->name);
        set_figure(row, "count", call->count);
        set_figure(row, "errors", call->errors);
        set_figure(row, "first_ns", call->first_ns);
        set_figure(row, "later_ns", call->later_mean_ns);
        set_figure(row, "max_ns", call->max_ns);
        set_figure(row, "total_ns", call->total_ns);
        set_flag(row, "estimated", call->estimated);
        set_text(row, "site", site_name(arena, process_site(process, call->first)));
    }
}

static int by_first_launch(const void *left, const void *right)
{
    const TraceKernel *a = *(TraceKernel *const *)left, *b = *(TraceKernel *const *)right;
    return a->first_ns != b->first_ns ? ORDER(b->first_ns, a->first_ns) : ORDER(a->id, b->id);
}

static void set_kernels(Arena *arena, json_t *timeline, const Process *process, size_t most_rows)
{
    ARRAY(const TraceKernel *) sorted = {0};
    ARRAY_EACH (kernel, &process->trace->kernels)
        *ARRAY_PUSH(arena, &sorted) = *kernel;
    ARRAY_SORT(&sorted, by_first_launch);
    set_figure(timeline, "kernels_count", (int64_t)sorted.count);
    json_t *rows = set_array(timeline, "kernels");
    ARRAY_EACH (each, &sorted) {
        const TraceKernel *kernel = *each;
        const Library *library = process_library(process, kernel->library);
        json_t *row = next_row(rows, most_rows);
        if (!row)
            break;
        set_text(row, "name", timeline_kernel_name(arena, kernel));
        set_figure(row, "count", kernel->launches);
        set_figure(row, "first_ns", kernel->first_ns);
        set_figure(row, "later_ns",
                   kernel->later_timed ? kernel->later_ns / kernel->later_timed : UNKNOWN);
        set_text(row, "library", library ? library->name : NULL);
    }
}

void timeline_set_tables(json_t *timeline, const Focus *focus, size_t most_rows)
{
    Arena scratch = {0};
    set_libraries(&scratch, timeline, focus, most_rows);
    set_calls(&scratch, timeline, focus->process, most_rows);
    set_kernels(&scratch, timeline, focus->process, most_rows / 2);
    arena_free(&scratch);
}
