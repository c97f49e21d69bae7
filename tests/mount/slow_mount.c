/* A folder as one node sees it on a network file system. Each request to the server takes time and
 * is logged. As on NFS or Lustre, the client remembers names, failed look-ups, attributes and data,
 * and still asks the server at each open. A new mount is a cold client.
 *
 *   slow_mount [-d MICROSECONDS] [-s] [-n] FOLDER MOUNT_POINT LOG
 *
 * -s serves one request at a time, as a saturated server does, and -n remembers nothing. A line of
 * the log is the request, its bytes and its path: see note(). */
#define FUSE_USE_VERSION 31
#include <dirent.h>
#include <errno.h>
#include <fuse3/fuse.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    REMEMBERED_SECONDS = 3600,
    /* FUSE cannot refresh a file's size at open, as a real client does. So files this small, which
     * nodes write to tell each other things, are never cached. */
    MESSAGE_BYTES = 16
};

static int folder, log_file;
static useconds_t delay_us = 500;
static bool saturated, forgetful;

/* Waits as the request would, and returns the path within the folder. */
static const char *ask(const char *path)
{
    static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;
    if (saturated)
        pthread_mutex_lock(&queue);
    usleep(delay_us);
    if (saturated)
        pthread_mutex_unlock(&queue);
    return path[1] ? path + 1 : ".";
}

/* `request` is lookup, missing, link, list, open or change, which are metadata; or read or write.
 */
static int note(const char *request, const char *path, long result)
{
    int status = result < 0 ? -errno : (int)result;
    dprintf(log_file, "%s %d %s\n", request, status < 0 ? 0 : status, path);
    return status;
}

static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config)
{
    connection->want &= ~(unsigned)FUSE_CAP_READDIRPLUS;
    connection->want |= connection->capable & FUSE_CAP_CACHE_SYMLINKS;
    config->entry_timeout = config->attr_timeout = config->negative_timeout =
        forgetful ? 0 : REMEMBERED_SECONDS;
    config->use_ino = config->hard_remove = 1;
    return NULL;
}

static int on_stat(const char *path, struct stat *status, struct fuse_file_info *file)
{
    const char *name = ask(path ? path : "/");
    int result =
        file ? fstat((int)file->fh, status) : fstatat(folder, name, status, AT_SYMLINK_NOFOLLOW);
    return note(result ? "missing" : "lookup", path ? path : "/", result);
}

static int on_link(const char *path, char *target, size_t size)
{
    ssize_t length = readlinkat(folder, ask(path), target, size - 1);
    target[length < 0 ? 0 : length] = '\0';
    return note("link", path, length < 0 ? -1 : 0);
}

static int on_list(const char *path, void *list, fuse_fill_dir_t add, off_t offset,
                   struct fuse_file_info *file, enum fuse_readdir_flags flags)
{
    (void)offset, (void)file, (void)flags;
    DIR *entries = fdopendir(openat(folder, ask(path), O_RDONLY));
    if (!entries)
        return note("list", path, -1);
    for (const struct dirent *entry; (entry = readdir(entries));)
        add(list, entry->d_name,
            &(struct stat){.st_ino = entry->d_ino, .st_mode = (mode_t)DTTOIF(entry->d_type)}, 0, 0);
    return note("list", path, closedir(entries));
}

static int on_create(const char *path, mode_t mode, struct fuse_file_info *file)
{
    struct stat status;
    int descriptor = openat(folder, ask(path), file->flags, mode);
    if (descriptor < 0 || fstat(descriptor, &status))
        return note("open", path, -1);
    file->fh = (uint64_t)descriptor;
    file->direct_io = status.st_size && status.st_size < MESSAGE_BYTES;
    file->keep_cache = !forgetful;
    return note("open", path, 0);
}

static int on_open(const char *path, struct fuse_file_info *file)
{
    return on_create(path, 0, file);
}

static int on_close(const char *path, struct fuse_file_info *file)
{
    (void)path;
    return close((int)file->fh);
}

static int on_read(const char *path, char *bytes, size_t size, off_t offset,
                   struct fuse_file_info *file)
{
    ask("/");
    return note("read", path ? path : "/", pread((int)file->fh, bytes, size, offset));
}

static int on_write(const char *path, const char *bytes, size_t size, off_t offset,
                    struct fuse_file_info *file)
{
    ask("/");
    return note("write", path ? path : "/", pwrite((int)file->fh, bytes, size, offset));
}

static int on_mkdir(const char *path, mode_t mode)
{
    return note("change", path, mkdirat(folder, ask(path), mode));
}

static int on_chmod(const char *path, mode_t mode, struct fuse_file_info *file)
{
    (void)file;
    return note("change", path, fchmodat(folder, ask(path), mode, 0));
}

static int on_truncate(const char *path, off_t size, struct fuse_file_info *file)
{
    ask(path);
    return file ? note("change", path, ftruncate((int)file->fh, size)) : -ENOSYS;
}

static int on_unlink(const char *path)
{
    return note("change", path, unlinkat(folder, ask(path), 0));
}

static int on_rename(const char *from, const char *to, unsigned flags)
{
    return note("change", from, renameat2(folder, ask(from), folder, to + 1, flags));
}

int main(int argc, char **argv)
{
    static const struct fuse_operations operations = {.init = on_init,
                                                      .getattr = on_stat,
                                                      .readlink = on_link,
                                                      .readdir = on_list,
                                                      .create = on_create,
                                                      .open = on_open,
                                                      .release = on_close,
                                                      .read = on_read,
                                                      .write = on_write,
                                                      .mkdir = on_mkdir,
                                                      .unlink = on_unlink,
                                                      .rename = on_rename,
                                                      .chmod = on_chmod,
                                                      .truncate = on_truncate};
    for (int option; (option = getopt(argc, argv, "d:sn")) != -1;) {
        delay_us = option == 'd' ? (useconds_t)strtoul(optarg, NULL, 10) : delay_us;
        saturated |= option == 's';
        forgetful |= option == 'n';
    }
    if (argc - optind != 3 || (folder = open(argv[optind], O_RDONLY)) < 0 ||
        (log_file = open(argv[optind + 2], O_WRONLY | O_CREAT | O_APPEND, 0666)) < 0) {
        fputs("usage: slow_mount [-d MICROSECONDS] [-s] [-n] FOLDER MOUNT_POINT LOG\n", stderr);
        return EXIT_FAILURE;
    }
    prctl(PR_SET_TIMERSLACK, 1);
    char *arguments[] = {argv[0], "-o", "max_threads=64", argv[optind + 1]};
    if (fuse_version() < FUSE_MAKE_VERSION(3, 12)) /* it has no limit on threads, nor the option */
        arguments[2] = "rw";
    return fuse_main(sizeof arguments / sizeof *arguments, arguments, &operations, NULL);
}
