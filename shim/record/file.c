#include "record/file.h"

#include <sys/resource.h>

#include "base/system.h"
#include "record/choice.h"
#include "record/held.h"
#include "record/place.h"
#include "record/recorder.h"

enum {
    /* Programs expect open() to give the lowest numbers, and select() takes them below 1024. */
    DESCRIPTOR_CEILING = 1024,
    DESCRIPTOR_MARGIN = 16
};

static char path[PATH_BYTES];
static struct {
    long descriptor;
    bool created, failed, in_spool;
    uint64_t device, inode, size;
} file;

static const char *reason(long error)
{
    switch (-error) {
    case EACCES:
    case EPERM:
        return "permission denied";
    case EROFS:
        return "read-only file system";
    case ENOSPC:
        return "no space left on device";
    case EDQUOT:
        return "disk quota exceeded";
    case EFBIG:
        return "file size limit reached";
    case ENOENT:
    case ESTALE:
        return "no such file or directory";
    case ENOTDIR:
        return "not a directory";
    case ENAMETOOLONG:
        return "name too long";
    case EMFILE:
    case ENFILE:
        return "too many open files";
    case EEXIST:
        return "the file's name is taken";
    default:
        return "input/output error";
    }
}

static bool fail(long error)
{
    const char *directory = place_to_complain_of();
    if (!file.failed && directory)
        system_complain(file.size ? "the recording in " : "no recording in ", directory,
                        file.size ? " is cut short: " : ": ", reason(error), NULL);
    file.failed = true;
    return false;
}

bool file_choose_directory(void)
{
    Placement place = choice_placement();
    if (!choice_takes_process(&place) || !place_choose(&place))
        return false;
    held_start();
    return true;
}

static long move_out_of_the_way(long low)
{
    if (low < 0)
        return low;
    uint64_t ceiling = system_soft_limit(RLIMIT_NOFILE);
    ceiling = ceiling < DESCRIPTOR_CEILING ? ceiling : DESCRIPTOR_CEILING;
    long high =
        SYSTEM_CALL(SYS_fcntl, low, F_DUPFD_CLOEXEC,
                    ceiling > 2UL * DESCRIPTOR_MARGIN ? ceiling - DESCRIPTOR_MARGIN : ceiling - 1);
    SYSTEM_CALL(SYS_close, low);
    return high;
}

/* A spool that is of no use must not cost the recording. */
static bool create(void)
{
    long result = place_has_spool() ? place_create_file(path, true) : -1;
    file.in_spool = result >= 0;
    result = move_out_of_the_way(file.in_spool ? result : place_create_file(path, false));
    struct stat status = {0};
    if (result < 0 || SYSTEM_CALL(SYS_fstat, result, &status) != 0)
        return fail(result);
    file.descriptor = result;
    file.device = status.st_dev;
    file.inode = status.st_ino;
    file.created = true;
    return true;
}

/* The program may have closed the descriptor, and its number may now be the program's own. */
static bool is_ours(long descriptor, struct stat *status)
{
    return SYSTEM_CALL(SYS_fstat, descriptor, status) == 0 && status->st_dev == file.device &&
           status->st_ino == file.inode;
}

static bool make_ready(void)
{
    struct stat status = {0};
    if (!file.created)
        return create();
    if (is_ours(file.descriptor, &status))
        return status.st_nlink || system_access(path, 0) || fail(-ENOENT);
    long again = move_out_of_the_way(SYSTEM_CALL(
        SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    if (again < 0)
        return fail(again);
    if (!is_ours(again, &status)) {
        SYSTEM_CALL(SYS_close, again);
        return fail(-EEXIST);
    }
    file.descriptor = again;
    return true;
}

static bool write_bytes(const void *bytes, size_t size)
{
    if (!make_ready())
        return false;
    /* Writing past the limit would raise SIGXFSZ. */
    if (file.size + size > system_soft_limit(RLIMIT_FSIZE))
        return fail(-EFBIG);
    for (size_t done = 0; done < size;) {
        long written =
            SYSTEM_CALL(SYS_write, file.descriptor, (const char *)bytes + done, size - done);
        if (written == -EINTR)
            continue;
        if (written <= 0)
            return fail(written);
        done += (size_t)written;
        file.size += (uint64_t)written;
    }
    return true;
}

/* The recorder stops before it writes the mark of an exit.
 */
static bool deliver_if_last(void)
{
    long result = file.in_spool && recorder.stopped ? place_empty_spool() : 0;
    const char *directory = place_to_complain_of();
    if (result && directory)
        system_complain("the recording stays in ", path, ": cannot write to ", directory, ": ",
                        reason(result), NULL);
    return !result;
}

bool file_append(const void *bytes, size_t size)
{
    HeldVerdict verdict = file.failed ? HELD_DROPPED : held_offer(bytes, size);
    file.failed = verdict == HELD_DROPPED;
    if (verdict != HELD_RELEASED)
        return verdict == HELD_WAITING;
    return held_take(write_bytes) && write_bytes(bytes, size) && deliver_if_last();
}

void file_forget(void)
{
    held_restart();
    struct stat status = {0};
    if (file.created && is_ours(file.descriptor, &status))
        SYSTEM_CALL(SYS_close, file.descriptor);
    file.created = false;
    file.size = 0;
}
