/* What the shim knows about x86-64. */
#pragma once

#include <elf.h>
#include <linux/audit.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARCH_AUDIT AUDIT_ARCH_X86_64 /* as seccomp names it */
#define ARCH_VDSO_CLOCK "__vdso_clock_gettime"
#define ARCH_TIMES_BINDING /* it has a binding.S */
#define ARCH_HAS_QUICK_PATHS
#define ARCH_FINDS_SYSTEM_CALLS

enum {
    ARCH_STUB_BYTES = 16,
    ARCH_STACK_ARGUMENTS = 0, /* their offset from the caller's stack pointer */
    ARCH_DWARF_STACK_POINTER = 7,
    ARCH_DWARF_FRAME_POINTER = 6,
    ARCH_JUMP_SLOT = R_X86_64_JUMP_SLOT,
    ARCH_GLOBAL_DATA = R_X86_64_GLOB_DAT,
    ARCH_ADDRESS = R_X86_64_64,
    ARCH_RELATIVE = R_X86_64_RELATIVE,
    ARCH_IRELATIVE = R_X86_64_IRELATIVE,
    ARCH_STATIC_TLS = R_X86_64_TPOFF64,
    ARCH_MARKED_PLT = 0x70000000, /* DT_X86_64_PLT */
    ARCH_DEFERS_IRELATIVE = 1,    /* ld.so applies them after the rest of their table */
    ARCH_USES_TLS_DESCRIPTORS = 0,
    ARCH_MAIN_IN_TABLE = 0 /* __libc_start_main takes main itself */
};

static inline uintptr_t arch_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static inline long arch_system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* Whether the code has "mov $NUMBER, %eax" shortly before a "syscall", for one of two numbers. */
static inline bool arch_makes_system_call(const uint8_t *code, size_t size, uint32_t one,
                                          uint32_t other)
{
    enum {
        MOVE_BYTES = 5,
        REACH_BYTES = 96
    };
    for (size_t at = 0; at + 1 < size; at++) {
        if (code[at] != 0x0f || code[at + 1] != 0x05)
            continue;
        for (size_t back = MOVE_BYTES; back <= REACH_BYTES && back <= at; back++) {
            uint32_t number;
            __builtin_memcpy(&number, code + at - back + 1, sizeof number);
            if (code[at - back] == 0xb8 && (number == one || number == other))
                return true;
        }
    }
    return false;
}

/* The counter that ld.so times itself with. */
static inline unsigned long arch_loader_ticks(void)
{
    return __builtin_ia32_rdtsc();
}
