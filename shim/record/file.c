#include "record/file.h"

#include <sys/resource.h>

#include "base/debug.h"
#include "base/system.h"
#include "base/text.h"
#include "record/backlog.h"
#include "record/choice.h"
#include "record/courier.h"
#include "record/descriptor.h"
#include "record/held.h"
#include "record/place.h"
#include "record/recorder.h"

enum {
    ENDS_REMEMBERED = 4,
    REASON_BYTES = 100
};

static LARGE char path[PATH_BYTES], moved_path[PATH_BYTES];
static Backlog backlog;
static struct {
    bool created, failed, in_spool;
    bool busy;                      /* in a system call, perhaps on a file system that hangs */
    uint64_t ends[ENDS_REMEMBERED]; /* of the latest whole writes; the first is the file's size */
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

bool file_choose_directory(void)
{
    Placement place = choice_placement();
    if (!choice_takes_process(&place) || !place_choose(&place))
        return false;
    held_start();
    return true;
}

/* A spool that is of no use must not cost the recording. */
static long create(void)
{
    long result = place_has_spool() ? place_create_file(path, true) : -1;
    file.in_spool = result >= 0;
    result = file.in_spool ? result : place_create_file(path, false);
    file.created = result >= 0;
    if (file.created)
        debug_log(recorder.mode == MODE_AUDIT ? "auditing" : "preloaded", ", recording in ", path,
                  NULL);
    return file.created ? descriptor_adopt(result) : result;
}

static long write_at_end(long descriptor, uint64_t end, const void *bytes, size_t size)
{
    /* Writing past the limit would raise SIGXFSZ. */
    if (end + size > system_soft_limit(RLIMIT_FSIZE))
        return -EFBIG;
    for (size_t done = 0; done < size;) {
        long written = SYSTEM_CALL(SYS_write, descriptor, (const char *)bytes + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written != -EINTR)
            return written ? written : -EIO;
    }
    return 0;
}

/* Returns 0, or a negated error. */
static long try_to_write(const void *bytes, size_t size)
{
    long descriptor = file.created ? descriptor_open(path) : create();
    long error = descriptor < 0 ? descriptor : write_at_end(descriptor, *file.ends, bytes, size);
    if (error && descriptor >= 0 && file.in_spool)
        SYSTEM_CALL(SYS_ftruncate, descriptor, *file.ends);
    descriptor_done();
    if (error)
        return error;
    for (size_t i = ENDS_REMEMBERED - 1; i; i--)
        file.ends[i] = file.ends[i - 1];
    *file.ends += size;
    return 0;
}

static long leave_spool(void)
{
    descriptor_close();
    long result = place_empty_spool(moved_path);
    if (result)
        return result;
    debug_log("moved from the spool to ", moved_path, NULL);
    memcpy(path, moved_path, sizeof path);
    file.in_spool = false;
    if (recorder.stopped && !file.busy)
        return 0;
    result = SYSTEM_CALL(SYS_openat, AT_FDCWD, path,
                         O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    result = result < 0 ? result : descriptor_adopt(result);
    return result < 0 ? result : 0;
}

static long write_bytes(const void *bytes, size_t size)
{
    file.busy = true;
    long error = try_to_write(bytes, size);
    if ((error == -ENOSPC || error == -EDQUOT) && file.in_spool && leave_spool() == 0)
        error = try_to_write(bytes, size);
    file.busy = false;
    return error;
}

static void deliver(void)
{
    if (recorder.stopped)
        courier_finish();
    long result = file.in_spool ? leave_spool() : 0;
    const char *directory = place_to_complain_of();
    if (result)
        debug_log("the file stays in the spool: ", reason(result), NULL);
    if (result && directory)
        system_complain("the recording stays in ", path, ": cannot write to ", directory, ": ",
                        reason(result), NULL);
}

/* On a full disk, the record takes the place of the latest ones. */
static void write_reason(const char *why)
{
    static const char name[] = FORMAT_CUT_SHORT;
    uint8_t payload[sizeof name + 1 + REASON_BYTES], record[sizeof payload + FORMAT_FRAME_BYTES];
    size_t length = text_length(why) < REASON_BYTES ? text_length(why) : REASON_BYTES;
    payload[0] = sizeof name - 1;
    memcpy(payload + 1, name, sizeof name - 1);
    payload[sizeof name] = (uint8_t)length;
    memcpy(payload + sizeof name + 1, why, length);
    uint8_t *end = format_put_record(record, RECORD_FACT, payload, sizeof name + 1 + length);
    long descriptor = descriptor_open(path);
    for (size_t i = 0; descriptor >= 0 && i < ENDS_REMEMBERED && file.ends[i]; i++)
        if (SYSTEM_CALL(SYS_ftruncate, descriptor, file.ends[i]) != 0 ||
            write_at_end(descriptor, file.ends[i], record, (size_t)(end - record)) == 0)
            break;
    descriptor_close();
}

void file_give_up(const char *why)
{
    if (__atomic_exchange_n(&file.failed, true, __ATOMIC_RELAXED))
        return;
    const char *directory = place_to_complain_of();
    debug_log("the recording stops: ", why, NULL);
    if (directory)
        system_complain(*file.ends ? "the recording in " : "no recording in ", directory,
                        *file.ends ? " is cut short: " : ": ", why, NULL);
    if (*file.ends && !file.busy) {
        write_reason(why);
        deliver();
    }
}

bool file_append(const void *bytes, size_t size)
{
    HeldVerdict verdict = file.failed ? HELD_DROPPED : held_verdict();
    if (verdict == HELD_WAITING && backlog_add(&backlog, bytes, size))
        return true;
    if (verdict == HELD_DROPPED) {
        backlog_clear(&backlog);
        file.failed = true;
        return false;
    }
    long error = backlog.size ? write_bytes(backlog.bytes, backlog.size) : 0;
    if (!error) {
        backlog_clear(&backlog);
        error = write_bytes(bytes, size);
    }
    /* The recorder stops before it writes the mark of an exit. */
    bool is_last = recorder.stopped;
    if ((error == -EMFILE || error == -ENFILE) && !is_last && backlog_add(&backlog, bytes, size))
        return true;
    if (error)
        file_give_up(reason(error));
    else if (is_last)
        deliver();
    return !error;
}

void file_keep_open(void)
{
    descriptor_keep();
    if (file.created && !file.failed)
        descriptor_open(path);
}

void file_forget(void)
{
    held_restart();
    backlog_clear(&backlog);
    descriptor_close();
    file = (__typeof__(file)){0};
}
