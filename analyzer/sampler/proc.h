/* Reads /proc, and another process's memory, in ways that the process cannot notice. */
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/figure.h"

/* A thread's file that is read again and again. A zeroed ProcFile is closed. */
typedef struct {
    int descriptor_plus_one;
} ProcFile;

/* The sampler keeps no descriptor from this number up. The rest are for the launcher's other work,
 * and for files that are open for a moment. */
int proc_most_descriptors(void);

/* These two fill `text`, or return false and set errno. */
bool proc_reread(ProcFile *file, pid_t pid, pid_t tid, const char *name, char *text, size_t size);
__attribute__((format(printf, 3, 4))) bool proc_read(char *text, size_t size, const char *format,
                                                     ...);
__attribute__((format(printf, 3, 4))) bool proc_link(char *text, size_t size, const char *format,
                                                     ...);
void proc_close(ProcFile *file);
/* Calls `take` for each line of /proc/PID/NAME, without its newline, until that returns false. */
bool proc_each_line(pid_t pid, const char *name, bool (*take)(void *context, char *line),
                    void *context);
/* The numbers that name the entries of /proc/PID/NAME. Returns how many it stored. */
size_t proc_list(pid_t pid, const char *name, int *numbers, size_t most);
/* The names of the processes' entries in /proc. */
Strings proc_processes(Arena *arena);
/* The inode of a process's pid namespace, or 0. */
int64_t proc_pid_namespace(pid_t pid);
/* The id that a thread has in its own pid namespace. */
pid_t proc_inner_id(pid_t id);
/* The number after `label` in a text, or UNKNOWN. */
int64_t proc_labelled(const char *text, const char *label);
/* The start of a word, counting from 0; the text's end if it has fewer. */
const char *proc_word(const char *text, int index);
int64_t proc_number(const char *text, int index);

enum {
    MEMORY_BLOCK_BYTES = 4096,
    MEMORY_BLOCKS = 8
};

/* A process's memory, as it was when each block was first read since memory_begin(). */
typedef struct {
    pid_t pid;
    bool forbidden; /* a seccomp filter would kill the launcher for trying */
    bool refused;
    uint64_t unmapped; /* the last block that could not be read */
    uint64_t addresses[MEMORY_BLOCKS];
    uint8_t blocks[MEMORY_BLOCKS][MEMORY_BLOCK_BYTES];
} Memory;

void memory_begin(Memory *memory, pid_t pid);
bool memory_read(Memory *memory, uint64_t address, void *bytes, size_t size);
/* 0 if it cannot be read. */
uint64_t memory_word(Memory *memory, uint64_t address);
bool memory_text(Memory *memory, uint64_t address, char *text, size_t size);
