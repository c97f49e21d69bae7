/* Calls from many threads, from signal handlers and from coroutines. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "../../fakes/fake.h"
#include "cases.h"

enum {
    MOST_THREADS = 1100,
    STACK_BYTES = 256 * 1024
};

static pthread_barrier_t barrier;

static void in_threads(long count, void *(*work)(void *), char **arguments)
{
    static pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, STACK_BYTES));
    CHECK(pthread_barrier_init(&barrier, NULL, (unsigned)count) == 0);
    for (long i = 0; i < count; i++)
        CHECK(!pthread_create(&threads[i], &attributes, work, arguments ? arguments[i] : NULL));
    for (long i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

static void *call_first(void *unused)
{
    pthread_barrier_wait(&barrier);
    CHECK(cudaFree(NULL) == 0);
    for (int i = 0, device; i < 2000; i++)
        CHECK(cudaGetDevice(&device) == 0);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void race(char **arguments)
{
    in_threads(strtol(arguments[0], NULL, 10), call_first, NULL);
}

static void come_and_go(char **arguments)
{
    for (long left = strtol(arguments[0], NULL, 10); left; left--)
        in_threads(1, call_first, NULL);
}

static void *open_often(void *path)
{
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 100; i++) {
        void *library = dlopen(path, i % 2 ? RTLD_NOW : RTLD_LAZY);
        CHECK(library && dlsym(library, "take_steps") && !dlclose(library));
    }
    return NULL;
}

static void open_at_once(char **paths)
{
    long count = 0;
    while (paths[count])
        count++;
    in_threads(count, open_often, paths);
}

static void *call_once(void *unused)
{
    CHECK(cudaDeviceSynchronize() == 0);
    return unused;
}

static void smallest_stack(char **arguments)
{
    (void)arguments;
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(cudaFree(NULL) == 0 && pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN)) == 0);
    CHECK(!pthread_create(&thread, &attributes, call_once, NULL) && !pthread_join(thread, NULL));
}

static volatile sig_atomic_t interruptions;

static void interrupt(int number)
{
    (void)number;
    int version;
    interruptions += cudaRuntimeGetVersion(&version) == 0;
}

/* The handler's stack lies above the calls that it interrupts. */
static void interrupted(char **arguments)
{
    (void)arguments;
    char stack[STACK_BYTES];
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = SA_ONSTACK | SA_RESTART};
    CHECK(cudaFree(NULL) == 0);
    interrupt(0);
    CHECK(!sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL));
    CHECK(!sigaction(SIGALRM, &action, NULL));
    CHECK(!setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL));
    while (interruptions < 2000)
        CHECK(cudaFree(NULL) == 0);
    signal(SIGALRM, SIG_IGN);
}

static volatile int coroutine_status;

static void coroutine(void)
{
    coroutine_status = cudaDeviceSynchronize();
}

static void run_on(void (*function)(void), void *stack, size_t bytes)
{
    static ucontext_t caller, callee;
    CHECK(getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    coroutine_status = -1;
    CHECK(swapcontext(&caller, &callee) == 0 && coroutine_status == 0);
}

static void first_coroutine(void)
{
    coroutine_status = cudaFree(NULL);
}

/* The page above the stack is readable at first, and then a guard. */
static void coroutines(char **arguments)
{
    (void)arguments;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *stack =
        mmap(NULL, STACK_BYTES + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stack != MAP_FAILED);
    run_on(first_coroutine, stack, STACK_BYTES);
    CHECK(mprotect(stack + STACK_BYTES, page, PROT_NONE) == 0);
    for (size_t gap = 0; gap < 256; gap += 16)
        run_on(coroutine, stack, STACK_BYTES - gap);
}

static sigjmp_buf way_out;

static void escape(int number)
{
    siglongjmp(way_out, number);
}

/* The shim faults on the name while it holds its lock, and the handler never returns to it. */
static void leaves_lock_held(char **arguments)
{
    (void)arguments;
    const char *name = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(cudaFree(NULL) == 0 && signal(SIGSEGV, escape) != SIG_ERR);
    if (!sigsetjmp(way_out, 1))
        dlopen(name, RTLD_LAZY);
    in_threads(2, call_once, NULL);
}

int main(int count, char **arguments)
{
    static const Case cases[] = {
        {"race", race},
        {"come-and-go", come_and_go},
        {"open-at-once", open_at_once},
        {"smallest-stack", smallest_stack},
        {"interrupted", interrupted},
        {"coroutines", coroutines},
        {"leave-lock-held", leaves_lock_held},
        {0},
    };
    return count < 2 ? 2 : run_case(cases, arguments);
}
