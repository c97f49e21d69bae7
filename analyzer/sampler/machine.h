/* The registers that unwinding needs, by their numbers in DWARF and in perf. */
#pragma once

#if defined(__x86_64__)
enum {
    DWARF_SP = 7,
    DWARF_FP = 6,
    PERF_SP = 7,
    PERF_FP = 6,
    PERF_PC = 8,
    PERF_LINK = PERF_PC, /* there is none */
    MACHINE_IS_X86 = 1
};
#elif defined(__aarch64__)
enum {
    DWARF_SP = 31,
    DWARF_FP = 29,
    PERF_SP = 31,
    PERF_FP = 29,
    PERF_PC = 32,
    PERF_LINK = 30,
    MACHINE_IS_X86 = 0
};
#else /* ppc64le */
enum {
    DWARF_SP = 1,
    DWARF_FP = 31,
    PERF_SP = 1,
    PERF_FP = 31,
    PERF_PC = 32,
    PERF_LINK = 36,
    MACHINE_IS_X86 = 0
};
#endif
