#include "loader/binding.h"

#include "base/clock.h"
#include "record/recorder.h"
#include "record/span.h"

enum {
    GOT_RESOLVER = 2,
    /* A mark places the binding in time, where the thread writes no other stamp for long. */
    MARKED_NS = 2000000
};

/* binding_stub, in the CPU's binding.S, uses these two. */
uintptr_t binding_resolver;
void binding_begin(void);
void binding_stub(void);

static __thread int64_t began_ns;
static uint32_t start_up_count;

void binding_begin(void)
{
    began_ns = clock_now_ns();
}

void binding_watch(Library *library)
{
#ifdef ARCH_TIMES_BINDING
    const Image *image = &library->image;
    uintptr_t table = image_value(image, DT_PLTGOT);
    table += image_value(image, DT_SYMTAB) == (uintptr_t)image->symbols ? 0 : image->base;
    uintptr_t *slot = (uintptr_t *)table + GOT_RESOLVER;
    if (!image->plt_count || !image_entry(image, DT_PLTGOT) ||
        !(image_protection(image, (uintptr_t)slot) & PROT_WRITE) || !*slot)
        return;
    const Library *owner = binding_resolver ? NULL : library_containing(*slot);
    if (owner && owner->flags & LIBRARY_LOADER)
        binding_resolver = *slot;
    if (*slot != binding_resolver)
        return;
    *slot = (uintptr_t)binding_stub;
    library->load->times_binding = true;
#else
    (void)library;
#endif
}

void binding_note_start_up_library(void)
{
    start_up_count++;
}

static void mark_if_due(Thread *thread)
{
    const Span *top = span_top(thread);
    if (thread->aside_ns[ASIDE_BINDING] - thread->last_written.aside_ns[ASIDE_BINDING] <
            MARKED_NS ||
        (top && (!top->position || top->kind == SPAN_CALL || top->kind == SPAN_SEARCH)) ||
        !recorder_enter())
        return;
    if (span_wants_loader_steps(thread)) {
        recorder_mark(thread, MARK_BINDING);
        thread->wants_flush = false;
    }
    recorder_leave(thread);
}

void binding_made(Library *from, const Library *to)
{
    int64_t duration_ns = began_ns ? clock_now_ns() - began_ns : 0;
    began_ns = 0;
    library_count(from, TOTAL_LAZY_BINDINGS, 1);
    /* ld.so goes through the start-up libraries in the order of their ids, and then any others. */
    library_count(from, TOTAL_BINDING_STEPS,
                  to && to->flags & LIBRARY_AT_START ? to->id : start_up_count + 1);
    if (!from->load->times_binding)
        return;
    library_count(from, TOTAL_BINDING_NS, (uint64_t)duration_ns);
    Thread *thread = current_thread;
    if (!thread)
        return;
    thread->aside_ns[ASIDE_BINDING] += duration_ns;
    mark_if_due(thread);
}
