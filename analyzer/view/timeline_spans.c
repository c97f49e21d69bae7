/* A timeline's spans and pieces: all of them, or as many as a page can hold. */
#include "base/text.h"
#include "base/values.h"
#include "model/process/module.h"
#include "model/process/names.h"
#include "view/timeline.h"
#include "view/words.h"

enum {
    STREAMED_AT_ONCE = 500
};

typedef ARRAY(int64_t) Durations;

typedef struct {
    Arena *arena;
    const Process *process;
    int64_t focus_end_ns;
    size_t most_spans; /* of the focus; later spans get a quarter as many, and pieces half */
    int64_t *places;   /* of each span in `spans`, or UNKNOWN */
    json_t *timeline;
    const TimelineSink *sink; /* or NULL */
    const char *kernel_names[FORMAT_KERNELS + 1];
} Drawing;

static void flush_to_sink(const Drawing *drawing)
{
    json_t *timeline = drawing->timeline;
    drawing->sink->take(drawing->sink->printer, timeline);
    set_flag(timeline, "continued", true);
    json_object_del(timeline, "wait");
    json_array_clear(json_object_get(timeline, "spans"));
    json_array_clear(json_object_get(timeline, "pieces"));
}

static json_t *next_in(const Drawing *drawing, json_t *list)
{
    if (drawing->sink && json_array_size(list) >= STREAMED_AT_ONCE)
        flush_to_sink(drawing);
    return append_object(list);
}

static int longest_first(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)right, *(const int64_t *)left);
}

/* No more than `most` of the durations are longer than the result. */
static int64_t cutoff_ns(Durations *durations, size_t most)
{
    if (durations->count <= most)
        return -1;
    ARRAY_SORT(durations, longest_first);
    return durations->items[most];
}

static int64_t index_of(const Library *library)
{
    return library ? (int64_t)library->traced->index : UNKNOWN;
}

static const char *step_name(const Span *span)
{
    static const char *const names[] = {
        [SPAN_SEARCH] = "search",      [SPAN_MAP] = "map",
        [SPAN_RELOCATE] = "relocate",  [SPAN_CONSTRUCT] = "constructors",
        [SPAN_IMPORT] = "import",      [SPAN_FIND] = "find",
        [SPAN_READ] = "read",          [SPAN_BYTECODE] = "compile",
        [SPAN_SAVE] = "save bytecode", [SPAN_BUILD] = "compile kernel",
        [SPAN_TUNE] = "tune kernel",   [SPAN_KEEP] = "save kernel",
    };
    if (span->entry)
        return span->entry->name;
    return span->kind < COUNT_OF(names) && names[span->kind] ? names[span->kind] : "unknown step";
}

/* The library, module, program or kernel that the span works on, or NULL. */
static const char *subject_of(const Drawing *drawing, const Span *span, const Library *library)
{
    if (span_is(span, ROLE_LAUNCH))
        return span->result < (int64_t)COUNT_OF(drawing->kernel_names)
                   ? drawing->kernel_names[span->result]
                   : NULL;
    if (span_is_python(span))
        return span->text;
    if (library)
        return library->label;
    bool names_file =
        span->kind == SPAN_SEARCH || span_is(span, ROLE_DLOPEN) || span_is(span, ROLE_SPAWN);
    return names_file && *span->text ? text_basename(span->text) : NULL;
}

static void set_if_known(json_t *facts, const char *key, int64_t figure)
{
    if (known(figure))
        set_figure(facts, key, figure);
}

static void set_if_any(json_t *facts, const char *key, const char *text)
{
    if (text && *text)
        set_text(facts, key, text);
}

static void set_search_facts(json_t *facts, const Span *span)
{
    set_figure(facts, "failed_probes", (int64_t)span->probes.count);
    if (span->open)
        return;
    if (span->status == SEARCH_FOUND)
        set_if_any(facts, "found_by", search_rule_name((SearchRule)span->result));
    else
        set_text(facts, "outcome", span->status == SEARCH_FAILED ? "not found" : "already loaded");
}

static void set_import_facts(json_t *facts, const Import *import)
{
    set_figure(facts, "self_ns", import->self_ns);
    if (import->compiled)
        set_figure(facts, "compile_ns", import->compile_ns);
    if (import->missing)
        set_text(facts, "outcome", "not found");
}

