/* Each thread's open spans and call totals. A thread alone writes its own, with no lock. A Thread
 * is never freed: when its thread has ended, a new one takes it over, totals and all. */
#pragma once

#include "record/call.h"

enum {
    PROBES_HELD = 128,
    READABLE_SITE_BITS = 6
};

typedef struct {
    int64_t time_ns;
    int64_t cpu_ns; /* 0 if it was not read */
    int64_t major_faults;
    int64_t aside_ns[ASIDE_COUNT]; /* running sums */
} Stamp;

typedef struct Span {
    Stamp start;
    uint64_t serial;
    uint64_t position; /* of its beginning in the file; 0 while it is not written */
    uintptr_t return_address, stack_pointer, frame_pointer;
    Library *library, *caller;
    struct Usage *usage;
    uint64_t amount;
    const char *text; /* for its beginning, if that may be written later; or NULL */
    uint8_t kind, flags;
    bool extends_start, sets_up_late; /* see held.h */
    bool quiet;                       /* ld.so's steps within it are not written */
} Span;

/* See sampling.h. */
typedef struct {
    uint64_t gap;       /* untimed calls since the last sample, when the next is due */
    int64_t last_ns;    /* the last sample's end */
    uint64_t calls, ns; /* in all gaps, by the samples that ended them */
    uint64_t costliest_calls, costliest_ns;
    uint64_t room_ns; /* how long the gaps lasted */
} Sampling;

typedef struct {
    int64_t untimed_left;
    uint64_t totals[CALL_TOTAL_COUNT];
    Sampling sampling;
} Tally;

/* What a call is counted in besides its Tally, on a keyed path of hook/quick.h. */
typedef struct {
    uint64_t *successes[2]; /* while the first is NULL, the path is closed */
    struct {
        uintptr_t key;
        uint64_t *calls;
    } slots[256];
} Keyed;

/* The candidate that ld.so is trying, and those that have failed but are not yet written. */
typedef struct {
    Stamp start;
    SearchRule rule; /* 0 before the first candidate */
    size_t failed_count;
    struct {
        uint32_t directory;
        uint64_t ns;
    } failed[PROBES_HELD];
    struct Directory *directory;
    char rest[PATH_BYTES]; /* of the path, after the directory if there is one */
} Probes;

typedef struct Thread {
    Keyed keyed; /* first, for the trampolines */
    uint32_t id;
    int tid;
    bool announced;
    bool wants_flush;
    int64_t entered_ns; /* when it last entered the recorder */
    int64_t aside_ns[ASIDE_COUNT];
    Stamp last_written, last_read;
    Stamp loader_stamp;  /* ld.so's latest step on this thread */
    Library *unprepared; /* loaded by this thread, and waiting for the first constructor */
    uint32_t opening;    /* a hash of the file name in its latest dlopen */
    uint32_t device;     /* of its current context, + 1 */
    uint64_t launches_pending, serial;
    uint64_t device_work[FORMAT_DEVICES + 1];
    uint64_t readable_above[1 << READABLE_SITE_BITS]; /* see hook_call_with_stack() */
    size_t depth;
    Span spans[FORMAT_DEPTH];
    Probes probes;
    char targets[256]; /* of the module that it is loading */
    Tally tallies[FORMAT_ENTRIES];
} Thread;

/* NULL until the thread first enters the recorder. */
extern __thread Thread *current_thread __attribute__((visibility("hidden")));

/* These need the recorder's lock. */
Thread *thread_adopt(void);
/* In id order, from 1; NULL past the last. */
Thread *thread_by_id(uint32_t id);
void thread_forget_all(void);

/* A stamp at `time_ns`, which is about now, with the CPU time and faults left out or read. */
Stamp thread_stamp(const Thread *thread, int64_t time_ns);
Stamp thread_full_stamp(Thread *thread, int64_t time_ns);
/* Begins a record with a stamp. */
void thread_begin_record(Thread *thread, RecordType type, const Stamp *stamp);
