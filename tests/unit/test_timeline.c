/* Properties of timelines and of the trace format, over seeded random recordings: several threads,
 * clocks that step back, spans of no length, and spans that never end. */
#include "render/fields.h"
#include "render/render.h"
#include "unit/unit.h"
#include "view/timeline.h"

#include <math.h>

enum {
    SEEDS = 60,
    THREADS = 3,
    DEEPEST = 6,
    RECORD_BYTES = 128,
    PID = 4242
};

typedef struct {
    uint8_t *end;
    unsigned seed;
    size_t depths[THREADS];
} Recorder;

static uint64_t below(Recorder *recorder, unsigned limit)
{
    return (unsigned)rand_r(&recorder->seed) % limit;
}

static void put(Recorder *recorder, RecordType type, const uint64_t *numbers, size_t count)
{
    uint8_t payload[RECORD_BYTES], *end = payload;
    for (size_t i = 0; i < count; i++)
        end = format_put_number(end, numbers[i]);
    recorder->end = format_put_record(recorder->end, type, payload, (size_t)(end - payload));
}

/* A text of one letter is the number 1 and the letter. */
#define PUT(recorder, type, ...)                         \
    put(recorder, type, (const uint64_t[]){__VA_ARGS__}, \
        COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static void put_step(Recorder *recorder)
{
    uint64_t thread = below(recorder, THREADS), own_ns = below(recorder, 300);
    /* Zigzag: odd numbers are steps back. */
    uint64_t step = below(recorder, 4) ? 2 * below(recorder, 900000) : below(recorder, 4);
    size_t *depth = &recorder->depths[thread];
    if (*depth == DEEPEST || (*depth && below(recorder, 2))) {
        PUT(recorder, RECORD_END, thread + 1, step, 0, 0, own_ns, 0, 0, 0);
        --*depth;
        return;
    }
    uint64_t kind = 1 + below(recorder, SPAN_CALL), library = below(recorder, 3);
    /* Work ends start-up, so it is rare. */
    uint64_t entry = kind != SPAN_CALL ? 0 : below(recorder, 30) ? 1 + below(recorder, 2) : 3;
    PUT(recorder, RECORD_BEGIN, thread + 1, step, 0, 0, own_ns, 0, 0, 0, kind, 0, entry, library);
    ++*depth;
}

static const Process *random_process(Arena *arena, unsigned seed, size_t steps)
{
    uint8_t *start = arena_alloc(arena, steps + 20, RECORD_BYTES);
    Recorder recorder = {mempcpy(start, FORMAT_MAGIC, FORMAT_MAGIC_BYTES), seed, {0}};
    PUT(&recorder, RECORD_PROCESS, FORMAT_VERSION, MODE_AUDIT, PID, 1, 0, 1000, 1000, 500);
    PUT(&recorder, RECORD_LIBRARY, 1, LIBRARY_PROGRAM, 1, 'p');
    PUT(&recorder, RECORD_LIBRARY, 2, 0, 1, '"');
    PUT(&recorder, RECORD_ENTRY, 1, API_DRIVER, ROLE_CONTEXT, 1, 'c');
    PUT(&recorder, RECORD_ENTRY, 2, API_LOADER, ROLE_DLOPEN, 1, 'd');
    PUT(&recorder, RECORD_ENTRY, 3, API_DRIVER, ROLE_LAUNCH, 1, 'l');
    for (uint64_t thread = 0; thread < THREADS; thread++)
        PUT(&recorder, RECORD_THREAD, thread + 1, PID + thread / 2); /* an id is used again */
    for (size_t i = 0; i < steps; i++)
        put_step(&recorder);
    Trace *trace = ARENA_NEW(arena, Trace);
    Error error;
    assert_true(trace_decode(arena, "random", (Bytes){start, (size_t)(recorder.end - start)}, trace,
                             &error));
    assert_null(trace->damage);
    return process_build(arena, trace, &(Origin){.exec_ns = UNKNOWN});
}

static json_t *trace_of(Arena *arena, const Process *a, const Process *b)
{
    Document document = {arena, "compare", .timelines = json_array(), .whole_timelines = true};
    view_timeline(&document, a, a->startup_end_ns, "A");
    view_timeline(&document, b, b->startup_end_ns, "B");
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    render_trace(&document, out);
    fclose(out);
    json_t *trace = json_loadb(text, length, JSON_REJECT_DUPLICATES, NULL);
    free(text);
    json_decref(document.timelines);
    assert_non_null(trace);
    return trace;
}

static int64_t nanoseconds(const json_t *event, const char *key)
{
    assert_true(json_is_number(json_object_get(event, key)));
    return llround(json_number_value(json_object_get(event, key)) * 1000);
}

/* As a viewer does: a slice that starts within another must end within it. Returns their number. */
static size_t check_track(const json_t *events, const json_t *track)
{
    int64_t ends_ns[DEEPEST + 1], last_start_ns = 0;
    size_t depth = 0, slices = 0, i;
    const json_t *event;
    json_array_foreach (events, i, event) {
        if (*field_text(event, "ph") != 'X' ||
            field_figure(event, "tid") != field_figure(track, "tid"))
            continue;
        int64_t start_ns = nanoseconds(event, "ts"), end_ns = start_ns + nanoseconds(event, "dur");
        assert_int_equal(field_figure(event, "pid"), field_figure(track, "pid"));
        assert_true(last_start_ns <= start_ns && start_ns <= end_ns);
        while (depth && ends_ns[depth - 1] <= start_ns)
            depth--;
        assert_true(depth <= DEEPEST && (!depth || end_ns <= ends_ns[depth - 1]));
        ends_ns[depth++] = end_ns;
        last_start_ns = start_ns;
        slices++;
    }
    return slices;
}

static void every_span_is_nested_on_a_track_of_its_thread(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        Arena arena = {0};
        const Process *a = random_process(&arena, seed, seed),
                      *b = random_process(&arena, ~seed, 300);
        json_t *trace = trace_of(&arena, a, b), *events = json_object_get(trace, "traceEvents"),
               *event;
        size_t i, tracks = 0, spans = 0;
        json_array_foreach (events, i, event) {
            if (strcmp(field_text(event, "name"), "thread_name") != 0)
                continue;
            size_t slices = check_track(events, event);
            spans += strcmp(field_text(json_object_get(event, "args"), "name"), "phases") != 0
                         ? slices
                         : 0;
            tracks++;
        }
        assert_int_equal(tracks, 2 * (THREADS + 1));
        assert_int_equal(spans, a->trace->spans.count + b->trace->spans.count);
        json_decref(trace);
        arena_free(&arena);
    }
}

