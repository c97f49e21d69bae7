/* What programs do to their own process. Each calls cudaFree, so that a recording has something to
 * show. */
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../fakes/fake.h"
#include "cases.h"

static void use_gpu(int times)
{
    while (times--)
        CHECK(cudaFree(NULL) == 0);
}

static void await(pid_t child)
{
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child);
    printf("child's status %d\n", status);
}

static void forks(char **arguments)
{
    (void)arguments;
    use_gpu(1);
    pid_t child = fork();
    if (!child) {
        use_gpu(5);
        exit(3);
    }
    await(child);
    use_gpu(1);
}

/* The C library does not hear of this one. */
static void clones(char **arguments)
{
    (void)arguments;
    use_gpu(1);
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (!child) {
        use_gpu(5);
        _exit(3);
    }
    await(child);
    use_gpu(1);
}

static void vforks(char **arguments)
{
    use_gpu(1);
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): the case */
    if (!child) {
        execv(arguments[0], arguments);
        _exit(4);
    }
    await(child);
    use_gpu(1);
}

static void spawns(char **arguments)
{
    pid_t child;
    use_gpu(1);
    CHECK(posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0);
    await(child);
    use_gpu(1);
}

static void execs(char **arguments)
{
    use_gpu(1);
    CHECK(execl("/no/such/program", "program", NULL) == -1);
    use_gpu(1);
    execl(arguments[0], arguments[0], "sync", "sync", "sync", "sync", "sync", "sync", "sync",
          "sync", "sync", NULL);
}

static void *keep_calling(void *unused)
{
    for (void *pointer; !cudaMallocHost(&pointer, 64) && !cudaFreeHost(pointer);)
        continue;
    return unused;
}

static void start_busy_threads(void)
{
    pthread_t thread;
    use_gpu(1);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&thread, NULL, keep_calling, NULL) == 0);
}

static void forks_among_threads(char **arguments)
{
    (void)arguments;
    start_busy_threads();
    for (int i = 0; i < 20; i++) {
        int device;
        pid_t child = fork();
        if (!child)
            _exit(cudaGetDevice(&device));
        await(child);
    }
}

static void exit_now(int number)
{
    _exit(number);
}

static void ends(char **arguments)
{
    use_gpu(2);
    if (!strcmp(arguments[0], "quick_exit"))
        quick_exit(6);
    if (!strcmp(arguments[0], "pthread_exit"))
        pthread_exit(NULL);
    if (!strcmp(arguments[0], "handler") && signal(SIGTERM, exit_now) != SIG_ERR)
        raise(SIGTERM);
    _exit(5);
}

/* Every descriptor becomes the program's own file, which must get nothing that it did not write. */
static void takes_descriptors(char **arguments)
{
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    use_gpu(1);
    int own = open(arguments[0], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    printf("opened %d\n", own);
    for (int descriptor = 2; descriptor < 1020; descriptor++)
        dup2(own, descriptor);
    CHECK(cudaDeviceSynchronize() == 0);
    printf("next is %d, and the file has %ld bytes\n", dup(own), (long)lseek(own, 0, SEEK_END));
}

static void wanders(char **arguments)
{
    CHECK(chdir("/") == 0);
    use_gpu(1);
    if (arguments[0])
        spawns(arguments);
}

static void removes_recording(char **arguments)
{
    const char *path = getenv("FIRSTCALL_OUT");
    DIR *directory = path ? opendir(path) : NULL;
    for (struct dirent *entry; directory && (entry = readdir(directory));)
        unlinkat(dirfd(directory), entry->d_name, 0);
    CHECK(!directory || (!closedir(directory) && !rmdir(path)));
    if (arguments[0])
        CHECK(!close(2) && open(arguments[0], O_WRONLY | O_CREAT, 0600) == 2);
    use_gpu(1);
}

static void limits_files(char **arguments)
{
    (void)arguments;
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, 64}) == 0);
    use_gpu(1);
}

int main(int count, char **arguments)
{
    static const Case cases[] = {
        {"fork", forks},
        {"clone", clones},
        {"vfork", vforks},
        {"spawn", spawns},
        {"exec", execs},
        {"fork-among-threads", forks_among_threads},
        {"end", ends},
        {"take-descriptors", takes_descriptors},
        {"chdir", wanders},
        {"remove-recording", removes_recording},
        {"limit-files", limits_files},
        {0},
    };
    return count < 2 ? 2 : run_case(cases, arguments);
}
