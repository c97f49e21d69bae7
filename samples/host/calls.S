/* bind-now: calls to COUNT functions, on a path that no run takes. Lazy binding never looks at them.
 * With LD_BIND_NOW, ld.so searches every library for each. */
    .macro call_one
    .weak optional_function_that_this_run_never_calls_\@
#if defined __x86_64__
    call optional_function_that_this_run_never_calls_\@@PLT
#else
    bl optional_function_that_this_run_never_calls_\@
    nop
#endif
    .endm

    .text
    .rept COUNT
    call_one
    .endr

    .section .note.GNU-stack, "", %progbits
