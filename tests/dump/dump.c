/* dump FILE...: an array with an object for each file. Times are in ms from the file's start. */
#include <jansson.h>
#include <stdio.h>

#include "base/text.h"
#include "recording/samples.h"
#include "recording/trace.h"

static json_t *milliseconds(int64_t ns)
{
    return known(ns) ? json_real((double)ns / 1e6) : json_null();
}

/* FILE:LINE FUNCTION, innermost first. */
static json_t *place_json(const SampledStack *frame)
{
    json_t *frames = json_array();
    for (; frame && frame->function->file->kind == CODE_SHELL; frame = frame->caller)
        json_array_append_new(frames,
                              json_sprintf("%s:%d %s", text_basename(frame->function->file->path),
                                           (int)frame->line, frame->function->name));
    return frames;
}

static json_t *call_json(const Trace *trace, const Span *span)
{
    return json_pack("{ss ss so so sb sb sb sI sI so}", "name", span->entry->name, "text",
                     span->text, "at", milliseconds(span->start_ns - trace->start_ns), "ms",
                     milliseconds(span->end_ns - span->start_ns), "open", span->open, "end_unseen",
                     span->flags & SPAN_END_UNSEEN, "drops_shim", span->flags & SPAN_DROPS_SHIM,
                     "result", (json_int_t)span->result, "status", (json_int_t)span->status,
                     "place", place_json(span->place));
}

/* A stack's functions come outermost first, and one without a name has its file's. */
static json_t *sample_json(const Trace *trace, const Sample *sample)
{
    json_t *stack = json_array();
    for (const SampledStack *frame = sample->stack; frame; frame = frame->caller) {
        const SampledFunction *function = frame->function;
        json_array_insert_new(
            stack, 0,
            json_string(*function->name ? function->name : text_basename(function->file->path)));
    }
    return json_pack("{so so so sb so so}", "at", milliseconds(sample->ns - trace->start_ns), "cpu",
                     milliseconds(sample->cpu_ns), "queue", milliseconds(sample->queue_ns),
                     "running", !sample->target, "stack", stack, "place",
                     place_json(sample->stack));
}

static json_t *sampled_threads_json(const Trace *trace)
{
    json_t *threads = json_array();
    for (size_t i = 0; trace->samples && i < trace->samples->threads.count; i++) {
        const SampledThread *thread = trace->samples->threads.items[i];
        json_t *samples = json_array();
        ARRAY_EACH (sample, &thread->samples)
            json_array_append_new(samples, sample_json(trace, sample));
        json_array_append_new(threads,
                              json_pack("{ss sI so}", "program", thread->program->name, "tid",
                                        (json_int_t)thread->tid, "samples", samples));
    }
    return threads;
}

static json_t *trace_json(const Trace *trace)
{
    json_t *facts = json_object(), *calls = json_array(), *warnings = json_array();
    ARRAY_EACH (fact, &trace->facts)
        json_object_set_new(facts, fact->name, json_string(fact->value));
    ARRAY_EACH (span, &trace->spans)
        if ((*span)->entry && (*span)->entry->api == API_PROCESS)
            json_array_append_new(calls, call_json(trace, *span));
    ARRAY_EACH (warning, &trace->warnings)
        json_array_append_new(warnings, json_string(*warning));
    const char *exe = pairs_get(&trace->facts, "exe");
    return json_pack("{ss sI sI sb sb ss? so so so so so}", "program",
                     exe ? text_basename(exe) : "", "pid", (json_int_t)trace->pid, "parent",
                     (json_int_t)trace->parent_pid, "forked", trace->forked, "launcher",
                     trace->mode == MODE_LAUNCHER, "damage", trace->damage, "facts", facts, "calls",
                     calls, "warnings", warnings, "sampled", sampled_threads_json(trace),
                     "exec_place", place_json(trace->exec_place));
}

int main(int count, char **files)
{
    Arena arena = {0};
    json_t *traces = json_array();
    for (int i = 1; i < count; i++) {
        Bytes bytes;
        Trace trace;
        Error error;
        if (!file_read(&arena, files[i], TRACE_LIMIT_BYTES, &bytes, &error) ||
            !trace_decode(&arena, files[i], bytes, &trace, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        json_array_append_new(traces, trace_json(&trace));
    }
    int failed = json_dumpf(traces, stdout, JSON_COMPACT);
    json_decref(traces);
    arena_free(&arena);
    return failed != 0;
}
