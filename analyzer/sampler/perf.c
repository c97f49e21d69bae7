#include "sampler/perf.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recording/samples.h"
#include "sampler/machine.h"
#include "sampler/proc.h"

#define BIT(number) (UINT64_C(1) << (number))
#define REGISTERS (BIT(PERF_SP) | BIT(PERF_FP) | BIT(PERF_PC) | BIT(PERF_LINK))

enum {
    /* A thread that touches new memory is nearly always in the kernel, where a plain user's clock
     * does not see it. One page fault in so many gives its stack, with this much of it. */
    FAULTS_PER_SNAPSHOT = 2048,
    FAULT_STACK_BYTES = 1024
};

/* Room for three snapshots. A user may lock 516 kB for each CPU, so this size allows one rank on
 * each CPU. */
static size_t ring_bytes(void)
{
    return (size_t)larger(4 * (int64_t)PERF_STACK_BYTES, getpagesize());
}

size_t perf_locked_bytes(void)
{
    return ring_bytes() + (size_t)getpagesize();
}

static int open_event(struct perf_event_attr event, pid_t tid)
{
    event.size = sizeof event;
    event.type = PERF_TYPE_SOFTWARE;
    event.exclude_hv = event.exclude_callchain_kernel = true;
    int descriptor = (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < proc_most_descriptors())
        return descriptor;
    close(descriptor);
    errno = EMFILE;
    return -1;
}

static int add_event(struct perf_event_attr event, pid_t tid, int ring_descriptor)
{
    int descriptor = open_event(event, tid);
    if (descriptor >= 0)
        ioctl(descriptor, PERF_EVENT_IOC_SET_OUTPUT, ring_descriptor);
    return descriptor;
}

unsigned perf_open(Perf *perf, pid_t tid, int64_t period_ns)
{
    struct perf_event_attr clock = {.config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = (uint64_t)period_ns,
                                    .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                                    .sample_regs_user = REGISTERS,
                                    .sample_stack_user = PERF_STACK_BYTES};
    /* Where the site allows it, time in the kernel has its caller's stack too. */
    int descriptor = open_event(clock, tid);
    clock.exclude_kernel = descriptor < 0;
    descriptor = descriptor < 0 ? open_event(clock, tid) : descriptor;
    if (descriptor < 0)
        return errno == ESRCH ? 0 : errno == EMFILE ? MISSING_THREADS : MISSING_PERF;
    void *ring = mmap(NULL, perf_locked_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (ring == MAP_FAILED) {
        close(descriptor);
        return MISSING_PERF_MEMORY;
    }
    struct perf_event_attr faults = {.config = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
                                     .sample_period = 1,
                                     .sample_type = PERF_SAMPLE_ADDR,
                                     .exclude_kernel = clock.exclude_kernel};
    struct perf_event_attr first_touches = clock;
    first_touches.config = PERF_COUNT_SW_PAGE_FAULTS;
    first_touches.sample_period = FAULTS_PER_SNAPSHOT;
    first_touches.sample_stack_user = FAULT_STACK_BYTES;
    *perf =
        (Perf){ring, descriptor, add_event(faults, tid, descriptor),
               clock.exclude_kernel ? add_event(first_touches, tid, descriptor) : -1, period_ns};
    return 0;
}

void perf_set_period(Perf *perf, int64_t period_ns)
{
    if (!perf->ring || period_ns == perf->period_ns)
        return;
    if (period_ns)
        ioctl(perf->clock, PERF_EVENT_IOC_PERIOD, &period_ns);
    if (!period_ns || !perf->period_ns)
        ioctl(perf->clock, period_ns ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    perf->period_ns = period_ns;
}

static void copy_out(const Perf *perf, uint64_t position, void *bytes, size_t size)
{
    const uint8_t *data = (const uint8_t *)perf->ring + getpagesize();
    size_t offset = position % ring_bytes(), room = ring_bytes() - offset;
    size_t part = size < room ? size : room;
    memcpy(mempcpy(bytes, data + offset, part), data, size - part);
}

static uint64_t word_at(const Perf *perf, uint64_t position, int index)
{
    uint64_t word;
    copy_out(perf, position + (uint64_t)index * sizeof word, &word, sizeof word);
    return word;
}

static uint64_t register_at(const Perf *perf, uint64_t position, int number)
{
    return word_at(perf, position, 1 + __builtin_popcountll(REGISTERS & (BIT(number) - 1)));
}

/* A sample is the ABI, the registers, the room for the stack, the stack, and how much is filled. */
static bool read_snapshot(const Perf *perf, uint64_t position, Snapshot *snapshot)
{
    int stack_index = 2 + __builtin_popcountll(REGISTERS);
    uint64_t room = word_at(perf, position, stack_index - 1);
    if (word_at(perf, position, 0) != PERF_SAMPLE_REGS_ABI_64 || room > PERF_STACK_BYTES)
        return false;
    snapshot->pc = register_at(perf, position, PERF_PC);
    snapshot->sp = register_at(perf, position, PERF_SP);
    snapshot->fp = register_at(perf, position, PERF_FP);
    snapshot->link = MACHINE_IS_X86 ? 0 : register_at(perf, position, PERF_LINK);
    position += (uint64_t)stack_index * sizeof(uint64_t);
    uint64_t filled = word_at(perf, position + room, 0);
    snapshot->stack_bytes = filled < room ? filled : room;
    copy_out(perf, position, snapshot->stack, snapshot->stack_bytes);
    return true;
}

bool perf_take(Perf *perf, Snapshot *snapshot, Faults *faults)
{
    faults->count = 0;
    if (!perf->ring)
        return false;
    uint64_t head = __atomic_load_n(&perf->ring->data_head, __ATOMIC_ACQUIRE), latest = 0,
             touch = 0;
    struct perf_event_header header;
    for (uint64_t at = perf->ring->data_tail; at < head; at += header.size) {
        copy_out(perf, at, &header, sizeof header);
        if (header.size < sizeof header)
            break;
        if (header.type == PERF_RECORD_SAMPLE && header.size > PERF_STACK_BYTES)
            latest = at + sizeof header;
        else if (header.type == PERF_RECORD_SAMPLE && header.size > FAULT_STACK_BYTES)
            touch = at + sizeof header;
        else if (header.type == PERF_RECORD_SAMPLE &&
                 header.size == sizeof header + sizeof *faults->addresses &&
                 faults->count < PERF_MOST_FAULTS)
            faults->addresses[faults->count++] = word_at(perf, at + sizeof header, 0);
    }
    bool found = (latest || touch) && read_snapshot(perf, latest ? latest : touch, snapshot);
    __atomic_store_n(&perf->ring->data_tail, head, __ATOMIC_RELEASE);
    return found;
}

void perf_close(Perf *perf)
{
    if (!perf->ring)
        return;
    if (perf->faults >= 0)
        close(perf->faults);
    if (perf->first_touches >= 0)
        close(perf->first_touches);
    munmap(perf->ring, perf_locked_bytes());
    close(perf->clock);
    *perf = (Perf){0};
}
