/* The stubs and trampolines that hook/hook.h describes. r10 carries the Hook: no PLT uses
 * it, whereas mold's passes the index of an unbound slot in r11. */
#include "arch/layout.h"
#include "functions.inc"

#define SAVED_RAX (CALL_ARGUMENTS + 48) /* a variadic call's count of vector registers */
#define SAVED_RDX (CALL_ARGUMENTS + 56) /* the second half of a result */
#define SAVED_R11 CALL_BYTES

    .macro call_handler which
    mov CALL_HOOK(%rsp), %rax
    mov HOOK_HANDLER(%rax), %rax
    mov %rsp, %rdi
    call *\which(%rax)
    test %al, %al
    .endm

    /* Leaves the flags alone. */
    .macro load_arguments
    mov CALL_ARGUMENTS(%rsp), %rdi
    mov CALL_ARGUMENTS + 8(%rsp), %rsi
    mov CALL_ARGUMENTS + 16(%rsp), %rdx
    mov CALL_ARGUMENTS + 24(%rsp), %rcx
    mov CALL_ARGUMENTS + 32(%rsp), %r8
    mov CALL_ARGUMENTS + 40(%rsp), %r9
    mov SAVED_RAX(%rsp), %rax
    mov SAVED_R11(%rsp), %r11
    mov CALL_HOOK(%rsp), %r10
    .endm

    .text
    function hook_trampoline
    _CET_ENDBR
    cmpq $0, hook_guard_offset(%rip)
    je .Lhas_room
    mov %rax, -8(%rsp)
    mov hook_guard_offset(%rip), %rax
    mov %fs:(%rax), %rax
    neg %rax
    add %rsp, %rax
    cmp $HOOK_STACK_BYTES, %rax
    mov -8(%rsp), %rax
    jae .Lhas_room
    jmp *HOOK_TARGET(%r10)
.Lhas_room:
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $CALL_BYTES + 8, %rsp
    and $-16, %rsp
    mov %rdi, CALL_ARGUMENTS(%rsp)
    mov %rsi, CALL_ARGUMENTS + 8(%rsp)
    mov %rdx, CALL_ARGUMENTS + 16(%rsp)
    mov %rcx, CALL_ARGUMENTS + 24(%rsp)
    mov %r8, CALL_ARGUMENTS + 32(%rsp)
    mov %r9, CALL_ARGUMENTS + 40(%rsp)
    mov %rax, SAVED_RAX(%rsp)
    mov %r11, SAVED_R11(%rsp)
    mov %r10, CALL_HOOK(%rsp)
    mov 8(%rbp), %rax
    mov %rax, CALL_RETURN_ADDRESS(%rsp)
    lea 16(%rbp), %rax
    mov %rax, CALL_STACK_POINTER(%rsp)
    mov (%rbp), %rax
    mov %rax, CALL_FRAME_POINTER(%rsp)
    call_handler HANDLER_ENTER
    load_arguments
    jz .Ljump
    call *HOOK_TARGET(%r10)
    mov %rax, CALL_RESULT(%rsp)
    mov %rdx, SAVED_RDX(%rsp)
    call_handler HANDLER_LEAVE
    jz .Lagain
    mov CALL_RESULT(%rsp), %rax
    mov SAVED_RDX(%rsp), %rdx
    .cfi_remember_state
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_restore_state
.Lagain:
    load_arguments
.Ljump:
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    jmp *HOOK_TARGET(%r10)
    end_function hook_trampoline

    function hook_stubs
    .set index, 0
    .rept HOOK_COUNT
    _CET_ENDBR
    lea hooks + index * HOOK_BYTES(%rip), %r10
    jmp *HOOK_TRAMPOLINE(%r10)
    .p2align 4
    .set index, index + 1
    .endr
    end_function hook_stubs
