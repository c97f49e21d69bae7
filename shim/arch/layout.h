/* The offsets and sizes that the trampolines (arch/CPU/trampoline.S) share with record/call.h.
 * hook/ checks them. */
#pragma once

#define HOOK_COUNT 16384
#define HOOK_BYTES 64
#define HOOK_TRAMPOLINE 0
#define HOOK_TARGET 8
#define HOOK_HANDLER 16
#define HOOK_TALLY_OFFSET 24
#define HOOK_THREAD_OFFSET 32

/* With less left of a guarded stack, a call goes straight to its target. See hook_guard_stack(). */
#define HOOK_STACK_BYTES 12288

#define HANDLER_ENTER 0
#define HANDLER_LEAVE 8

#define TALLY_UNTIMED_LEFT 0
#define TALLY_MADE 8
#define TALLY_FAILED 16

#define KEYED_SUCCESSES 0
#define KEYED_SLOTS 16
#define KEYED_SLOT_BITS 8
#define KEYED_MULTIPLIER 0x61c88647
#define KEYED_STACK_WORDS 6

#define CALL_STACK_WORDS 16
#define CALL_ARGUMENTS 128
#define CALL_HOOK 192
#define CALL_RETURN_ADDRESS 200
#define CALL_STACK_POINTER 208
#define CALL_FRAME_POINTER 216
#define CALL_RESULT 224
#define CALL_BYTES 288
