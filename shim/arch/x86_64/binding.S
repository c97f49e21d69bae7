/* The stub that loader/binding.h describes. The PLT has pushed two words for ld.so. */
#include "functions.inc"

    .text
    function binding_stub
    .cfi_def_cfa_offset 24
    _CET_ENDBR
    push %rbp
    .cfi_def_cfa_offset 32
    .cfi_offset %rbp, -32
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    and $-16, %rsp
    .irp register, rax, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    call binding_begin
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    leave
    .cfi_def_cfa %rsp, 24
    .cfi_restore %rbp
    jmp *binding_resolver(%rip)
    end_function binding_stub
