/* Turns samples into records. They wait in memory until log_flush(), which names their frames and
 * writes each function, stack and target once. A Log owns its memory until log_free(). */
#pragma once

#include "format.h"
#include "sampler/code.h"

/* A sample that has not been written. */
typedef struct PendingSample {
    struct PendingSample *next;
    struct ThreadLog *track;
    Sample sample; /* without its stack and target */
    int64_t target;
    bool repeats_stack;
    size_t frame_count;
    Frame frames[];
} PendingSample;

/* One thread in the recording. */
typedef struct ThreadLog {
    int64_t id, written_ns, stack, target;
    ARRAY(PendingSample *)
    faults; /* unwritten samples in a page fault whose file is not yet known */
} ThreadLog;

typedef struct {
    Arena arena, pending;
    Code code;
    PendingSample *first, **end;
    Map targets;
    struct StackNode *roots;
    int64_t counts[RECORD_SAMPLED_CPUS - RECORD_SAMPLER + 1];
    int64_t bytes; /* of all records so far */
    size_t pending_bytes;
    FILE *stream; /* of records that the caller has not taken */
    char *buffer;
    size_t buffered;
} Log;

/* A Log must not move. */
bool log_start(Log *log);
/* Writes a record by its layout in records.def: int64_t for a number, const char * for a text.
 * Returns how many of its type there now are, which is its id. */
int64_t log_record(Log *log, RecordType type, ...);
ThreadLog *log_thread(Log *log, int64_t program, int64_t tid, int64_t start_ns, int64_t inner_tid);
int64_t log_target(Log *log, const SampledTarget *target);
/* With NULL for `frames`, the stack is that of the thread's last sample. */
PendingSample *log_sample(Log *log, ThreadLog *track, const Sample *sample, int64_t target,
                          const Frames *frames);
/* Returns the records since the last call, which last until the next record. */
Bytes log_flush(Log *log);
void log_free(Log *log);
