/* The one lock around the shim's shared state, and the clock on its own work.
 *
 * All that happens between recorder_enter() and recorder_leave() is booked as firstcall's own time.
 * Nothing there may call into the program, libc or ld.so, so this lock is always the innermost. */
#pragma once

#include "record/thread.h"

typedef struct {
    Mode mode;
    bool stopped;      /* for good: every hook now only passes its call on */
    bool in_main;      /* constructors of the start-up libraries are over */
    bool work_began;   /* a copy or a launch has succeeded, so start-up is over */
    bool fork_pending; /* a forked child that has not yet begun its own file */
    uint32_t forks;    /* tells what a child inherited from what it has written itself */
} Recorder;

extern Recorder recorder __attribute__((visibility("hidden")));

/* Begins the recording, and enters the recorder. Call process_adopt() first. */
Thread *recorder_start(Mode mode);

/* NULL when this call must go unrecorded: recording has stopped, a signal handler interrupted the
 * shim, or this is the child of a vfork, which shares its parent's memory. */
Thread *recorder_enter(void);
/* The same, for a caller that read the clock when the program's time ended. */
Thread *recorder_enter_at(int64_t now_ns);
/* The same without a system call, for a thread that has run only ld.so since it last entered. */
Thread *recorder_resume(void);
void recorder_leave(Thread *thread);

/* A full stamp of the moment that the thread entered. */
Stamp recorder_now(Thread *thread);
/* After recorder_now() and a look at a new library's tables: if that read them from disk, the time
 * is the program's after all, since ld.so needs the same pages next. */
void recorder_disown_paging(Thread *thread);
/* Writes a mark, and sends the file all that is buffered on leaving. */
void recorder_mark(Thread *thread, Mark mark);

/* For a caller that could not enter, and without whom the recording would go wrong. */
void recorder_stop(const char *why);
/* For an exit that could not enter. That of a vfork child means nothing. */
void recorder_note_unseen_exit(void);

/* A subshell that has only just been forked, and has done nothing that is recorded. */
bool recorder_is_brief_subshell(void);

/* The handlers for pthread_atfork(). Calling the child's again does nothing. */
void recorder_before_fork(void);
void recorder_after_fork_in_parent(void);
void recorder_after_fork(void);
