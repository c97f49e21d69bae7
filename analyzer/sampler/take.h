/* Takes one sample of a thread whose counters have been read: its stack, and what it waits for. */
#pragma once

#include "sampler/look.h"

enum {
    SURE_REFUSALS = 3 /* looks in a row */
};

typedef struct {
    Looker *looker;
    WatchedProcess *process;
    Thread *thread;
    int64_t now_ns;
    Counters used;
    char state;
    bool in_detail; /* or else a running thread gives only its counters */
    uint64_t fault; /* the address of its first major fault since the last look, or 0 */
} Look;

static inline bool look_read(const Look *look, ProcFile *file, const char *name, char *text,
                             size_t size)
{
    return proc_reread(file, look->process->pid, look->thread->tid, name, text, size);
}

/* The thread must have a track. */
void take_sample(Look *look);
