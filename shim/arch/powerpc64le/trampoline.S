/* The stubs and trampolines that hook/hook.h describes. r11 carries the Hook, and r12 the address
 * being called, which is all that an unbound slot's code reads. Nothing here uses the TOC: each
 * callee finds its own from r12. */
#include "arch/layout.h"

#define CALL 96 /* so that the Call's first words are the callee's stack arguments */
#define SAVED_R2 (CALL + CALL_BYTES)
#define SAVED_R4 (CALL + CALL_BYTES + 8) /* the second half of a result */
#define FRAME (CALL + CALL_BYTES + 16)

    .abiversion 2

    .macro function name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .endm

    .macro call_handler which
    ld 12, CALL + CALL_HOOK(1)
    ld 12, HOOK_HANDLER(12)
    ld 12, \which(12)
    mtctr 12
    addi 3, 1, CALL
    bctrl
    andi. 3, 3, 0xff
    .endm

    /* Leaves the condition register alone. */
    .macro load_arguments
    .irp number, 3, 4, 5, 6, 7, 8, 9, 10
    ld \number, CALL + CALL_ARGUMENTS + 8 * (\number - 3)(1)
    .endr
    ld 2, SAVED_R2(1)
    ld 12, CALL + CALL_HOOK(1)
    ld 12, HOOK_TARGET(12)
    mtctr 12
    .endm

    .macro pop_frame
    addi 1, 1, FRAME
    .cfi_def_cfa_offset 0
    ld 0, 16(1)
    mtlr 0
    .cfi_restore lr
    .endm

    .text
    .p2align 4
    function hook_trampoline
    .cfi_startproc
1:  addis 12, 12, (hook_guard_offset - 1b)@ha
    addi 12, 12, (hook_guard_offset - 1b)@l
    ld 12, 0(12)
    cmpdi 12, 0
    beq .Lhas_room
    ldx 12, 13, 12
    sub 12, 1, 12
    cmpldi 12, HOOK_STACK_BYTES
    bge .Lhas_room
    ld 12, HOOK_TARGET(11)
    mtctr 12
    bctr
.Lhas_room:
    mflr 0
    std 0, 16(1)
    stdu 1, -FRAME(1)
    .cfi_def_cfa_offset FRAME
    .cfi_offset lr, 16
    .irp number, 3, 4, 5, 6, 7, 8, 9, 10
    std \number, CALL + CALL_ARGUMENTS + 8 * (\number - 3)(1)
    .endr
    std 2, SAVED_R2(1)
    std 2, 24(1)
    std 11, CALL + CALL_HOOK(1)
    std 0, CALL + CALL_RETURN_ADDRESS(1)
    addi 0, 1, FRAME
    std 0, CALL + CALL_STACK_POINTER(1)
    std 31, CALL + CALL_FRAME_POINTER(1)
    call_handler HANDLER_ENTER
    load_arguments
    beq .Ljump
    bctrl
    ld 2, 24(1)
    std 3, CALL + CALL_RESULT(1)
    std 4, SAVED_R4(1)
    call_handler HANDLER_LEAVE
    beq .Lagain
    ld 3, CALL + CALL_RESULT(1)
    ld 4, SAVED_R4(1)
    ld 2, SAVED_R2(1)
    .cfi_remember_state
    pop_frame
    blr
    .cfi_restore_state
.Lagain:
    load_arguments
.Ljump:
    pop_frame
    bctr
    .cfi_endproc
    .size hook_trampoline, . - hook_trampoline

    function hook_dispatch
    .cfi_startproc
    ld 12, HOOK_TRAMPOLINE(11)
    mtctr 12
    bctr

    function hook_stubs
    .set index, 0
    .rept HOOK_COUNT
1:  addis 11, 12, (hooks + index * HOOK_BYTES - 1b)@ha
    addi 11, 11, (hooks + index * HOOK_BYTES - 1b)@l
    b hook_dispatch
    .set index, index + 1
    .endr
    .cfi_endproc
    .size hook_stubs, . - hook_stubs

    .section .note.GNU-stack, "", @progbits
