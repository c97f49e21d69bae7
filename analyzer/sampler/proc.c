#include "sampler/proc.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/text.h"

enum {
    MOST_DESCRIPTORS = 700,
    SPARED_DESCRIPTORS = 24
};

int proc_most_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 ||
        limit.rlim_cur > MOST_DESCRIPTORS + SPARED_DESCRIPTORS)
        return MOST_DESCRIPTORS;
    return (int)larger((int64_t)limit.rlim_cur - SPARED_DESCRIPTORS, 0);
}

static bool read_text(int descriptor, char *text, size_t size)
{
    ssize_t got = pread(descriptor, text, size - 1, 0);
    text[got > 0 ? got : 0] = '\0';
    return got > 0;
}

static void close_keeping_errno(int descriptor)
{
    int problem = errno;
    close(descriptor);
    errno = problem;
}

bool proc_reread(ProcFile *file, pid_t pid, pid_t tid, const char *name, char *text, size_t size)
{
    int descriptor = file->descriptor_plus_one - 1;
    if (descriptor < 0) {
        char path[80];
        snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
        descriptor = open(path, O_RDONLY | O_CLOEXEC);
    }
    *text = '\0';
    if (descriptor < 0)
        return false;
    bool read = read_text(descriptor, text, size);
    if (file->descriptor_plus_one || descriptor < proc_most_descriptors() / 2)
        file->descriptor_plus_one = descriptor + 1;
    else
        close_keeping_errno(descriptor);
    return read;
}

void proc_close(ProcFile *file)
{
    if (file->descriptor_plus_one)
        close(file->descriptor_plus_one - 1);
    *file = (ProcFile){0};
}

bool proc_read(char *text, size_t size, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    *text = '\0';
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool read = read_text(descriptor, text, size);
    close_keeping_errno(descriptor);
    return read;
}

bool proc_link(char *text, size_t size, const char *format, ...)
{
    char path[96];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    ssize_t got = readlink(path, text, size - 1);
    text[got > 0 ? got : 0] = '\0';
    return got > 0;
}

bool proc_each_line(pid_t pid, const char *name, bool (*take)(void *context, char *line),
                    void *context)
{
    char path[80], line[PATH_MAX + 256];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    /* stdio would read /proc a kilobyte at a time. */
    char buffer[16 * 1024];
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    for (bool wanted = true; wanted && fgets(line, sizeof line, stream);) {
        line[strcspn(line, "\n")] = '\0';
        wanted = take(context, line);
    }
    fclose(stream);
    return true;
}

size_t proc_list(pid_t pid, const char *name, int *numbers, size_t most)
{
    char path[80];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    DIR *directory = opendir(path);
    size_t count = 0;
    for (struct dirent *entry; directory && count < most && (entry = readdir(directory));)
        if (entry->d_name[0] != '.')
            numbers[count++] = (int)strtol(entry->d_name, NULL, 10);
    if (directory)
        closedir(directory);
    return count;
}

Strings proc_processes(Arena *arena)
{
    Strings entries = {0};
    DIR *directory = opendir("/proc");
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (isdigit(*entry->d_name))
            *ARRAY_PUSH(arena, &entries) = arena_strdup(arena, entry->d_name);
    if (directory)
        closedir(directory);
    return entries;
}

int64_t proc_pid_namespace(pid_t pid)
{
    char name[64];
    proc_link(name, sizeof name, "/proc/%d/ns/pid", pid);
    return or_zero(proc_labelled(name, "["));
}

/* NSpid lists the thread's id in each namespace, from the outermost in. */
static bool take_inner_id(void *id, char *line)
{
    if (!text_starts_with(line, "NSpid:"))
        return true;
    const char *last = strrchr(line, '\t');
    *(pid_t *)id = last ? (pid_t)proc_number(last + 1, 0) : *(pid_t *)id;
    return false;
}

pid_t proc_inner_id(pid_t id)
{
    pid_t inner = id;
    proc_each_line(id, "status", take_inner_id, &inner);
    return inner;
}

int64_t proc_labelled(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) : UNKNOWN;
}

const char *proc_word(const char *text, int index)
{
    for (text += strspn(text, " "); index > 0; index--) {
        text += strcspn(text, " ");
        text += strspn(text, " ");
    }
    return text;
}

int64_t proc_number(const char *text, int index)
{
    return strtoll(proc_word(text, index), NULL, 10);
}

void memory_begin(Memory *memory, pid_t pid)
{
    memory->pid = pid;
    memory->refused = memory->forbidden;
    memory->unmapped = 0;
    memset(memory->addresses, 0, sizeof memory->addresses);
}

static const uint8_t *block_at(Memory *memory, uint64_t start)
{
    size_t slot = start / MEMORY_BLOCK_BYTES % MEMORY_BLOCKS;
    if (!start || start == memory->unmapped || memory->refused)
        return NULL;
    if (memory->addresses[slot] != start) {
        struct iovec here = {memory->blocks[slot], MEMORY_BLOCK_BYTES};
        struct iovec there = {(void *)(uintptr_t)start, MEMORY_BLOCK_BYTES};
        ssize_t got = process_vm_readv(memory->pid, &here, 1, &there, 1, 0);
        memory->refused = got < 0 && (errno == EPERM || errno == ENOSYS);
        memory->addresses[slot] = got == MEMORY_BLOCK_BYTES ? start : 0;
        memory->unmapped = memory->addresses[slot] ? memory->unmapped : start;
    }
    return memory->addresses[slot] ? memory->blocks[slot] : NULL;
}

bool memory_read(Memory *memory, uint64_t address, void *bytes, size_t size)
{
    while (size) {
        size_t offset = address % MEMORY_BLOCK_BYTES, room = MEMORY_BLOCK_BYTES - offset;
        size_t part = size < room ? size : room;
        const uint8_t *block = block_at(memory, address - offset);
        if (!block)
            return false;
        bytes = mempcpy(bytes, block + offset, part);
        address += part;
        size -= part;
    }
    return true;
}

uint64_t memory_word(Memory *memory, uint64_t address)
{
    uint64_t word = 0;
    return memory_read(memory, address, &word, sizeof word) ? word : 0;
}

bool memory_text(Memory *memory, uint64_t address, char *text, size_t size)
{
    for (size_t i = 0; i < size && memory_read(memory, address + i, &text[i], 1); i++)
        if (!text[i])
            return true;
    *text = '\0';
    return false;
}
