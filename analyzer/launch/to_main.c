#include "launch/to_main.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/text.h"
#include "elf/facts.h"
#include "elf/image.h"

/* Only on x86 is the program counter past the breakpoint at the stop. */
#if defined(__x86_64__)
static const uint8_t breakpoint = 0xcc;
#define NATIVE_MACHINE EM_X86_64
#define PROGRAM_COUNTER offsetof(struct user, regs.rip)
#elif defined(__aarch64__)
static const uint32_t breakpoint = 0xd4200000;
#define NATIVE_MACHINE EM_AARCH64
#elif defined(__powerpc64__) && _CALL_ELF == 2
static const uint32_t breakpoint = 0x7fe00008;
#define NATIVE_MACHINE EM_PPC64
#else
static const uint32_t breakpoint = 0;
#define NATIVE_MACHINE (-1)
#endif

static uint64_t address_of_main(const Image *image)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; table && gelf_getsym(table, i, &symbol); i++)
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                GELF_ST_BIND(symbol.st_info) != STB_LOCAL &&
                text_equal(elf_strptr(image->elf, header.sh_link, symbol.st_name), "main"))
                return symbol.st_value;
    }
    return 0;
}

ToMain to_main_plan(const char *path)
{
    Arena scratch = {0};
    ElfFacts facts;
    Image image;
    Error ignored;
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    /* A traced program gains no privileges, and a blocked SIGTRAP would be left pending in it. */
    bool can_trace = facts_read_headers(&scratch, path, &facts, &ignored) && facts.fully_static &&
                     !facts.secure && facts.bits == 64 && facts.machine == NATIVE_MACHINE &&
                     !sigismember(&blocked, SIGTRAP);
    arena_free(&scratch);
    if (!can_trace || !image_open(path, &image, &ignored))
        return (ToMain){0};
    uint64_t address = address_of_main(&image);
    ToMain trap = {.from_entry = address ? address - image.header.e_entry : 0};
    image_close(&image);
    return trap;
}

void to_main_in_child(const ToMain *trap)
{
    if (trap->from_entry)
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
}

/* Where the program was loaded is known only now, if it is position-independent. */
static uintptr_t entry_point(pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/auxv", pid);
    FILE *file = fopen(path, "re");
    uintptr_t pair[2], entry = 0;
    while (file && fread(pair, sizeof pair, 1, file) == 1)
        entry = pair[0] == AT_ENTRY ? pair[1] : entry;
    if (file)
        fclose(file);
    return entry;
}

static bool set_breakpoint(ToMain *trap, pid_t pid)
{
    uintptr_t entry = entry_point(pid), address = entry + trap->from_entry;
    errno = 0;
    long word = trap->original = ptrace(PTRACE_PEEKTEXT, pid, address, NULL);
    memcpy(&word, &breakpoint, sizeof breakpoint);
    if (!entry || errno ||
        ptrace(PTRACE_SETOPTIONS, pid, NULL, (long)(PTRACE_O_TRACEFORK | PTRACE_O_TRACEEXEC)) !=
            0 ||
        ptrace(PTRACE_POKETEXT, pid, address, word) != 0)
        return false;
    trap->address = address;
    return true;
}

/* Whether the stop is at the breakpoint. If so, main will start from its first instruction. */
static bool rewind_to_main(const ToMain *trap, pid_t pid)
{
#ifdef PROGRAM_COUNTER
    return (uintptr_t)ptrace(PTRACE_PEEKUSER, pid, PROGRAM_COUNTER, NULL) ==
               trap->address + sizeof breakpoint &&
           ptrace(PTRACE_POKEUSER, pid, PROGRAM_COUNTER, trap->address) == 0;
#else
    siginfo_t signal;
    return ptrace(PTRACE_GETSIGINFO, pid, NULL, &signal) == 0 &&
           (uintptr_t)signal.si_addr == trap->address;
#endif
}

static void detach(const ToMain *trap, pid_t pid, int signal)
{
    if (trap->address)
        ptrace(PTRACE_POKETEXT, pid, trap->address, trap->original);
    ptrace(PTRACE_DETACH, pid, NULL, (long)signal);
}

/* A constructor's child has a copy of the breakpoint, and may go on to main. */
static void detach_child(const ToMain *trap, pid_t pid)
{
    unsigned long child = 0;
    if (ptrace(PTRACE_GETEVENTMSG, pid, NULL, &child) == 0 &&
        waitpid((pid_t)child, NULL, __WALL) > 0)
        detach(trap, (pid_t)child, 0);
}

bool to_main_handle(ToMain *trap, pid_t pid, int wait_status)
{
    if (!WIFSTOPPED(wait_status))
        return false;
    int64_t now_ns = clock_now_ns();
    int signal = WSTOPSIG(wait_status), event = wait_status >> 16;
    bool at_exec = signal == SIGTRAP && !trap->address;
    if (at_exec && set_breakpoint(trap, pid)) {
        trap->held_ns = clock_now_ns() - now_ns;
        ptrace(PTRACE_CONT, pid, NULL, NULL);
        return true;
    }
    if (event == PTRACE_EVENT_FORK)
        detach_child(trap, pid);
    else if (event == PTRACE_EVENT_EXEC)
        trap->address = 0;
    else if (signal == SIGTRAP && !at_exec && rewind_to_main(trap, pid))
        trap->main_ns = now_ns - trap->held_ns;
    detach(trap, pid, at_exec || event || trap->main_ns ? 0 : signal);
    return true;
}
