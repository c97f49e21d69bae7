#include "record/file.h"

#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/process.h"
#include "base/system.h"
#include "base/text.h"
#include "record/format.h"

#define VARIABLE "FIRSTCALL_OUT"

enum {
    MOST_NAMESAKES = 4096, /* files with one host and pid: after exec, or in containers */
    /* Programs expect open() to give the lowest numbers, and select() takes them below 1024. */
    DESCRIPTOR_CEILING = 1024,
    DESCRIPTOR_MARGIN = 16
};

static char setting[PATH_BYTES]; /* "FIRSTCALL_OUT=/absolute/path" */
static char *const directory = setting + sizeof VARIABLE;
static char path[PATH_BYTES];
static struct {
    long descriptor;
    bool created, failed;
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
    if (!file.failed)
        system_complain(file.size ? "the recording in " : "no recording in ", directory,
                        file.size ? " is cut short: " : ": ", reason(error), NULL);
    file.failed = true;
    return false;
}

bool file_choose_directory(void)
{
    const char *value = process_variable(VARIABLE);
    if (!value || !*value) {
        system_complain("no recording: set " VARIABLE " to a directory", NULL);
        return false;
    }
    Text text = TEXT_OVER(setting);
    text_add(&text, VARIABLE "=");
    text_add_absolute(&text, value);
    /* Children that start in another directory belong to the same recording. */
    if (*value != '/')
        *process_variable_slot(VARIABLE) = setting;
    return text.length + 1 < text.size || fail(-ENAMETOOLONG);
}

/* Makes every directory on the way to the file. */
static long make_directories(void)
{
    long result = 0;
    for (char *at = path + 1; *at; at++) {
        if (*at != '/')
            continue;
        *at = '\0';
        long made = system_access(path, 0) ? 0 : SYSTEM_CALL(SYS_mkdirat, AT_FDCWD, path, 0700);
        *at = '/';
        if (!result && made != -EEXIST)
            result = made;
    }
    return result;
}

static long open_out_of_the_way(int flags)
{
    long low = SYSTEM_CALL(SYS_openat, AT_FDCWD, path,
                           flags | O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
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

static void name_file(unsigned namesakes)
{
    struct utsname system = {0};
    SYSTEM_CALL(SYS_uname, &system);
    for (char *at = system.nodename; *at; at++)
        if (*at == '/')
            *at = '_';
    Text text = TEXT_OVER(path);
    text_add(&text, directory);
    text_add(&text, "/");
    text_add(&text, system.nodename);
    text_add(&text, ".");
    text_add_number(&text, (uint64_t)system_pid());
    text_add(&text, ".");
    text_add_number(&text, namesakes);
    text_add(&text, FORMAT_SUFFIX);
}

/* O_EXCL, so that a planted link or a namesake's file is never written through. */
static bool create(void)
{
    long result = -EEXIST;
    for (unsigned namesakes = 0; result == -EEXIST && namesakes < MOST_NAMESAKES; namesakes++) {
        name_file(namesakes);
        result = open_out_of_the_way(O_CREAT | O_EXCL);
        if (result == -ENOENT && (result = make_directories()) == 0)
            result = open_out_of_the_way(O_CREAT | O_EXCL);
    }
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
    long again = open_out_of_the_way(0);
    if (again < 0)
        return fail(again);
    if (!is_ours(again, &status)) {
        SYSTEM_CALL(SYS_close, again);
        return fail(-EEXIST);
    }
    file.descriptor = again;
    return true;
}

bool file_append(const void *bytes, size_t size)
{
    if (file.failed || !make_ready())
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

void file_forget(void)
{
    struct stat status = {0};
    if (file.created && is_ours(file.descriptor, &status))
        SYSTEM_CALL(SYS_close, file.descriptor);
    file.created = false;
    file.size = 0;
}
