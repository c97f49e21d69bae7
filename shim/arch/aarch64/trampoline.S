/* The stubs and trampolines that hook/hook.h describes. x9 carries the Hook: a PLT may use
 * only x16 and x17. */
#include "arch/layout.h"

/* Above the frame record. */
#define SAVED_X8 16 /* where a large result goes */
#define SAVED_X1 24 /* the second half of a result */
#define SAVED_X16 32 /* by which ld.so tells an unbound slot */
#define RECORD_BYTES 48

#define BTI_C hint 34 /* older assemblers lack the name */

    .macro function name
    .globl \name
    .hidden \name
    .type \name, %function
\name:
    .endm

    .macro call_handler which
    ldr x9, [sp, CALL_HOOK]
    ldr x9, [x9, HOOK_HANDLER]
    ldr x9, [x9, \which]
    mov x0, sp
    blr x9
    tst w0, 0xff
    .endm

    /* Leaves the flags alone. A BTI landing pad accepts a jump through x17. */
    .macro load_arguments
    ldp x0, x1, [sp, CALL_ARGUMENTS]
    ldp x2, x3, [sp, CALL_ARGUMENTS + 16]
    ldp x4, x5, [sp, CALL_ARGUMENTS + 32]
    ldp x6, x7, [sp, CALL_ARGUMENTS + 48]
    ldr x8, [x29, SAVED_X8]
    ldr x9, [sp, CALL_HOOK]
    ldr x16, [x29, SAVED_X16]
    ldr x17, [x9, HOOK_TARGET]
    .endm

    .macro pop_frame
    mov sp, x29
    ldp x29, x30, [sp], RECORD_BYTES
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    .endm

    .text
    .p2align 4
    function hook_trampoline
    .cfi_startproc
    BTI_C
    adrp x10, hook_guard_offset
    ldr x10, [x10, :lo12:hook_guard_offset]
    cbz x10, .Lhas_room
    mrs x11, tpidr_el0
    ldr x10, [x11, x10]
    sub x10, sp, x10
    cmp x10, HOOK_STACK_BYTES
    b.hs .Lhas_room
    ldr x17, [x9, HOOK_TARGET]
    br x17
.Lhas_room:
    stp x29, x30, [sp, -RECORD_BYTES]!
    .cfi_def_cfa_offset RECORD_BYTES
    .cfi_offset x29, -RECORD_BYTES
    .cfi_offset x30, 8 - RECORD_BYTES
    mov x10, x29
    mov x29, sp
    .cfi_def_cfa_register x29
    sub sp, sp, CALL_BYTES
    stp x0, x1, [sp, CALL_ARGUMENTS]
    stp x2, x3, [sp, CALL_ARGUMENTS + 16]
    stp x4, x5, [sp, CALL_ARGUMENTS + 32]
    stp x6, x7, [sp, CALL_ARGUMENTS + 48]
    str x8, [x29, SAVED_X8]
    str x16, [x29, SAVED_X16]
    str x9, [sp, CALL_HOOK]
    str x30, [sp, CALL_RETURN_ADDRESS]
    add x11, x29, RECORD_BYTES
    str x11, [sp, CALL_STACK_POINTER]
    str x10, [sp, CALL_FRAME_POINTER]
    call_handler HANDLER_ENTER
    load_arguments
    b.eq .Ljump
    blr x17
    str x0, [sp, CALL_RESULT]
    str x1, [x29, SAVED_X1]
    call_handler HANDLER_LEAVE
    b.eq .Lagain
    ldr x0, [sp, CALL_RESULT]
    ldr x1, [x29, SAVED_X1]
    .cfi_remember_state
    pop_frame
    ret
    .cfi_restore_state
.Lagain:
    load_arguments
.Ljump:
    pop_frame
    br x17
    .cfi_endproc
    .size hook_trampoline, . - hook_trampoline

    function hook_dispatch
    .cfi_startproc
    ldr x17, [x9, HOOK_TRAMPOLINE]
    br x17

    function hook_stubs
    .set index, 0
    .rept HOOK_COUNT
    BTI_C
    adrp x9, hooks + index * HOOK_BYTES
    add x9, x9, :lo12:hooks + index * HOOK_BYTES
    b hook_dispatch
    .set index, index + 1
    .endr
    .cfi_endproc
    .size hook_stubs, . - hook_stubs

    .section .note.GNU-stack, "", %progbits
