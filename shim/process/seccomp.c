#include "process/seccomp.h"

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "base/system.h"
#include "base/text.h"

enum {
    SMALLEST_PAGE = 4096,
    /* Older kernel headers lack these two. */
    ACTION_LOG = 0x7ffc0000,
    ACTION_SHIFT = 16
};

/* What is known of the filter's accumulator on arriving at an instruction, as bits: it may arrive
 * in several ways. A call's arguments are unknown, so a test of one takes both branches. */
enum {
    HOLDS_NUMBER = 1,
    HOLDS_ARCHITECTURE = 2,
    HOLDS_UNKNOWN = 4
};

/* Jumps only go forwards, so one pass over the instructions follows every path. */
typedef struct {
    const struct sock_fprog *program;
    uint32_t number;
    uint8_t arrivals[BPF_MAXINSNS];
} Run;

static bool is_harmless(uint32_t verdict)
{
    uint32_t action = verdict >> ACTION_SHIFT << ACTION_SHIFT;
    return action == SECCOMP_RET_ALLOW || action == ACTION_LOG || action == SECCOMP_RET_ERRNO;
}

static void arrive(Run *run, uint64_t index, uint8_t holds)
{
    if (index < run->program->len)
        run->arrivals[index] |= holds;
}

static bool passes(const struct sock_filter *test, uint32_t value)
{
    switch (BPF_OP(test->code)) {
    case BPF_JEQ:
        return value == test->k;
    case BPF_JGT:
        return value > test->k;
    case BPF_JGE:
        return value >= test->k;
    default:
        return value & test->k;
    }
}

static void branch(Run *run, uint64_t next, const struct sock_filter *test, uint8_t holds)
{
    bool is_open = holds == HOLDS_UNKNOWN || BPF_SRC(test->code) == BPF_X;
    bool passed = passes(test, holds == HOLDS_NUMBER ? run->number : (uint32_t)ARCH_AUDIT);
    if (is_open || passed)
        arrive(run, next + test->jt, holds);
    if (is_open || !passed)
        arrive(run, next + test->jf, holds);
}

static uint8_t loaded_by(const struct sock_filter *load)
{
    if (load->code != (BPF_LD | BPF_W | BPF_ABS))
        return HOLDS_UNKNOWN;
    return load->k == offsetof(struct seccomp_data, nr)     ? HOLDS_NUMBER
           : load->k == offsetof(struct seccomp_data, arch) ? HOLDS_ARCHITECTURE
                                                            : HOLDS_UNKNOWN;
}

/* False if the instruction returns a verdict that may be a punishment. */
static bool follow(Run *run, uint64_t index, uint8_t holds)
{
    const struct sock_filter *instruction = &run->program->filter[index];
    if (BPF_CLASS(instruction->code) == BPF_RET)
        return BPF_RVAL(instruction->code) == BPF_K && is_harmless(instruction->k);
    if (BPF_CLASS(instruction->code) != BPF_JMP)
        arrive(run, index + 1, loaded_by(instruction));
    else if (BPF_OP(instruction->code) == BPF_JA)
        arrive(run, index + 1 + instruction->k, holds);
    else
        branch(run, index + 1, instruction, holds);
    return true;
}

static bool punishes(const struct sock_fprog *program, uint32_t number)
{
    Run run = {program, number, {HOLDS_UNKNOWN}};
    for (uint64_t index = 0; index < program->len; index++)
        for (unsigned holds = HOLDS_NUMBER; holds <= HOLDS_UNKNOWN; holds *= 2)
            if (run.arrivals[index] & holds && !follow(&run, index, (uint8_t)holds))
                return true;
    return false;
}

static bool is_readable(uintptr_t start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += SMALLEST_PAGE)
        if (!system_readable(start + offset))
            return false;
    return system_readable(start + size - 1);
}

bool seccomp_punishes_shim(uintptr_t program)
{
    const struct sock_fprog *given = (const struct sock_fprog *)program;
    if (!is_readable(program, sizeof *given) || !given->len || given->len > BPF_MAXINSNS ||
        !is_readable((uintptr_t)given->filter, given->len * sizeof *given->filter))
        return false;
    for (const uint16_t *number = __start_system_calls; number < __stop_system_calls; number++)
        if (punishes(given, *number))
            return true;
    return false;
}

bool seccomp_is_called_inline(const Image *image, size_t most_bytes)
{
#ifdef ARCH_FINDS_SYSTEM_CALLS
    for (const Elf64_Phdr *part = image->segments; part < image->segments + image->segment_count;
         part++) {
        const uint8_t *code = (const uint8_t *)(image->base + part->p_vaddr);
        if (part->p_type == PT_LOAD && part->p_flags == (PF_R | PF_X) &&
            part->p_filesz <= most_bytes &&
            arch_makes_system_call(code, part->p_filesz, SYS_seccomp, SYS_prctl))
            return true;
    }
#endif
    (void)image, (void)most_bytes;
    return false;
}
