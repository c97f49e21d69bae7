#include "cuda/pinned.h"

#include "cuda/handles.h"
#include "record/recorder.h"
#include "record/stack.h"
#include "record/writer.h"

typedef struct {
    uint32_t stack;
    uint64_t bytes, allocations, frees, ns, calls_written;
} Pinned;

static Pinned groups[FORMAT_PINNED];
static uint32_t group_count;

static Pinned *group_for(uint32_t stack, uint64_t bytes)
{
    for (uint32_t id = 1; id <= group_count; id++)
        if (groups[id].stack == stack && groups[id].bytes == bytes)
            return &groups[id];
    if (group_count + 1 == FORMAT_PINNED)
        return NULL;
    groups[++group_count] = (Pinned){.stack = stack, .bytes = bytes};
    return &groups[group_count];
}

bool pinned_before_allocate(Call *call, const char **text)
{
    (void)text;
    call->amount = call->arguments[1];
    return false;
}

void pinned_after_allocate(Call *call, int64_t duration_ns)
{
    Thread *thread = recorder_enter();
    if (!thread)
        return;
    Pinned *group =
        group_for(stack_capture(call->return_address, call->stack_pointer, call->frame_pointer),
                  call->amount);
    Handle *buffer = group ? handles_add(*(const uintptr_t *)call->arguments[0]) : NULL;
    if (buffer) {
        buffer->totals = group;
        group->allocations++;
        __atomic_fetch_add(&group->ns, duration_ns > 0 ? (uint64_t)duration_ns : 0,
                           __ATOMIC_RELAXED);
    }
    recorder_leave(thread);
}

/* Looked up beforehand: once it is free, another thread may be given the same address. */
bool pinned_before_free(Call *call, const char **text)
{
    (void)text;
    Handle *buffer = handles_find(call->arguments[0]);
    Pinned *group = buffer ? buffer->totals : NULL;
    if (group > groups && group <= groups + group_count) {
        call->subject = group;
        buffer->totals = NULL;
    }
    return false;
}

void pinned_after_free(Call *call, int64_t duration_ns)
{
    Pinned *group = call->subject;
    if (!group)
        return;
    __atomic_fetch_add(&group->frees, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&group->ns, duration_ns > 0 ? (uint64_t)duration_ns : 0, __ATOMIC_RELAXED);
}

void pinned_write(void)
{
    for (uint32_t id = 1; id <= group_count; id++) {
        Pinned *group = &groups[id];
        if (group->allocations + group->frees == group->calls_written)
            continue;
        group->calls_written = group->allocations + group->frees;
        writer_begin(RECORD_PINNED);
        writer_number(id);
        writer_number(group->stack);
        writer_number(group->bytes);
        writer_number(group->allocations);
        writer_number(group->frees);
        writer_number(group->ns);
        writer_end();
    }
}

void pinned_forget(void)
{
    group_count = 0;
}
