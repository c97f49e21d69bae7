#include "python/greenlets.h"

#include "base/text.h"
#include "python/natives.h"
#include "record/recorder.h"
#include "record/span.h"

enum {
    MOST_SUSPENDED = 1024,
    MOST_RESUMED = 5000, /* a server may run for ever within the import of its module */
    /* Places in the table of greenlet.h, through which compiled code such as gevent's switches. */
    API_THROW = 5,
    API_SWITCH = 6
};

/* A span whose greenlet is switched out. The recorder's lock guards these. */
typedef struct Suspended {
    struct Suspended *inner; /* or the next free one */
    size_t depth;
    uint64_t serial;
    uintptr_t stack_pointer;
    const char *text; /* of an argument of the call, which has not returned */
    uint8_t kind;
} Suspended;

static LARGE Suspended pool[MOST_SUSPENDED];
static size_t used_count, resumed_count;
static Suspended *first_free;

static Suspended *allocate(void)
{
    Suspended *found = first_free;
    if (found)
        first_free = found->inner;
    else if (used_count < MOST_SUSPENDED)
        found = &pool[used_count++];
    return found;
}

static bool has_python_span(Thread *thread)
{
    return thread && thread->depth && span_top(thread)->kind >= SPAN_IMPORT;
}

/* A span that is over either limit stays ended. */
static Action suspend(Call *call)
{
    Thread *thread = has_python_span(current_thread) ? recorder_enter() : NULL;
    if (!thread)
        return JUMP_TO_TARGET;
    span_abandon_stale(thread, call);
    Stamp now = recorder_now(thread);
    Suspended *outermost = NULL;
    span_write_open(thread, NULL);
    while (has_python_span(thread)) {
        const Span *span = span_top(thread);
        Suspended *kept = resumed_count++ < MOST_RESUMED ? allocate() : NULL;
        if (kept) {
            *kept = (Suspended){outermost,           thread->depth - 1, span->serial,
                                span->stack_pointer, span->text,        span->kind};
            outermost = kept;
        }
        span_close(thread, &now, (Outcome){0});
    }
    recorder_leave(thread);
    call->subject = outermost;
    return outermost ? CALL_TARGET : JUMP_TO_TARGET;
}

/* Each span gets its old place and serial, by which its call will find it. */
static Action resume(Call *call)
{
    Thread *thread = recorder_enter();
    if (!thread)
        return RETURN_TO_CALLER;
    Stamp now = recorder_now(thread);
    for (Suspended *kept = call->subject, *inner; kept; kept = inner) {
        Span *span =
            thread->depth == kept->depth ? span_open(thread, kept->kind, &now, NULL) : NULL;
        if (span) {
            span->serial = kept->serial;
            span->stack_pointer = kept->stack_pointer;
            span->text = kept->text;
            span->flags = SPAN_RESUMED;
        }
        inner = kept->inner;
        kept->inner = first_free;
        first_free = kept;
    }
    recorder_leave(thread);
    return RETURN_TO_CALLER;
}

void greenlets_hook(const char *module)
{
    static const Entry entries[] = {{"switch", 0, 0}, {"throw", 0, 0}};
    static const Handler handler = {suspend, resume};
    if (!text_equal(module, "greenlet"))
        return;
    PyObject *class = api_global(api_module(module), "greenlet");
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        Native *method = natives_row(api_attribute(class, entries[i].name));
        if (method)
            natives_hook(&method->function, &handler, &entries[i]);
    }
    uintptr_t *table =
        py.PyCapsule_GetPointer(api_global(api_module(module), "_C_API"), "greenlet._C_API");
    if (!table) {
        py.PyErr_Clear();
        return;
    }
    natives_hook(&table[API_SWITCH], &handler, &entries[0]);
    natives_hook(&table[API_THROW], &handler, &entries[1]);
}
