/* The tables under a report's findings. Each is left out when it has nothing worth a look. */
#include "base/text.h"
#include "model/process/names.h"
#include "view/imports.h"
#include "view/report.h"
#include "view/storage.h"
#include "view/tally.h"
#include "view/words.h"

enum {
    LEAST_NS = 500 * MICROSECOND,
    LEAST_PROBES = 100,
    SLOW_CALL_NS = 2 * MILLISECOND
};

static Table *start_table(Document *document, Table *table, const char *heading,
                          const Column *columns, size_t count)
{
    if (table)
        return table;
    document_add(document, BLOCK_HEADING, "%s", heading);
    return document_table(document, columns, count);
}

#define START_TABLE(document, table, heading, columns) \
    start_table(document, table, heading, columns, COUNT_OF(columns))

static bool is_worth_a_row(const Wait *wait, int64_t ns, size_t rows)
{
    return rows == SIZE_MAX || ns >= larger(LEAST_NS, wait->total_ns / 1000);
}

static size_t half_of(size_t rows)
{
    return rows - rows / 2;
}

static int by_time(const void *left, const void *right)
{
    const LibraryTally *a = *(const LibraryTally *const *)left,
                       *b = *(const LibraryTally *const *)right;
    return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER(a, b);
}

/* The library's figure for a step. A tally has the driver's four steps as one phase. */
static const char *step_cell(Arena *arena, const Process *process, const Library *library,
                             const LibraryTally *tally, Step step)
{
    static const Phase phases[] = {PHASE_SEARCH, PHASE_MAP, PHASE_RELOCATE, PHASE_CONSTRUCTORS};
    int64_t ns = library->steps[step].wall_ns;
    return text_duration(
        arena, known(ns) && library != process->driver ? tally->phase_ns[phases[step]] : ns);
}

static void view_libraries(Document *document, const Wait *wait, size_t rows)
{
    const Process *process = wait->subject;
    static const Column columns[] = {{"library", COLUMN_TEXT},     {"total", COLUMN_NUMBER},
                                     {"search", COLUMN_NUMBER},    {"map", COLUMN_NUMBER},
                                     {"relocate", COLUMN_NUMBER},  {"init", COLUMN_NUMBER},
                                     {"asked for by", COLUMN_TEXT}};
    Arena *arena = document->arena;
    const LibraryTally *tallies = wait->libraries;
    ARRAY(const LibraryTally *) sorted = {0};
    int64_t count = 0;
    ARRAY_EACH (library, &process->libraries) {
        count += !library_is(library, LIBRARY_SHIM | LIBRARY_PROGRAM);
        if (!library_is(library, LIBRARY_SHIM) &&
            is_worth_a_row(wait, tallies[library->traced->index].ns, rows))
            *ARRAY_PUSH(arena, &sorted) = &tallies[library->traced->index];
    }
    ARRAY_SORT(&sorted, by_time);
    Table *table = NULL;
    for (size_t i = 0; i < sorted.count && i < rows; i++) {
        const LibraryTally *tally = sorted.items[i];
        const Library *library = &process->libraries.items[tally - tallies];
        table = START_TABLE(
            document, table,
            arena_printf(arena, "Costliest libraries, of %s", text_count(arena, count)), columns);
        DOCUMENT_ROW(document, table, library->label, text_duration(arena, tally->ns),
                     step_cell(arena, process, library, tally, STEP_SEARCH),
                     step_cell(arena, process, library, tally, STEP_MAP),
                     step_cell(arena, process, library, tally, STEP_RELOCATE),
                     step_cell(arena, process, library, tally, STEP_INIT),
                     library->imported_by
                         ? arena_printf(arena, "import %s", library->imported_by->module)
                     : library->requester ? library->requester->label
                                          : "");
    }
}

static void view_before_main(Document *document, const Process *process)
{
    Arena *arena = document->arena;
    Tally tally = tally_of_process(arena, process, process->origin_ns, process->trace->main_ns);
    if (tally.total_ns < 10 * MILLISECOND)
        return;
    const Share *top = tally.shares.items;
    document_add(document, BLOCK_PARAGRAPH,
                 "It took %s to reach main. The largest cost before main is %s: %s.",
                 text_duration(arena, tally.total_ns), words_share(arena, top->phase, &top->owner),
                 words_duration(arena, top->ns, top->estimated_ns));
}

static void view_directories(Document *document, const Wait *wait, size_t rows)
{
    const Process *process = wait->subject;
    static const Column columns[] = {{"probes", COLUMN_NUMBER},
                                     {"time", COLUMN_NUMBER},
                                     {"from", COLUMN_TEXT},
                                     {"directory", COLUMN_TEXT}};
    Arena *arena = document->arena;
    int64_t total_ns = 0;
    ARRAY_EACH (directory, &process->directories)
        figure_add(&total_ns, directory->failed_ns);
    if (rows != SIZE_MAX &&
        (process->failed_probes < LEAST_PROBES || !is_worth_a_row(wait, total_ns, rows)))
        return;
    Table *table = NULL;
    for (size_t i = 0; i < process->directories.count && i < half_of(rows); i++) {
        const Directory *directory = &process->directories.items[i];
        table = START_TABLE(document, table,
                            arena_printf(arena, "%s in %s, %s",
                                         text_counted(arena, process->failed_probes, "failed probe",
                                                      "failed probes"),
                                         text_counted(arena, (int64_t)process->directories.count,
                                                      "directory", "directories"),
                                         text_duration(arena, total_ns)),
                            columns);
        DOCUMENT_ROW(document, table, text_count(arena, directory->failed_probes),
                     text_duration(arena, directory->failed_ns), search_rule_name(directory->rule),
                     directory->path);
    }
}

