#include "launch/spool_limit.h"

#include <courier.h> /* the shim's */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/map.h"
#include "base/text.h"
#include "launch/launcher_file.h"
#include "sampler/proc.h"
#include "store/folder.h"

#define WAS_FULL "/was-full"

enum {
    LIMIT_BYTES = 128 << 20,
    DISK_PER_LIMIT = 4,
    LIMIT_PER_SURPLUS = 8,
    LOOK_SECONDS = 2
};

/* A process in a container names its file by the pid that it has inside. */
static Map list_inner_pids(Arena *arena)
{
    Map pids = {0};
    Strings entries = proc_processes(arena);
    ARRAY_EACH (entry, &entries) {
        pid_t inner = proc_inner_id((pid_t)proc_number(*entry, 0));
        *map_at(arena, &pids, arena_printf(arena, "%d", inner)) = arena;
    }
    return pids;
}

/* The files whose writers are neither here nor among `inner_pids`, if they are over that size. */
static Strings without_writer(Arena *arena, const Strings *files, const Map *inner_pids,
                              int64_t least_bytes)
{
    Strings ended = {0};
    int64_t bytes = 0;
    ARRAY_EACH (file, files) {
        pid_t pid = folder_writer_pid(*file);
        struct stat status;
        if (pid > 0 && kill(pid, 0) != 0 && errno == ESRCH &&
            !map_get(inner_pids, arena_printf(arena, "%d", pid)) && stat(*file, &status) == 0) {
            *ARRAY_PUSH(arena, &ended) = *file;
            bytes += status.st_blocks * S_BLKSIZE;
        }
    }
    return bytes > least_bytes ? ended : (Strings){0};
}

/* Reading all of /proc is slow, so it waits until the quick test has found enough. */
static Strings list_ended(Arena *arena, const char *spool, int64_t least_bytes)
{
    Strings files;
    Error none;
    folder_list(arena, spool, &files, &none);
    files = without_writer(arena, &files, &(Map){0}, least_bytes);
    Map inner_pids = files.count ? list_inner_pids(arena) : (Map){0};
    return without_writer(arena, &files, &inner_pids, least_bytes);
}

/* A container's /dev/shm may have only 64 MiB. */
static int64_t limit_bytes(const char *spool)
{
    struct statvfs disk;
    return statvfs(spool, &disk) == 0 && disk.f_blocks
               ? smaller(LIMIT_BYTES, (int64_t)(disk.f_blocks * disk.f_frsize / DISK_PER_LIMIT))
               : LIMIT_BYTES;
}

Strings spool_limit_surplus(Arena *arena, const char *spool)
{
    return list_ended(arena, spool, limit_bytes(spool) / LIMIT_PER_SURPLUS);
}

static void *apply_limit(void *context)
{
    const char *spool = context;
    while (sleep(LOOK_SECONDS) == 0) {
        Arena scratch = {0};
        const char *full = arena_printf(&scratch, "%s" COURIER_FULL, spool);
        if (list_ended(&scratch, spool, limit_bytes(spool)).count) {
            mkdir(arena_printf(&scratch, "%s" WAS_FULL, spool), 0700);
            mkdir(full, 0700);
        } else {
            rmdir(full);
        }
        arena_free(&scratch);
    }
    return NULL;
}

void spool_limit_start(const char *spool)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, apply_limit, (void *)spool) == 0)
        pthread_detach(thread);
}

void spool_limit_report(Arena *arena, const char *spool, FILE *launcher_file)
{
    if (spool && launcher_file && access(arena_printf(arena, "%s" WAS_FULL, spool), F_OK) == 0)
        launcher_file_fact(launcher_file, FORMAT_CUT_SHORT,
                           "the file server fell too far behind, so some processes were left out");
}
