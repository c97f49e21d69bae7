/* The stub that loader/binding.h describes. The PLT has pushed x16 and x30, and left in x16 the
 * address of the GOT's word. */
    .text
    .p2align 4
    .globl binding_stub
    .hidden binding_stub
    .type binding_stub, %function
binding_stub:
    .cfi_startproc
    .cfi_def_cfa_offset 16
    .cfi_offset x30, -8
    hint 34 /* bti c */
    stp x0, x1, [sp, -80]!
    .cfi_def_cfa_offset 96
    stp x2, x3, [sp, 16]
    stp x4, x5, [sp, 32]
    stp x6, x7, [sp, 48]
    stp x8, x16, [sp, 64]
    bl binding_begin
    ldp x8, x16, [sp, 64]
    ldp x6, x7, [sp, 48]
    ldp x4, x5, [sp, 32]
    ldp x2, x3, [sp, 16]
    ldp x0, x1, [sp], 80
    .cfi_def_cfa_offset 16
    ldr x30, [sp, 8]
    adrp x17, binding_resolver
    ldr x17, [x17, :lo12:binding_resolver]
    br x17
    .cfi_endproc
    .size binding_stub, . - binding_stub

    .section .note.GNU-stack, "", %progbits
