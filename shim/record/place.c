#include "record/place.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/debug.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "record/courier.h"
#include "record/format.h"
#include "record/handover.h"

#define VARIABLE "FIRSTCALL_OUT"

enum {
    MOST_NAMESAKES = 4096, /* files with one host and pid: after exec, or in containers */
    LONGEST_NAME = 64,
    COPY_BYTES = 1024 * 1024
};

static const char *directory, *spool;
static int64_t shard;
static size_t own_part_length; /* of the path, through the user's directory in a tree; else 0 */
static size_t top_length;      /* of the path, through a directory that must not be made; else 0 */
static bool quiet, in_container;

/* Adds another's text as one part of a path. */
static void add_name(Text *text, const char *name)
{
    text_add(text, *name == '.' ? "/_" : "/");
    for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
        text_add_bytes(text, name[i] == '/' ? "_" : name + i, 1);
}

static void add_host(Text *text)
{
    struct utsname system = {0};
    SYSTEM_CALL(SYS_uname, &system);
    add_name(text, system.nodename);
}

static void choose_in_tree(Text *text, const char *tree, const Placement *place)
{
    text_add_absolute(text, tree);
    text_add(text, "/");
    text_add_number(text, (uint64_t)SYSTEM_CALL(SYS_geteuid));
    own_part_length = text->length - sizeof VARIABLE;
    const char *job = place->batch_id ? place->batch_id : place->launch_id;
    if (job)
        add_name(text, job);
    else if (place->launcher)
        text_add(text, "/unnamed");
    else
        add_host(text);
}

bool place_choose(const Placement *place)
{
    const char *out = process_variable(VARIABLE), *tree = process_variable("FIRSTCALL_TREE");
    const char *local = process_variable("FIRSTCALL_SPOOL");
    Text text = TEXT_OVER(memory_scratch_path);
    text_add(&text, VARIABLE "=");
    /* One complaint for each host is enough, and a site's recording is not the user's business. */
    quiet = place->local_rank > 0;
    if (out && *out) {
        text_add_absolute(&text, out);
    } else if (tree && *tree) {
        choose_in_tree(&text, tree, place);
        quiet = true;
    } else {
        debug_log("no recording: neither " VARIABLE " nor FIRSTCALL_TREE is set", NULL);
        if (!quiet)
            system_complain("no recording: set " VARIABLE " to a directory", NULL);
        return false;
    }
    const char *setting = memory_keep_text(text.bytes, text.length);
    if (!setting)
        return false;
    directory = setting + sizeof VARIABLE;
    /* Children that start in another directory belong to the same recording. */
    if (out && *out && *out != '/')
        *process_variable_slot(VARIABLE) = (char *)setting;
    if (courier_spool()) {
        directory = courier_spool();
        top_length = text_length(directory);
        quiet = true;
    } else if (local && *local) {
        text = TEXT_OVER(memory_scratch_path);
        text_add_absolute(&text, local);
        spool = memory_keep_text(text.bytes, text.length);
    }
    in_container = process_variable(HANDOVER_CONTAINER) != NULL;
    shard = place->rank - place->rank % RANKS_PER_SHARD;
    return true;
}

const char *place_to_complain_of(void)
{
    return quiet ? NULL : directory;
}

bool place_has_spool(void)
{
    return spool != NULL;
}

void place_name_file(char path[PATH_BYTES], bool in_spool, unsigned namesakes)
{
    Text text = {path, PATH_BYTES, 0};
    text_add(&text, in_spool ? spool : directory);
    if (shard > 0) {
        text_add(&text, "/" RANKS_SHARD_PREFIX);
        text_add_number(&text, (uint64_t)shard);
    }
    add_host(&text);
    text_add(&text, ".");
    text_add_number(&text, (uint64_t)system_pid());
    text_add(&text, ".");
    text_add_number(&text, namesakes);
    text_add(&text, FORMAT_SUFFIX);
    if (text.length + 1 >= text.size)
        *path = '\0';
}

/* Staff read a tree through its group. */
static int group_mode(bool in_spool, int bits)
{
    return own_part_length && !in_spool ? bits : 0;
}

