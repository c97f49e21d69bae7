#include "launch/carrier.h"

#include <courier.h> /* the shim's */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "launch/helper.h"
#include "launch/spool_limit.h"
#include "sampler/proc.h"
#include "store/folder.h"
#include "store/spool.h"

/* The gap between copies doubles, so that a start that is killed early leaves something, and a long
 * job asks little of the file server. */
#define FIRST_GAP_NS (100 * MILLISECOND)
#define LAST_GAP_NS (2 * SECOND)

typedef struct {
    Spool spool;
    const char *bell_path, *problem_path;
    pid_t owner; /* 0 once it has rung, or ended */
    int bell;
} Carrier;

static int hang_bell(const Carrier *carrier)
{
    unlink(carrier->bell_path);
    return mkfifo(carrier->bell_path, 0600) == 0
               ? open(carrier->bell_path, O_RDWR | O_NONBLOCK | O_CLOEXEC)
               : -1;
}

static bool is_ringing(const Carrier *carrier, int64_t within_ns)
{
    return poll(&(struct pollfd){carrier->bell, POLLIN, 0}, 1, (int)(within_ns / MILLISECOND)) > 0;
}

/* Whether the bell was rung. */
static bool listen_for(Carrier *carrier, int64_t ns)
{
    bool was_rung = is_ringing(carrier, ns);
    for (pid_t ringer; read(carrier->bell, &ringer, sizeof ringer) == sizeof ringer;)
        carrier->owner = ringer == carrier->owner ? 0 : carrier->owner;
    if (carrier->owner && kill(carrier->owner, 0) != 0 && errno == ESRCH)
        carrier->owner = 0;
    return was_rung;
}

/* The pid may be another namespace's, or have been used again, so that process must name the spool
 * too. */
static bool has_live_writer(Arena *scratch, const char *spool, const char *file)
{
    char *setting = NULL;
    pid_t pid = folder_writer_pid(file);
    FILE *environment = pid == carrier_owner(spool)
                            ? NULL
                            : fopen(arena_printf(scratch, "/proc/%d/environ", pid), "re");
    if (!environment)
        return false;
    bool names_spool = false;
    for (size_t room = 0; !names_spool && getdelim(&setting, &room, '\0', environment) > 0;)
        names_spool = strstr(setting, spool);
    free(setting);
    fclose(environment);
    return names_spool;
}

static bool is_in_use(const Carrier *carrier)
{
    Arena scratch = {0};
    Strings files = {0};
    Error none;
    bool found = carrier->owner;
    if (!found)
        folder_list(&scratch, carrier->spool.path, &files, &none);
    for (size_t i = 0; !found && i < files.count; i++)
        found = has_live_writer(&scratch, carrier->spool.path, files.items[i]);
    arena_free(&scratch);
    return found;
}

static void note_problem(const Carrier *carrier, const char *message)
{
    unlink(carrier->problem_path);
    FILE *file = message ? fopen(carrier->problem_path, "we") : NULL;
    if (file) {
        fputs(message, file);
        fclose(file);
    }
}

/* The surplus is listed first, so that what leaves had ended before it was copied. */
static bool copy_and_trim(Spool *spool, Error *error)
{
    Arena scratch = {0};
    Strings surplus = spool_limit_surplus(&scratch, spool->path);
    bool copied = spool_copy(spool, error);
    if (copied && surplus.count)
        spool_remove(spool, &surplus);
    arena_free(&scratch);
    return copied;
}

static _Noreturn void serve(Carrier *carrier)
{
    Error error;
    spool_limit_start(carrier->spool.path);
    bool has_directory =
        file_make_directories(&carrier->spool.arena, carrier->spool.recording, &error) &&
        (access(carrier->spool.recording, W_OK | X_OK) == 0 ||
         FAIL(&error, "cannot write to %s: %s", carrier->spool.recording, strerror(errno)));
    for (int64_t gap_ns = FIRST_GAP_NS;; gap_ns = smaller(2 * gap_ns, LAST_GAP_NS)) {
        bool was_rung = listen_for(carrier, gap_ns), is_last = !is_in_use(carrier);
        bool copied =
            has_directory && (is_last ? spool_move : copy_and_trim)(&carrier->spool, &error);
        note_problem(carrier, copied ? NULL : error.message);
        if (is_last)
            _exit(EXIT_SUCCESS);
        if (was_rung && !is_ringing(carrier, 0)) {
            int answered = carrier->bell;
            carrier->bell = hang_bell(carrier);
            close(answered);
        }
    }
}

/* It must hold no pipe of the job's open, and no file system busy. */
static void detach(const Carrier *carrier)
{
    helper_become("spool-courier");
    setsid();
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        int number = isdigit(*entry->d_name) ? (int)proc_number(entry->d_name, 0) : -1;
        if (number != carrier->bell && number != dirfd(descriptors))
            close(number);
    }
    if (descriptors)
        closedir(descriptors);
    if (chdir("/") != 0)
        _exit(EXIT_FAILURE);
}

pid_t carrier_owner(const char *spool)
{
    const char *name = text_basename(spool);
    return text_starts_with(name, COURIER_SPOOL_PREFIX)
               ? (pid_t)strtol(name + strlen(COURIER_SPOOL_PREFIX), NULL, 10)
               : 0;
}

bool carrier_start(const char *spool, const char *recording)
{
    Arena arena = {0};
    if (!carrier_owner(spool) || mkdir(spool, 0700) != 0)
        return false;
    Carrier carrier = {{arena_strdup(&arena, spool), .recording = arena_strdup(&arena, recording)},
                       arena_printf(&arena, "%s" COURIER_BELL, spool),
                       arena_printf(&arena, "%s" CARRIER_PROBLEM, spool),
                       .owner = carrier_owner(spool)};
    carrier.bell = hang_bell(&carrier);
    pid_t between = carrier.bell < 0 ? -1 : fork();
    if (between == 0) {
        detach(&carrier);
        if (fork() == 0)
            serve(&carrier);
        _exit(EXIT_SUCCESS);
    }
    close(carrier.bell);
    if (between > 0)
        waitpid(between, NULL, 0);
    /* This fails unless the bell has a reader. */
    int bell = open(carrier.bell_path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (bell >= 0)
        close(bell);
    else
        file_remove_tree(spool);
    arena_free(&arena);
    return bell >= 0;
}