static void set_call_facts(const Drawing *drawing, json_t *facts, const Span *span)
{
    Role role = span->entry->role;
    const Site *site = span->stack ? process_site(drawing->process, span) : NULL;
    set_if_any(facts, "called_from", site_name(drawing->arena, site));
    set_if_any(facts, "runtime_call", site ? site->runtime_call : NULL);
    set_if_any(facts, role == ROLE_MODULE ? "targets" : "argument", span->text);
    if (span->amount &&
        (role == ROLE_MODULE || role == ROLE_PINNED || (role >= ROLE_UPLOAD && role <= ROLE_COPY)))
        set_figure(facts, "bytes", span->amount);
    if (span->status)
        set_figure(facts, "error", span->status);
    if (span->flags & SPAN_FIRST)
        set_flag(facts, "first_call", true);
}

/* A single process's budget counts waits and sleeps as the program's own time. The timeline shows
 * them as the wait does: as waiting for a child, or as blocked. */
static Phase phase_of(const Process *process, const Span *span)
{
    Phase phase = process->span_phases[span->index];
    if (phase == PHASE_PROGRAM && span_is(span, ROLE_WAIT))
        return PHASE_CHILD;
    return phase == PHASE_PROGRAM && span_is(span, ROLE_SLEEP) ? PHASE_BLOCKED : phase;
}

static void add_span(const Drawing *drawing, json_t *spans, const Span *span)
{
    const Process *process = drawing->process;
    const Library *library = span_is(span, ROLE_MODULE) ? module_owner(process, span)
                                                        : process_library(process, span->library);
    json_t *object = next_in(drawing, spans);
    set_text(object, "name", step_name(span));
    set_if_any(object, "subject", subject_of(drawing, span, library));
    set_text(object, "phase", phase_words[phase_of(process, span)].key);
    set_if_known(object, "library", index_of(library));
    set_figure(object, "thread", (int64_t)span->thread);
    set_if_known(object, "parent", span->parent ? drawing->places[span->parent->index] : UNKNOWN);
    set_figure(object, "start_ns", span->start_ns - process->origin_ns);
    set_figure(object, "end_ns", span->end_ns - process->origin_ns);
    if (!span->entry && !span_is_python(span))
        set_flag(object, "is_step", true);
    json_t *facts = set_object(object, "facts");
    set_figure(facts, "net_ns", span->net_ns);
    set_if_known(facts, "cpu_ns", span->cpu_ns);
    set_if_known(facts, "major_faults", span->major_faults);
    if (span->kind == SPAN_SEARCH)
        set_search_facts(facts, span);
    if (span->kind == SPAN_IMPORT)
        set_import_facts(facts, python_import_of(&process->python, span));
    if (span->entry)
        set_call_facts(drawing, facts, span);
    if (span->open || span->flags & SPAN_END_UNSEEN)
        set_flag(facts, span->open ? "unfinished" : "end_unseen", true);
}

static void set_spans(const Drawing *drawing, json_t *timeline)
{
    const Process *process = drawing->process;
    const Trace *trace = process->trace;
    Durations durations[2] = {0}; /* in the focus, and later */
    ARRAY_EACH (span, &trace->spans)
        *ARRAY_PUSH(drawing->arena, &durations[(*span)->start_ns > drawing->focus_end_ns]) =
            (*span)->open ? INT64_MAX : (*span)->end_ns - (*span)->start_ns;
    int64_t cutoffs_ns[] = {cutoff_ns(&durations[0], drawing->most_spans),
                            cutoff_ns(&durations[1], drawing->most_spans / 4)};
    json_t *spans = set_array(timeline, "spans");
    int64_t count = 0;
    ARRAY_EACH (each, &trace->spans) {
        const Span *span = *each;
        int64_t ns = span->open ? INT64_MAX : span->end_ns - span->start_ns;
        bool kept = ns > cutoffs_ns[span->start_ns > drawing->focus_end_ns] &&
                    (!span->parent || known(drawing->places[span->parent->index]));
        drawing->places[span->index] = kept ? count++ : UNKNOWN;
        if (kept)
            add_span(drawing, spans, span);
    }
    set_figure(timeline, "omitted_spans", (int64_t)trace->spans.count - count);
}

/* Estimated time and firstcall's own time are marked on the span's bar, since they do not belong to
 * the span's phase. */
static bool marks_its_span(const Piece *piece)
{
    return piece->span && (piece->estimated || piece->phase == PHASE_FIRSTCALL);
}

static bool can_merge(const Piece *a, const Piece *b)
{
    return a->phase == b->phase && a->library == b->library && a->estimated == b->estimated &&
           (marks_its_span(a) ? a->span == b->span : !a->span == !b->span);
}