/* Makes the directory that holds the first `length` bytes of the path. It starts from the deepest,
 * since the file server is asked by every rank, and the top is nearly always there. */
static long make_parent(char *path, size_t length, int mode)
{
    size_t full = length;
    long result = -ENOENT;
    while (result == -ENOENT && length > top_length + 1) {
        if (path[--length] != '/')
            continue;
        path[length] = '\0';
        result = SYSTEM_CALL(SYS_mkdirat, AT_FDCWD, path, mode);
        path[length] = '/';
    }
    while ((result == 0 || result == -EEXIST) && ++length < full) {
        if (path[length] != '/')
            continue;
        path[length] = '\0';
        result = SYSTEM_CALL(SYS_mkdirat, AT_FDCWD, path, mode);
        path[length] = '/';
    }
    return result == -EEXIST ? 0 : result;
}

static long look_at_own_part(char *path, struct stat *status)
{
    path[own_part_length] = '\0';
    long result = SYSTEM_CALL(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
    path[own_part_length] = '/';
    return result;
}

/* Anyone can write to the top of a tree, and so could have put a directory in this user's place. */
static long claim_own_part(char *path)
{
    struct stat status = {0};
    long result = look_at_own_part(path, &status);
    if (result == -ENOENT && (result = make_parent(path, own_part_length + 1, 0750)) == 0)
        result = look_at_own_part(path, &status);
    bool is_own = S_ISDIR(status.st_mode) && status.st_uid == (uid_t)SYSTEM_CALL(SYS_geteuid);
    return result || is_own ? result : -EACCES;
}

/* O_EXCL, so that a planted link or a namesake's file is never written through. */
static long open_new(const char *path, bool in_spool)
{
    return SYSTEM_CALL(SYS_openat, AT_FDCWD, path,
                       O_CREAT | O_EXCL | O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK,
                       0600 | group_mode(in_spool, 0040));
}

/* A container has a courier's spool as its recording's directory. */
static bool courier_refuses(char path[PATH_BYTES])
{
    if (!courier_spool() && !in_container)
        return false;
    Text text = {path, PATH_BYTES, 0};
    text_add(&text, directory);
    text_add(&text, COURIER_FULL);
    return system_access(path, F_OK);
}

long place_create_file(char path[PATH_BYTES], bool in_spool)
{
    if (courier_refuses(path)) {
        quiet = true;
        return -ENOSPC;
    }
    long result = -EEXIST;
    for (unsigned namesakes = 0; result == -EEXIST && namesakes < MOST_NAMESAKES; namesakes++) {
        place_name_file(path, in_spool, namesakes);
        if (!*path)
            return -ENAMETOOLONG;
        if (!namesakes && own_part_length && !in_spool && (result = claim_own_part(path)) != 0)
            return result;
        result = open_new(path, in_spool);
        if (result == -ENOENT &&
            (result = make_parent(path, text_length(path), 0700 | group_mode(in_spool, 0050))) == 0)
            result = open_new(path, in_spool);
    }
    return result;
}

static long copy(long from, long to)
{
    long sent = SYSTEM_CALL(SYS_fcntl, to, F_SETFL, 0); /* sendfile() refuses O_APPEND */
    while (sent >= 0 || sent == -EINTR)
        if ((sent = SYSTEM_CALL(SYS_sendfile, to, from, NULL, COPY_BYTES)) == 0)
            break;
    long closed = SYSTEM_CALL(SYS_close, to);
    return sent ? sent : closed;
}

long place_empty_spool(char target[PATH_BYTES])
{
    static LARGE char source[PATH_BYTES];
    for (unsigned namesakes = 0; namesakes < MOST_NAMESAKES; namesakes++) {
        place_name_file(source, true, namesakes);
        long from = SYSTEM_CALL(SYS_openat, AT_FDCWD, source,
                                O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (from < 0)
            return namesakes && from == -ENOENT ? 0 : from;
        long to = place_create_file(target, false), result = to < 0 ? to : copy(from, to);
        SYSTEM_CALL(SYS_close, from);
        if (result == 0 || to >= 0)
            SYSTEM_CALL(SYS_unlinkat, AT_FDCWD, result ? target : source, 0);
        if (result)
            return result;
    }
    return 0;
}
