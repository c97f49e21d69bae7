#include "launch/courier.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mounts.h"
#include "base/path.h"
#include "base/text.h"
#include "launch/carrier.h"
#include "recording/environment.h"

enum {
    FIRST_ANSWER_MS = 250,
    MOST_LINKS = 40
};

static bool is_own_disk(const Mounts *mounts, const char *path)
{
    const Mount *mount = mounts_find(mounts, path);
    return !mount || text_equal(mount->point, "/") || text_equal(mount->type, "tmpfs") ||
           (text_equal(mount->point, "/tmp") && !mount_type_is_shared(mount->type));
}

/* Whether a look-up stays on the system's disk, or in memory. realpath() would ask the very file
 * systems that this is to keep clear of. */
static bool stays_on_own_disk(Arena *arena, const Mounts *mounts, const char *path)
{
    const char *reached = "/";
    char *rest = arena_strdup(arena, path);
    int links = 0;
    for (const char *name; (name = strsep(&rest, "/"));) {
        const char *next = path_tidy(arena, path_join(arena, reached, name));
        char target[PATH_MAX] = "";
        if (!is_own_disk(mounts, next))
            return false;
        if (links < MOST_LINKS && readlink(next, target, sizeof target - 1) > 0) {
            links++;
            rest = arena_printf(arena, "%s/%s", target, rest ? rest : "");
            next = *target == '/' ? "/" : reached;
        }
        reached = next;
    }
    return true;
}

static const char *spool_parent(Arena *arena, const Mounts *mounts)
{
    const Mount *mount = mounts_find(mounts, "/tmp");
    return stays_on_own_disk(arena, mounts, "/tmp") &&
                   !(mount && mount_type_is_shared(mount->type)) && access("/tmp", W_OK) == 0 &&
                   !file_disk_is_full("/tmp")
               ? "/tmp"
               : "/dev/shm";
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* False if no answer comes. The spool changes while files leave it, and then patience is renewed.
 */
static bool ring(Arena *arena, const char *spool, pid_t ringer, int patience_ms)
{
    const char *path = arena_printf(arena, "%s" COURIER_BELL, spool);
    struct pollfd bell = {.fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC)};
    if (bell.fd < 0)
        return false;
    struct stat before, after = {0};
    stat(spool, &after);
    bool answered = write(bell.fd, &ringer, sizeof ringer) < 0;
    do {
        before = after;
        answered = answered || poll(&bell, 1, patience_ms) > 0;
    } while (!answered && stat(spool, &after) == 0 && !same_time(before.st_mtim, after.st_mtim));
    close(bell.fd);
    return answered;
}

/* NULL if the courier's latest copy worked. */
static const char *problem_of(Arena *arena, const char *spool)
{
    Bytes problem;
    Error none;
    return file_read(arena, arena_printf(arena, "%s" CARRIER_PROBLEM, spool), sizeof none.message,
                     &problem, &none)
               ? (const char *)problem.data
               : NULL;
}

Courier courier_begin(Arena *arena, const char *directory)
{
    char here[PATH_MAX];
    if (!*directory || (*directory != '/' && !getcwd(here, sizeof here)))
        return (Courier){0};
    directory = *directory == '/' ? directory : path_join(arena, here, directory);
    Mounts mounts = mounts_read(arena);
    if (stays_on_own_disk(arena, &mounts, directory))
        return (Courier){0};
    const char *spool =
        arena_printf(arena, "%s/" COURIER_SPOOL_PREFIX "%d-%lld", spool_parent(arena, &mounts),
                     getpid(), (long long)clock_now_ns());
    if (!carrier_start(spool, directory))
        return (Courier){0};
    if (!ring(arena, spool, 0, FIRST_ANSWER_MS) || !problem_of(arena, spool))
        return (Courier){spool, directory};
    ring(arena, spool, getpid(), FIRST_ANSWER_MS);
    file_remove_tree(spool);
    return (Courier){0};
}

bool courier_end(Arena *arena, const Courier *courier, Error *error)
{
    if (!ring(arena, courier->spool, getpid(), COURIER_PATIENCE_SECONDS * 1000))
        return access(courier->spool, F_OK) == 0
                   ? FAIL(error, "the recording waits in %s, since %s does not answer",
                          courier->spool, courier->recording)
                   : FAIL(error, "the recording in %s is cut short: its spool, %s, was removed",
                          courier->recording, courier->spool);
    const char *problem = problem_of(arena, courier->spool);
    return !problem || FAIL(error, "the recording stays in %s: %s", courier->spool, problem);
}

void courier_offer(Arena *arena, const Courier *courier, Strings *environment)
{
    environment_set(
        arena, environment, COURIER_VARIABLE,
        courier->spool ? arena_printf(arena, "%s:%s", courier->spool, courier->recording) : NULL);
}

Courier courier_named(Arena *arena, const Strings *environment)
{
    const char *value = environment_get(environment, COURIER_VARIABLE);
    const char *colon = value ? strchr(value, ':') : NULL;
    return colon && text_equal(colon + 1, environment_get(environment, "FIRSTCALL_OUT"))
               ? (Courier){arena_strndup(arena, value, (size_t)(colon - value)), colon + 1}
               : (Courier){0};
}

Courier courier_found(Arena *arena, const Strings *environment)
{
    Courier courier = courier_named(arena, environment);
    struct stat status;
    return courier.spool && lstat(courier.spool, &status) == 0 && status.st_uid == geteuid()
               ? courier
               : (Courier){0};
}
