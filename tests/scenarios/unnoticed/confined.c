/* Programs that leave the shim no system calls, or no stack. */
#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ON(number, verdict) \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), BPF_STMT(BPF_RET | BPF_K, verdict)
#define INSTALL(way, rules) \
    install(way, &(struct sock_fprog){sizeof(rules) / sizeof *(rules), rules})

enum {
    STACK_BYTES = 64 * 1024,
    PAINT = 0x5a
};

static void install(const char *way, const struct sock_fprog *filter)
{
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    if (strcmp(way, "prctl") == 0)
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0);
    else
        CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, filter) == 0);
}

/* allow-few WAY */
static void allow_few(char **arguments)
{
    struct sock_filter rules[] = {LOAD(nr),
                                  ON(SYS_write, SECCOMP_RET_ALLOW),
                                  ON(SYS_clock_nanosleep, SECCOMP_RET_ALLOW),
                                  ON(SYS_nanosleep, SECCOMP_RET_ALLOW),
                                  ON(SYS_exit_group, SECCOMP_RET_ALLOW),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)};
    INSTALL(arguments[0], rules);
    usleep(2000);
}

static void strict(char **arguments)
{
    (void)arguments;
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    CHECK(write(STDOUT_FILENO, "done\n", 5) == 5);
    syscall(SYS_exit, 0);
}

/* forbid CALL COMMAND...: runs the command, which is killed if it makes that call. */
static void forbid(char **arguments)
{
    unsigned number = strcmp(arguments[0], "uname") == 0  ? SYS_uname
                      : strcmp(arguments[0], "perf") == 0 ? SYS_perf_event_open
                                                          : SYS_process_vm_readv;
    struct sock_filter rules[] = {LOAD(nr), ON(number, SECCOMP_RET_TRAP),
                                  ON(SYS_statfs, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    /* As libseccomp probes for the call. */
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0);
    INSTALL("seccomp", rules);
    CHECK(execv(arguments[1], arguments + 1) == 0);
}

/* sandbox CALL [fork] COMMAND...: for a static build, which has no shim. It kills for CALL: uname,
 * clone (and uname too) or perf. With `fork` it stays as the command's parent. */
static void sandbox(char **arguments)
{
    unsigned number = strcmp(arguments[0], "perf") == 0 ? SYS_perf_event_open : SYS_uname;
    struct sock_filter rules[] = {
        LOAD(nr), ON(number, SECCOMP_RET_KILL),
        ON(strcmp(arguments[0], "clone") == 0 ? SYS_clone : number, SECCOMP_RET_KILL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    INSTALL("seccomp", rules);
    bool forks = strcmp(arguments[1], "fork") == 0;
    char **command = arguments + 1 + forks;
    int status = 0;
    if (forks && fork()) {
        CHECK(wait(&status) > 0 && status == 0);
        _exit(0);
    }
    CHECK(execv(*command, command) == 0);
}

static void nothing(char **arguments)
{
    (void)arguments;
}

#ifdef INLINE_FILTER
/* With -DINLINE_FILTER=BYTES, the program has that much more code. */
#define QUOTED(text) #text
#define PADDING(bytes) ".text\n.fill " QUOTED(bytes) ", 1, 0x90"
__asm__(PADDING(INLINE_FILTER));

static inline __attribute__((always_inline)) long own_call(long number, long first, long second,
                                                           long third)
{
    __asm__ volatile("xor %%r10d, %%r10d; xor %%r8d, %%r8d; syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r8", "r10", "r11", "memory");
    return number;
}

/* inline-filter libc|own: how it gives up its privileges first */
static void inline_filter(char **arguments)
{
    struct sock_filter rules[] = {LOAD(nr), ON(SYS_getpid, SECCOMP_RET_KILL),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (strcmp(arguments[0], "libc") == 0)
        CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    else
        CHECK(own_call(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0) == 0);
    CHECK(own_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, (long)&filter) == 0);
}
#else
#define inline_filter NULL
#endif

static void reap(int number)
{
    (void)number;
    CHECK(waitpid(-1, NULL, 0) > 0);
}

/* signal-stack: prints how much of a small stack a handler uses, in lines of 64 bytes. */
static void signal_stack(char **arguments)
{
    (void)arguments;
    char *stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    size_t size = 8192, untouched = 0;
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = reap, .sa_flags = SA_ONSTACK}, NULL);
    if (fork() == 0)
        _exit(0);
    memset(stack, PAINT, size);
    raise(SIGUSR1);
    while (stack[untouched] == PAINT)
        untouched++;
    printf("%zu\n", (size - untouched + 63) / 64);
    usleep(2000);
}

static void *measure_room(void *room)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &lowest, &size) == 0);
    *(size_t *)room = (size_t)((char *)&size - (char *)lowest);
    return lowest;
}

/* thread-stack: prints the room of a thread with the least stack, and of one with the usual. */
static void thread_stack(char **arguments)
{
    (void)arguments;
    pthread_attr_t attributes;
    pthread_t thread;
    size_t least, usual, size, own_size = 4 * (size_t)PTHREAD_STACK_MIN;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(!pthread_create(&thread, &attributes, measure_room, &least) &&
          !pthread_join(thread, NULL));
    CHECK(!pthread_attr_getstacksize(&attributes, &size) && size == (size_t)PTHREAD_STACK_MIN);
    CHECK(!pthread_create(&thread, NULL, measure_room, &usual) && !pthread_join(thread, NULL));
    void *own = mmap(NULL, own_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
         *used;
    CHECK(pthread_attr_setstack(&attributes, own, own_size) == 0);
    CHECK(!pthread_create(&thread, &attributes, measure_room, &size) &&
          !pthread_join(thread, &used));
    CHECK(used == own);
    printf("%zu %zu\n", least, usual);
}

/* new-root DIRECTORY COMMAND...: runs the command there, by exec and then by posix_spawn. */
static void new_root(char **arguments)
{
    pid_t child;
    int status;
    CHECK(chroot(arguments[0]) == 0);
    if (fork() == 0)
        _exit(execv(arguments[1], arguments + 1));
    CHECK(wait(&status) > 0 && status == 0);
    CHECK(posix_spawn(&child, arguments[1], NULL, NULL, arguments + 1, environ) == 0);
    CHECK(wait(&status) > 0 && status == 0);
}

int main(int count, char **arguments)
{
    (void)count;
    static const Case cases[] = {{"allow-few", allow_few},
                                 {"strict", strict},
                                 {"forbid", forbid},
                                 {"sandbox", sandbox},
                                 {"nothing", nothing},
                                 {"inline-filter", inline_filter},
                                 {"signal-stack", signal_stack},
                                 {"thread-stack", thread_stack},
                                 {"new-root", new_root},
                                 {0}};
    return run_case(cases, arguments);
}
