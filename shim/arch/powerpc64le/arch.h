/* What the shim knows about little-endian 64-bit POWER (ELFv2). */
#pragma once

#include <elf.h>
#include <linux/audit.h>
#include <stdint.h>

#define ARCH_AUDIT AUDIT_ARCH_PPC64LE /* as seccomp names it */
#define ARCH_VDSO_CLOCK "__kernel_clock_gettime"

enum {
    ARCH_STUB_BYTES = 12,
    ARCH_STACK_ARGUMENTS = 96, /* past the frame header and the room for eight register arguments */
    ARCH_DWARF_STACK_POINTER = 1,
    ARCH_DWARF_FRAME_POINTER = 31,
    ARCH_JUMP_SLOT = R_PPC64_JMP_SLOT,
    ARCH_GLOBAL_DATA = R_PPC64_GLOB_DAT,
    ARCH_ADDRESS = R_PPC64_ADDR64,
    ARCH_RELATIVE = R_PPC64_RELATIVE,
    ARCH_IRELATIVE = R_PPC64_IRELATIVE,
    ARCH_STATIC_TLS = R_PPC64_TPREL64,
    ARCH_MARKED_PLT = DT_NULL,
    ARCH_DEFERS_IRELATIVE = 0, /* ld.so applies them in the order of their table */
    ARCH_USES_TLS_DESCRIPTORS = 0,
    ARCH_MAIN_IN_TABLE = 1 /* __libc_start_main's sixth argument is a table that holds main */
};

static inline uintptr_t arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mr %0, 13" : "=r"(pointer));
    return pointer;
}

static inline long arch_system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r0 __asm__("r0") = number, r3 __asm__("r3") = a, r4 __asm__("r4") = b;
    register long r5 __asm__("r5") = c, r6 __asm__("r6") = d, r7 __asm__("r7") = e;
    register long r8 __asm__("r8") = f;
    /* An error comes back positive, with a condition bit set. */
    __asm__ volatile("sc\n\tbns+ 1f\n\tneg %1, %1\n1:"
                     : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5), "+r"(r6), "+r"(r7), "+r"(r8)
                     :
                     : "r9", "r10", "r11", "r12", "cr0", "ctr", "xer", "memory");
    return r3;
}

/* The counter that ld.so times itself with. */
static inline unsigned long arch_loader_ticks(void)
{
    unsigned long ticks;
    __asm__ volatile("mftb %0" : "=r"(ticks));
    return ticks;
}