static void view_first_call(Document *document, const Process *process)
{
    Arena *arena = document->arena;
    const FirstCall *call = &process->first_call;
    Tally parts = tally_of_process(arena, process, call->start_ns, call->end_ns);
    if (!call->span || !parts.total_ns)
        return;
    const char *name = words_first_call(process),
               *site = site_name(arena, process_site(process, call->last));
    /* A library's call that happens to come first pays for starting CUDA. */
    const Span *outer = call->span->parent;
    const char *within =
        outer ? arena_printf(arena, ", within %s", process_span_name(arena, process, outer)) : "";
    document_add(document, BLOCK_HEADING, "The first CUDA call%s%s%s%s%s%s: %s", name ? ", " : "",
                 name ? name : "", call->static_runtime ? " (static runtime)" : "", within,
                 *site ? ", from " : "", site, text_duration(arena, parts.total_ns));
    view_tally(document, &parts, false);
}

static void view_calls(Document *document, const Wait *wait, size_t rows)
{
    const Process *process = wait->subject;
    static const Column columns[] = {{"call", COLUMN_TEXT},    {"count", COLUMN_NUMBER},
                                     {"first", COLUMN_NUMBER}, {"mean after", COLUMN_NUMBER},
                                     {"total", COLUMN_NUMBER}, {"first called from", COLUMN_TEXT}};
    Arena *arena = document->arena;
    Table *table = NULL;
    bool any_estimate = false;
    for (size_t i = 0; i < process->calls.count && i < rows; i++) {
        const Call *call = &process->calls.items[i];
        if (!is_worth_a_row(wait, call->total_ns, rows))
            break;
        const Span *outer = call->first ? call->first->parent : NULL;
        const char *from = outer && outer->entry && !call->first->stack
                               ? arena_printf(arena, "within %s", outer->entry->name)
                               : view_caller(arena, process, call->first);
        const char *name = call->errors ? arena_printf(arena, "%s (%s failed)", call->name,
                                                       text_count(arena, call->errors))
                                        : call->name;
        any_estimate |= call->estimated;
        table = START_TABLE(
            document, table,
            "First calls against later ones (a call's time includes the calls within it)", columns);
        DOCUMENT_ROW(document, table, name, text_count(arena, call->count),
                     text_duration(arena, call->first_ns),
                     text_duration(arena, call->later_mean_ns),
                     words_duration(arena, call->total_ns, call->estimated), from);
    }
    if (any_estimate)
        document_add(document, BLOCK_NOTE, "~ Not every call was timed.");
}

static int by_net_time(const void *left, const void *right)
{
    const Span *a = *(const Span *const *)left, *b = *(const Span *const *)right;
    return a->net_ns != b->net_ns ? ORDER(b->net_ns, a->net_ns) : ORDER(a->index, b->index);
}

static void view_slow_calls(Document *document, const Wait *wait, size_t rows)
{
    const Process *process = wait->subject;
    static const Column columns[] = {{"call", COLUMN_TEXT},
                                     {"at", COLUMN_NUMBER},
                                     {"took", COLUMN_NUMBER},
                                     {"called from", COLUMN_TEXT}};
    Arena *arena = document->arena;
    ARRAY(const Span *) slow = {0};
    ARRAY_EACH (span, &process->trace->spans)
        if ((*span)->stack && !((*span)->flags & SPAN_FIRST) &&
            !((*span)->entry && (*span)->entry->api == API_PROCESS) &&
            (*span)->net_ns >= larger(SLOW_CALL_NS, wait->total_ns / 200))
            *ARRAY_PUSH(arena, &slow) = *span;
    ARRAY_SORT(&slow, by_net_time);
    Table *table = NULL;
    for (size_t i = 0; i < slow.count && i < half_of(rows); i++) {
        const Span *span = slow.items[i];
        table = START_TABLE(document, table, "Slowest repeated calls", columns);
        DOCUMENT_ROW(document, table, process_span_name(arena, process, span),
                     text_duration(arena, span->start_ns - process->origin_ns),
                     text_duration(arena, span->net_ns), view_caller(arena, process, span));
    }
}

static void view_later(Document *document, const Wait *wait, size_t rows)
{
    static const Column columns[] = {{"", COLUMN_TEXT}, {"", COLUMN_NUMBER}, {"", COLUMN_TEXT}};
    Table *table = NULL;
    size_t shown = 0;
    ARRAY_EACH (share, &wait->later.shares) {
        if (!phase_is(share->phase, TRAIT_SET_UP) || share->ns < LEAST_NS || shown++ >= rows)
            continue;
        table = START_TABLE(document, table, "First-use costs after the start", columns);
        DOCUMENT_ROW(document, table, phase_words[share->phase].label,
                     words_duration(document->arena, share->ns, share->estimated_ns),
                     phase_words[share->phase].joint ? words_owner(document->arena, &share->owner)
                                                     : "");
    }
}

void view_detail(Document *document, const Wait *wait, size_t rows)
{
    const Process *process = wait->subject;
    /* A page that draws the timeline makes whole, sortable tables of these two from it. */
    bool drawn = document->timelines != NULL;
    view_packages(document, process, rows);
    if (!drawn)
        view_libraries(document, wait, rows);
    view_before_main(document, process);
    view_directories(document, wait, rows);
    view_file_systems(document, wait, 1);
    if (!drawn)
        view_calls(document, wait, rows);
    view_first_call(document, process);
    view_slow_calls(document, wait, rows);
    view_later(document, wait, rows);
}