/* Joins neighbours that say the same, and cuts at the end of start-up. */
static Pieces tidy_pieces(Arena *arena, const Process *process, const Pieces *given)
{
    Pieces pieces = {0};
    int64_t cut_ns = process->startup_end_ns;
    ARRAY_EACH (piece, given) {
        Piece *last = pieces.count ? &pieces.items[pieces.count - 1] : NULL;
        if (last && last->end_ns != cut_ns && can_merge(last, piece))
            last->end_ns = piece->end_ns;
        else
            *(last = ARRAY_PUSH_HUGE(arena, &pieces)) = *piece;
        if (last->start_ns < cut_ns && cut_ns < last->end_ns) {
            Piece rest = *last;
            rest.start_ns = last->end_ns = cut_ns;
            *ARRAY_PUSH(arena, &pieces) = rest;
        }
    }
    return pieces;
}

static json_t *add_piece(const Drawing *drawing, json_t *list, const Piece *piece)
{
    json_t *object = next_in(drawing, list);
    set_text(object, "phase", phase_words[piece->phase].key);
    set_if_known(object, "library", index_of(piece->library));
    set_figure(object, "start_ns", piece->start_ns - drawing->process->origin_ns);
    set_figure(object, "end_ns", piece->end_ns - drawing->process->origin_ns);
    if (piece->estimated)
        set_flag(object, "estimated", true);
    if (marks_its_span(piece))
        set_if_known(object, "span", drawing->places[piece->span->index]);
    return object;
}

/* Several brief pieces as one, in the phase that has most of their time. */
static Piece merge_brief_pieces(const Piece *first, const Piece *end)
{
    int64_t sums_ns[PHASE_COUNT] = {0};
    Piece mixed = {first->start_ns, end[-1].end_ns, .phase = first->phase};
    for (const Piece *piece = first; piece < end; piece++) {
        sums_ns[piece->phase] += piece->end_ns - piece->start_ns;
        mixed.phase = sums_ns[piece->phase] > sums_ns[mixed.phase] ? piece->phase : mixed.phase;
    }
    return mixed;
}

static void add_pieces(const Drawing *drawing, json_t *list, const Pieces *given)
{
    Arena scratch = {0};
    Pieces pieces = tidy_pieces(&scratch, drawing->process, given);
    Durations durations = {0};
    ARRAY_EACH (piece, &pieces)
        *ARRAY_PUSH_HUGE(&scratch, &durations) = piece->end_ns - piece->start_ns;
    int64_t brief_ns = cutoff_ns(&durations, drawing->most_spans / 2);
    for (size_t first = 0, end; first < pieces.count; first = end) {
        for (end = first; end < pieces.count; end++) {
            const Piece *piece = &pieces.items[end];
            if (piece->estimated || piece->end_ns - piece->start_ns > brief_ns ||
                (end > first && piece->start_ns == drawing->process->startup_end_ns))
                break;
        }
        if (end > first + 1) {
            Piece mixed = merge_brief_pieces(&pieces.items[first], &pieces.items[end]);
            set_flag(add_piece(drawing, list, &mixed), "mixed", true);
            continue;
        }
        end = first + 1;
        json_t *object = add_piece(drawing, list, &pieces.items[first]);
        if (!pieces.items[first].span)
            set_flag(object, "outside", true);
    }
    arena_free(&scratch);
}

static void set_pieces(const Drawing *drawing, json_t *timeline)
{
    const Pieces *all = &drawing->process->timeline;
    size_t step = drawing->sink ? STREAMED_AT_ONCE : all->count;
    json_t *list = set_array(timeline, "pieces");
    for (size_t first = 0; first < all->count; first += step) {
        size_t count = all->count - first < step ? all->count - first : step;
        add_pieces(drawing, list, &(Pieces){all->items + first, count, count});
    }
}

static void draw(json_t *timeline, const Focus *focus, size_t most_spans, const TimelineSink *sink)
{
    const Process *process = focus->process;
    Arena scratch = {0};
    Drawing drawing = {&scratch,
                       process,
                       focus->end_ns,
                       most_spans,
                       .places =
                           arena_alloc(&scratch, process->trace->spans.count, sizeof(int64_t)),
                       timeline,
                       sink};
    ARRAY_EACH (kernel, &process->trace->kernels)
        if ((*kernel)->name && (*kernel)->id < (int64_t)COUNT_OF(drawing.kernel_names))
            drawing.kernel_names[(*kernel)->id] = timeline_kernel_name(&scratch, *kernel);
    set_spans(&drawing, timeline);
    set_pieces(&drawing, timeline);
    if (sink)
        flush_to_sink(&drawing);
    arena_free(&scratch);
}

void timeline_set_spans(json_t *timeline, const Focus *focus, size_t most_spans)
{
    draw(timeline, focus, most_spans, NULL);
}

void timeline_stream_spans(json_t *timeline, const Focus *focus, const TimelineSink *sink)
{
    draw(timeline, focus, SIZE_MAX, sink);
}
