#include "base/clock.h"

#include <sys/resource.h>

#include "base/image.h"
#include "base/process.h"
#include "base/system.h"

int64_t clock_offset_ns;
static int (*vdso_clock)(clockid_t, struct timespec *);

void clock_start(void)
{
    Image vdso;
    if (!image_from_header(&vdso, process_auxiliary(AT_SYSINFO_EHDR)))
        return;
    /* Not image_function(): on POWER the vDSO's symbols have no type. */
    const Elf64_Sym *symbol = image_symbol(&vdso, ARCH_VDSO_CLOCK);
    if (symbol)
        vdso_clock = (__typeof__(vdso_clock))(vdso.base + symbol->st_value);
}

int64_t clock_read_ns(clockid_t clock)
{
    struct timespec time = {0};
    /* The vDSO makes a system call for some clocks. */
    if (vdso_clock && !system_calls_forbidden)
        vdso_clock(clock, &time);
    else
        SYSTEM_CALL(SYS_clock_gettime, clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t clock_major_faults(void)
{
    struct rusage usage;
    usage.ru_majflt = 0;
    SYSTEM_CALL(SYS_getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_majflt;
}
