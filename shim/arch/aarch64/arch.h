/* What the shim knows about 64-bit Arm. */
#pragma once

#include <elf.h>
#include <linux/audit.h>
#include <stdint.h>

#define ARCH_AUDIT AUDIT_ARCH_AARCH64 /* as seccomp names it */
#define ARCH_VDSO_CLOCK "__kernel_clock_gettime"
#define ARCH_TIMES_BINDING /* it has a binding.S */

enum {
    ARCH_STUB_BYTES = 16,
    ARCH_STACK_ARGUMENTS = 0, /* their offset from the caller's stack pointer */
    ARCH_DWARF_STACK_POINTER = 31,
    ARCH_DWARF_FRAME_POINTER = 29,
    ARCH_JUMP_SLOT = R_AARCH64_JUMP_SLOT,
    ARCH_GLOBAL_DATA = R_AARCH64_GLOB_DAT,
    ARCH_ADDRESS = R_AARCH64_ABS64,
    ARCH_RELATIVE = R_AARCH64_RELATIVE,
    ARCH_IRELATIVE = R_AARCH64_IRELATIVE,
    ARCH_STATIC_TLS = R_AARCH64_TLS_TPREL,
    ARCH_MARKED_PLT = DT_NULL,
    ARCH_DEFERS_IRELATIVE = 0, /* ld.so applies them in the order of their table */
    ARCH_USES_TLS_DESCRIPTORS = 1,
    ARCH_MAIN_IN_TABLE = 0 /* __libc_start_main takes main itself */
};

static inline uintptr_t arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
    return pointer;
}

static inline long arch_system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

/* ld.so does not time itself on this CPU. */
static inline unsigned long arch_loader_ticks(void)
{
    return 0;
}
