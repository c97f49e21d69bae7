#include "hook/hook.h"

#include "base/text.h"
#include "record/context.h"
#include "record/library.h"
#include "record/thread.h"

_Static_assert(sizeof(Hook) == HOOK_BYTES && offsetof(Hook, target) == HOOK_TARGET &&
                   offsetof(Hook, handler) == HOOK_HANDLER &&
                   offsetof(Hook, tally_offset) == HOOK_TALLY_OFFSET,
               "layout.h is out of step with Hook");
_Static_assert(sizeof(Call) == CALL_BYTES && offsetof(Call, arguments) == CALL_ARGUMENTS &&
                   offsetof(Call, hook) == CALL_HOOK && offsetof(Call, result) == CALL_RESULT,
               "layout.h is out of step with Call");

enum {
    BUCKETS = 1024,
    SMALLEST_PAGE = 4096,
    /* A released hook rests until this many others have been released: at exit, libraries are
     * finalised but stay mapped, and other threads may still call through them. */
    RESTING_HOOKS = 4096
};

#pragma GCC visibility push(hidden)
void hook_trampoline(void);
extern const char hook_stubs[];
#pragma GCC visibility pop

LARGE Hook hooks[HOOK_COUNT]; /* index 0 ends a chain, and is never used */
static uint16_t used_count = 1, buckets[BUCKETS];
static uint16_t oldest_released, newest_released, released_count;
static intptr_t trampoline_distance;
static __thread uintptr_t guarded_stack;
/* For the trampoline: of guarded_stack from the thread pointer; 0 until some stack is guarded. */
intptr_t hook_guard_offset;

static uint16_t index_of(const Hook *hook)
{
    return (uint16_t)(hook - hooks);
}

static uint16_t *bucket_of(uintptr_t target)
{
    return &buckets[(target >> 4 ^ target >> 14) % BUCKETS];
}

static Hook *take(void)
{
    if (released_count > RESTING_HOOKS) {
        Hook *hook = &hooks[oldest_released];
        oldest_released = hook->next;
        released_count--;
        return hook;
    }
    if (used_count < HOOK_COUNT)
        return &hooks[used_count++];
    WARN_ONCE("The shim ran out of hooks, so some calls and constructors were not recorded.");
    return NULL;
}

Hook *hook_new(const Handler *handler, uintptr_t target, Library *owner)
{
    Hook *hook = take();
    if (!hook)
        return NULL;
    *hook = (Hook){.target = target, .handler = handler, .owner = owner};
    hook_set_trampoline(hook, hook_trampoline);
    if (owner) {
        hook->next_of_owner = owner->first_hook % HOOK_COUNT;
        owner->first_hook = index_of(hook);
    }
    return hook;
}

Hook *hook_shared(const Handler *handler, uintptr_t target, const struct Entry *entry,
                  Library *owner)
{
    uint16_t *bucket = bucket_of(target);
    for (uint16_t index = *bucket; index; index = hooks[index].next)
        if (hooks[index].target == target && hooks[index].entry == entry)
            return &hooks[index];
    Hook *hook = hook_new(handler, target, owner);
    if (hook) {
        hook->entry = entry;
        hook->next = *bucket;
        *bucket = index_of(hook);
    }
    return hook;
}

static void release(uint16_t index)
{
    Hook *hook = &hooks[index];
    for (uint16_t *link = bucket_of(hook->target); *link; link = &hooks[*link].next) {
        if (*link == index) {
            *link = hook->next;
            break;
        }
    }
    if (released_count++)
        hooks[newest_released].next = index;
    else
        oldest_released = index;
    newest_released = index;
}

void hook_release_owned(Library *owner)
{
    for (uint16_t index = owner->first_hook; index; index = hooks[index].next_of_owner)
        release(index);
    owner->first_hook = 0;
}

uintptr_t hook_address(const Hook *hook)
{
    return (uintptr_t)hook_stubs + (uintptr_t)index_of(hook) * ARCH_STUB_BYTES;
}

Hook *hook_at(uintptr_t address)
{
    uintptr_t index = (address - (uintptr_t)hook_stubs) / ARCH_STUB_BYTES;
    return index && index < HOOK_COUNT ? &hooks[index] : NULL;
}

uintptr_t hook_nothing(void)
{
    return 0;
}

void hook_set_trampoline(Hook *hook, void (*trampoline)(void))
{
    __atomic_store_n(&hook->trampoline,
                     (void (*)(void))((intptr_t)trampoline + trampoline_distance),
                     __ATOMIC_RELEASE);
}

void hook_borrow_trampoline(intptr_t distance)
{
    trampoline_distance = distance;
}

void hook_guard_stack(uintptr_t lowest)
{
    guarded_stack = lowest;
    /* A borrowed trampoline reads its own copy's variable. */
    *(volatile intptr_t *)((intptr_t)&hook_guard_offset + trampoline_distance) =
        (intptr_t)((uintptr_t)&guarded_stack - arch_thread_pointer());
}

static void copy_stack_arguments(Call *call, const uintptr_t *words)
{
    __builtin_memcpy(call->stack_arguments, words, sizeof call->stack_arguments);
}

/* Most callers passed fewer words, and a coroutine's stack may end within them: what cannot be read
 * was no argument. An answer is kept for one call site at one depth only, since another stack may
 * later end at that page. */
__attribute__((noinline)) static Action copy_across_page(Call *call, const uintptr_t *words,
                                                         uintptr_t last_page)
{
    uint64_t site = (call->return_address * 0x9e3779b97f4a7c15U) ^ call->stack_pointer;
    uint64_t *known = &call->thread->readable_above[site >> (64 - READABLE_SITE_BITS)];
    if (*known != site && !system_readable(last_page)) {
        for (size_t i = 0; (uintptr_t)&words[i] < last_page; i++)
            call->stack_arguments[i] = words[i];
        return CALL_TARGET;
    }
    *known = site;
    copy_stack_arguments(call, words);
    return CALL_TARGET;
}

/* The signature is unknown, so take as many words as any entry point has. */
Action hook_call_with_stack(Call *call)
{
    const uintptr_t *words = (const uintptr_t *)(call->stack_pointer + ARCH_STACK_ARGUMENTS);
    uintptr_t last_page = (uintptr_t)&words[CALL_STACK_WORDS - 1] & ~(uintptr_t)(SMALLEST_PAGE - 1);
    if (last_page >= call->stack_pointer)
        return copy_across_page(call, words, last_page);
    copy_stack_arguments(call, words);
    return CALL_TARGET;
}
