#include "python/steps.h"

#include "base/clock.h"
#include "base/text.h"
#include "python/facts.h"
#include "python/functions.h"
#include "python/greenlets.h"
#include "python/inlining.h"
#include "python/timing.h"
#include "record/recorder.h"

enum {
    IMPORTS_FLUSHED = 128
};

static uint32_t outermost_count;

/* The file says at once which of the program's own imports is under way, in case it hangs there. */
static void begin_import(Call *call, const Span *importer)
{
    const char *name = api_text(api_argument(call, 0));
    if (!name || api_module(name))
        return;
    if (!text_find(name, "."))
        facts_note_path_length();
    call->subject = (void *)name;
    call->note = !importer && outermost_count++ < IMPORTS_FLUSHED ? NOTE_MILESTONE : 0;
    timing_open(call, SPAN_IMPORT, name, 0);
}

/* Programs also ask whether a module exists, without importing it. The amount says whether the
 * search goes through sys.path. */
static void begin_search(Call *call, const Span *import)
{
    const char *name = api_text(api_argument(call, 0));
    bool is_own = import && import->text == name;
    call->note = is_own ? 0 : NOTE_IF_SLOW;
    if (name)
        timing_open(call, SPAN_FIND, is_own ? NULL : name, !text_find(name, "."));
}

/* An import's amount counts the files that it has read. A second one was a .pyc file. */
static void begin_compiling(Call *call, Span *import)
{
    unsigned flags = import->amount > 1 ? BYTECODE_STALE : 0U;
    if (api_is_set(py.PySys_GetObject("dont_write_bytecode")))
        flags |= BYTECODE_NO_WRITE;
    import->amount = 0;
    timing_open(call, SPAN_BYTECODE, NULL, flags);
}

static void begin_for_framework(Call *call, SpanKind kind)
{
    const Function *function = function_called(call);
    caches_describe(function->framework, NULL);
    call->note = NOTE_MILESTONE;
    timing_open(call, kind, caches_key(function->framework), function->entry.kind == STEP_BUILD);
}

static void begin(Call *call, Step step)
{
    Span *top = span_top(call->thread), *import = top && top->kind == SPAN_IMPORT ? top : NULL;
    switch (step) {
    case STEP_IMPORT:
        begin_import(call, import);
        break;
    case STEP_FIND:
        begin_search(call, import);
        break;
    case STEP_DIRECTORY:
        call->amount = top && top->kind == SPAN_FIND && top->amount ? (uint64_t)clock_now_ns() : 0;
        break;
    case STEP_FINISH:
        call->amount = 1;
        break;
    case STEP_CACHE:
        caches_describe(function_called(call)->framework, api_text(api_argument(call, 0)));
        break;
    case STEP_METADATA:
        call->note = NOTE_IF_SLOW;
        timing_open(call, SPAN_FIND, "package metadata", 0);
        break;
    case STEP_STAT:
    case STEP_READ:
        call->note = NOTE_IF_SLOW;
        if (import)
            timing_open(call, SPAN_READ, NULL, 0);
        break;
    case STEP_BYTECODE:
        if (import)
            begin_compiling(call, import);
        break;
    case STEP_SAVE:
        if (import)
            timing_open(call, SPAN_SAVE, NULL, 0);
        break;
    case STEP_BUILD:
    case STEP_STAGE:
        begin_for_framework(call, SPAN_BUILD);
        break;
    case STEP_TUNE:
        begin_for_framework(call, SPAN_TUNE);
        break;
    case STEP_KEEP:
        begin_for_framework(call, SPAN_KEEP);
        break;
    }
}

static Action enter(Call *call)
{
    call->span = NULL;
    call->subject = NULL;
    call->note = call->amount = 0;
    if (!recorder.stopped && (call->thread = timing_thread(call)))
        begin(call, function_called(call)->entry.kind);
    bool wants_return = call->span || call->subject || call->amount;
    return inlining_substitute(call) || wants_return ? CALL_TARGET : JUMP_TO_TARGET;
}

static void after_import(const char *name, bool written)
{
    functions_hook(name, NULL, &steps_handler);
    greenlets_hook(name);
    if (written && !text_find(name, "."))
        facts_note_package(name);
    if (text_equal(name, "site"))
        facts_note_prefix();
}

/* With no result there is an exception, which must be left alone. */
static Action leave(Call *call)
{
    Step step = function_called(call)->entry.kind;
    inlining_release(call);
    if (step == STEP_READ && call->result && call->span && current_thread &&
        span_is_open(current_thread, call))
        call->span[-1].amount++;
    bool written = call->span && timing_close(call);
    if (!call->result || recorder.stopped)
        return RETURN_TO_CALLER;
    if (call->subject)
        after_import(call->subject, written);
    else if (step == STEP_DIRECTORY && call->amount)
        facts_note_search(api_argument(call, 0), clock_now_ns() - (int64_t)call->amount);
    else if (step == STEP_FINISH)
        facts_note_finish();
    return RETURN_TO_CALLER;
}

const Handler steps_handler = {enter, leave};