static json_t *timeline_of(Arena *arena, const Process *process, bool whole)
{
    Document document = {arena, "report", .timelines = json_array(), .whole_timelines = whole};
    view_timeline(&document, process, process->startup_end_ns, NULL);
    json_t *timeline = json_incref(json_array_get(document.timelines, 0));
    json_decref(document.timelines);
    return timeline;
}

/* They touch, and none lies across the end of start-up. Adds up those before it. */
static void check_pieces(const json_t *timeline, int64_t sums_ns[PHASE_COUNT])
{
    int64_t at_ns = 0, startup_ns = field_figure(timeline, "startup_ns");
    const json_t *piece;
    size_t i;
    json_array_foreach (json_object_get(timeline, "pieces"), i, piece) {
        int64_t end_ns = field_figure(piece, "end_ns");
        assert_int_equal(field_figure(piece, "start_ns"), at_ns);
        assert_false(at_ns < startup_ns && startup_ns < end_ns);
        for (Phase phase = 0; phase < PHASE_COUNT && end_ns <= startup_ns; phase++)
            if (strcmp(phase_words[phase].key, field_text(piece, "phase")) == 0)
                sums_ns[phase] += end_ns - at_ns;
        at_ns = end_ns;
    }
    assert_int_equal(at_ns, field_figure(timeline, "end_ns"));
}

static void pieces_add_up_to_the_budget(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        Arena arena = {0};
        const Process *process = random_process(&arena, seed, 400);
        json_t *timeline = timeline_of(&arena, process, true);
        int64_t sums_ns[PHASE_COUNT] = {0};
        check_pieces(timeline, sums_ns);
        ARRAY_EACH (share, &process->startup.phases)
            assert_int_equal(sums_ns[share->phase], share->ns);
        json_decref(timeline);
        arena_free(&arena);
    }
}

static void a_page_keeps_a_bounded_tree_of_a_huge_recording(void **state)
{
    (void)state;
    Arena arena = {0};
    const Process *process = random_process(&arena, 1, 60000);
    json_t *timeline = timeline_of(&arena, process, false);
    const json_t *spans = json_object_get(timeline, "spans"), *span;
    size_t i, kept = json_array_size(spans);
    assert_in_range(kept, TIMELINE_SPANS / 8, TIMELINE_SPANS + TIMELINE_SPANS / 4);
    assert_int_equal(kept + (size_t)field_figure(timeline, "omitted_spans"),
                     process->trace->spans.count);
    assert_in_range(json_array_size(json_object_get(timeline, "pieces")), 1, TIMELINE_SPANS + 4);
    check_pieces(timeline, (int64_t[PHASE_COUNT]){0});
    json_array_foreach (spans, i, span) {
        int64_t place = field_figure(span, "parent");
        if (!known(place))
            continue;
        const json_t *parent = json_array_get(spans, (size_t)place);
        assert_in_range(place, 0, i - 1);
        assert_int_equal(field_figure(span, "thread"), field_figure(parent, "thread"));
        assert_true(field_figure(parent, "start_ns") <= field_figure(span, "start_ns"));
        assert_true(field_figure(span, "end_ns") <= field_figure(parent, "end_ns"));
    }
    json_decref(timeline);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_span_is_nested_on_a_track_of_its_thread),
        cmocka_unit_test(pieces_add_up_to_the_budget),
        cmocka_unit_test(a_page_keeps_a_bounded_tree_of_a_huge_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
