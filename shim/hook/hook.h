/* Hooks: addresses that stand in for functions, whatever their signature.
 *
 * Each Hook has a stub of its own, assembled in advance, so the shim makes no executable memory.
 * The stub leads to a trampoline, which saves the arguments in a Call and asks the hook's Handler
 * what to do. It then jumps to the target, which sees the original caller and return address, or
 * calls it from a frame that has unwind information. The pool owns the hooks; making and releasing
 * one needs the recorder's lock. */
#pragma once

#include "record/call.h"

Hook *hook_new(const Handler *handler, uintptr_t target, Library *owner);
/* The one hook for this target and entry, so that addresses which were equal stay equal. */
Hook *hook_shared(const Handler *handler, uintptr_t target, const struct Entry *entry,
                  Library *owner);
void hook_release_owned(Library *owner);
uintptr_t hook_address(const Hook *hook);
/* The hook whose stub is at `address`, or NULL. */
Hook *hook_at(uintptr_t address);
/* A target for hooks that stand in for nothing. */
uintptr_t hook_nothing(void);

void hook_set_trampoline(Hook *hook, void (*trampoline)(void));

/* An auditor's frames are invisible to older unwinders, and dlopen would take them for a caller in
 * the auditor's namespace. So it borrows the trampoline of its preloaded twin, the same file
 * `distance` bytes away. */
void hook_borrow_trampoline(intptr_t distance);

/* Notes the lowest address of this thread's stack for signal handlers, or 0 if it has none. Such a
 * stack may have no room to spare, so near its end hooks pass calls on, unrecorded and without
 * a frame. */
void hook_guard_stack(uintptr_t lowest);

/* For enter(): passes on the arguments that the caller left on the stack, and yields CALL_TARGET.
 * The Call must have its thread. */
Action hook_call_with_stack(Call *call);
