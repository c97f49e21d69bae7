/* lazy-binding: a constructor calls COUNT of the library's own exported functions, and ld.so looks
 * each up in every library that was loaded before. The cure links it with -Bsymbolic-functions. */
#if defined(__x86_64__)
#define ENTER push %rax
#define CALL(name) call name@PLT
#define LEAVE pop %rax
#define RETURN ret
#elif defined(__aarch64__)
#define ENTER stp x29, x30, [sp, -16]!
#define CALL(name) bl name
#define LEAVE ldp x29, x30, [sp], 16
#define RETURN ret
#else /* firstcall does not time lazy binding there */
#define ENTER
#define CALL(name)
#define LEAVE
#define RETURN blr
#endif

    .macro call_new_function
    CALL(part\@)
    .pushsection .text.parts, "ax"
    .globl part\@
    .type part\@, %function
part\@:
    RETURN
    .popsection
    .endm

    .text
set_up:
    ENTER
    .rept COUNT
    call_new_function
    .endr
    LEAVE
    RETURN

    .section .init_array, "aw"
    .p2align 3
    .quad set_up
    .section .note.GNU-stack, "", %progbits
