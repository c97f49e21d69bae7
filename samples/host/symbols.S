/* relocation: a table of pointers to COUNT symbols, as a large C++ library's virtual tables are.
 * While the symbols are exported, ld.so looks each of them up by name in every library. */
    .macro symbol
    .globl exported_by_default_though_only_this_library_uses_it_\@
    .type exported_by_default_though_only_this_library_uses_it_\@, STT_OBJECT
    .size exported_by_default_though_only_this_library_uses_it_\@, __SIZEOF_POINTER__
#ifdef HIDDEN
    .hidden exported_by_default_though_only_this_library_uses_it_\@
#endif
exported_by_default_though_only_this_library_uses_it_\@:
    .dc.a exported_by_default_though_only_this_library_uses_it_\@
    .endm

    .data
    .balign 8
    .rept COUNT
    symbol
    .endr

    .section .note.GNU-stack, "", %progbits
