#include "base/origin.h"

#include <elf.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/process.h"
#include "base/system.h"
#include "base/text.h"

enum {
    /* Fields of /proc/self/stat, counted from 1. */
    STAT_AFTER_NAME = 3,
    STAT_CHILDREN_FAULTS = 11,
    STAT_START_TICKS = 22,
    READING_TRIES = 4,
    CALIBRATION_NS = 30000,
    FRACTION_BITS = 20
};

static uint64_t stat_field(const char *after_name, int wanted)
{
    for (int field = STAT_AFTER_NAME; *after_name && field < wanted; after_name++)
        field += *after_name == ' ';
    return text_number(after_name);
}

Age origin_age(int64_t now_ns)
{
    char status[1024];
    const char *after_name = NULL;
    if (system_read_file("/proc/self/stat", status, sizeof status))
        for (const char *at = status; (at = text_find(at, ") ")); at++)
            after_name = at + 2;
    uint64_t ticks_per_second = process_auxiliary(AT_CLKTCK);
    if (!after_name || !ticks_per_second)
        return (Age){.age_ns = -1};
    int64_t step_ns = (int64_t)(1000000000 / ticks_per_second);
    int64_t born_ns = (int64_t)stat_field(after_name, STAT_START_TICKS) * step_ns;
    int64_t age_ns = clock_read_ns(CLOCK_BOOTTIME) - (clock_now_ns() - now_ns) - born_ns;
    return (Age){born_ns ? age_ns : -1, step_ns, stat_field(after_name, STAT_CHILDREN_FAULTS) != 0};
}

typedef struct {
    uint64_t ticks;
    int64_t ns;
} Reading;

/* Of a few tries, the one that was least interrupted. */
static Reading read_both_clocks(void)
{
    Reading best = {0};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < READING_TRIES; i++) {
        uint64_t before = arch_loader_ticks();
        int64_t ns = clock_now_ns();
        uint64_t took = arch_loader_ticks() - before;
        if (took < least)
            best = (Reading){before + took / 2, ns};
        least = took < least ? took : least;
    }
    return best;
}

/* The ticks since the latest reading of the counter that ld.so's variables hold. */
static uint64_t ticks_since_loader(const Elf64_Ehdr *loader, uint64_t now)
{
    const Elf64_Phdr *segments = (const Elf64_Phdr *)((uintptr_t)loader + loader->e_phoff);
    uint64_t least = UINT64_MAX;
    for (const Elf64_Phdr *segment = segments; segment < segments + loader->e_phnum; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uintptr_t start = (uintptr_t)loader + segment->p_vaddr;
        for (const uint64_t *word = (const uint64_t *)((start + 7) & ~(uintptr_t)7);
             (uintptr_t)(word + 1) <= start + segment->p_memsz; word++)
            least = now - *word < least ? now - *word : least;
    }
    return least;
}

/* Not system_readable(): Valgrind takes that look at a wild address for the program's error. Nor
 * mincore(), which the usual seccomp filters of services do not allow. */
static bool is_mapped(uintptr_t address)
{
    return SYSTEM_CALL(SYS_madvise, address & ~(process.page_size - 1), 1, MADV_WILLNEED) == 0;
}

/* ld.so's first act is to read the CPU's counter, for LD_DEBUG=statistics. It keeps the reading in
 * a variable that has no symbol, so that is found by its value: a moment in this process's life,
 * and not an address. */
int64_t origin_loader_ns(int64_t now_ns, const Age *age)
{
    const Elf64_Ehdr *loader = (const Elf64_Ehdr *)process_auxiliary(AT_BASE);
    if (!loader || age->age_ns < 0 || !arch_loader_ticks() ||
        ((const Elf64_Phdr *)((uintptr_t)loader + loader->e_phoff))->p_vaddr > process.page_size)
        return -1; /* the last is an ld.so that was prelinked */
    Reading first = read_both_clocks(), last;
    uint64_t ticks = ticks_since_loader(loader, first.ticks);
    do
        last = read_both_clocks();
    while (last.ns - first.ns < CALIBRATION_NS && last.ns > first.ns);
    uint64_t ns, tick_ns = ((uint64_t)(last.ns - first.ns) << FRACTION_BITS) /
                           (last.ticks - first.ticks + 1);
    if (!tick_ns || __builtin_mul_overflow(ticks, tick_ns, &ns) || is_mapped(first.ticks - ticks))
        return -1;
    int64_t loader_ns = (int64_t)(ns >> FRACTION_BITS) - (first.ns - now_ns);
    return loader_ns <= age->age_ns + age->age_ns / 50 + age->step_ns ? loader_ns : -1;
}
