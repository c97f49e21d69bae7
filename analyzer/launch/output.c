#include "launch/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"

enum {
    CHUNK_BYTES = 64 * 1024
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* What the file holds already is not this program's output. */
static bool open_file(GrowingFile *file, int stream, const struct stat *status)
{
    char link[sizeof "/proc/self/fd/4294967295"];
    snprintf(link, sizeof link, "/proc/self/fd/%d", stream);
    int first = open(link, O_RDONLY | O_CLOEXEC);
    /* Where a standard stream is closed, the program must find it closed. */
    file->descriptor = first < 0 ? -1 : fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (first >= 0)
        close(first);
    file->offset = status->st_size;
    return file->is_open = file->descriptor >= 0;
}

static bool can_be_relayed(int stream, const struct stat *status)
{
    struct stat null;
    return S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode) || isatty(stream) ||
           (S_ISCHR(status->st_mode) && stat("/dev/null", &null) == 0 &&
            null.st_rdev == status->st_rdev);
}

bool output_watch(Output *output, const char *pattern, const int *streams, Error *error)
{
    static const char *const names[RELAY_CHANNELS] = {"output", "errors"};
    memcpy(output->streams, streams, sizeof output->streams);
    if (regcomp(&output->pattern, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return FAIL(error, "cannot compile the pattern of --until output:");
    output->has_pattern = true;
    struct stat status[RELAY_CHANNELS] = {0};
    int relayed[RELAY_CHANNELS] = {-1, -1};
    bool is_shared = false;
    for (int i = 0; i < RELAY_CHANNELS; i++) {
        int stream = streams[STDOUT_FILENO + i];
        /* Output and errors that share a file share a channel, which keeps their order. */
        if (fstat(stream, &status[i]) != 0 ||
            (is_shared = i > 0 && is_same_file(&status[0], &status[i])))
            continue;
        if (can_be_relayed(stream, &status[i]))
            relayed[i] = stream;
        else if (!S_ISREG(status[i].st_mode) || !open_file(&output->files[i], stream, &status[i]))
            notice("--until output: cannot watch the program's %s: it cannot be read back",
                   names[i]);
    }
    if (!relay_start(&output->relay, &output->pattern, relayed))
        return FAIL(error, "cannot watch the program's output: %s", strerror(errno));
    for (int i = 0; i < RELAY_CHANNELS; i++)
        if (relayed[is_shared ? 0 : i] >= 0)
            output->streams[STDOUT_FILENO + i] = output->relay.inlets[is_shared ? 0 : i];
    return true;
}

static bool new_lines_match(GrowingFile *file, const regex_t *pattern)
{
    struct stat status;
    if (!file->is_open || fstat(file->descriptor, &status) != 0)
        return false;
    /* A shell's "> /dev/stdout" empties the file. */
    if (status.st_size < file->offset)
        file->offset = 0;
    char chunk[CHUNK_BYTES];
    for (ssize_t size; file->offset < status.st_size &&
                       (size = pread(file->descriptor, chunk, sizeof chunk, file->offset)) > 0;) {
        file->offset += size;
        if (lines_match(&file->lines, pattern, chunk, (size_t)size))
            return true;
    }
    return false;
}

int64_t output_sighted_ns(Output *output)
{
    int64_t now_ns = clock_now_ns(), relayed_ns = relay_sighted_ns(&output->relay);
    for (int i = 0; i < RELAY_CHANNELS && !known(relayed_ns); i++)
        if (new_lines_match(&output->files[i], &output->pattern))
            return now_ns;
    return relayed_ns;
}

void output_free(Output *output)
{
    for (int i = 0; i < RELAY_CHANNELS; i++)
        if (output->files[i].is_open)
            close(output->files[i].descriptor);
    if (output->has_pattern)
        regfree(&output->pattern);
}
