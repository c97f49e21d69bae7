/* What a launcher's sampler saw, decoded and checked but not yet interpreted. The arena owns
 * everything. Times are on the recording host's monotonic clock. Texts are never NULL. */
#pragma once

#include "base/array.h"
#include "base/figure.h"
#include "recording/cursor.h"

/* The values of these three enums stand in recordings: never renumber them. */
typedef enum {
    CODE_NATIVE = 0,
    CODE_RUNTIME = 1, /* libc and its like, which work for their caller */
    CODE_SCRIPT = 2,  /* Python: the user's own */
    CODE_PACKAGE = 3,
    CODE_STANDARD = 4, /* Python's standard library */
    CODE_SHELL = 5,    /* a bash script, or a file that one sources */
    CODE_KIND_COUNT
} CodeKind;

typedef enum {
    CAUSE_OTHER = 0,
    CAUSE_RUNNING = 1, /* not blocked: in the kernel, with this file open for reading */
    CAUSE_READ = 2,
    CAUSE_PAGE_FAULT = 3,
    CAUSE_METADATA = 4, /* open, stat and the like */
    CAUSE_WRITE = 5,
    CAUSE_SLEEP = 6,
    CAUSE_LOCK = 7, /* other: the holder; detail: its name */
    CAUSE_PIPE = 8, /* other: who has the far end; detail: its name */
    CAUSE_SOCKET = 9,
    CAUSE_CONNECT = 10,
    CAUSE_NAME_LOOKUP = 11,
    CAUSE_CHILD = 12,  /* other: the child, if one was named */
    CAUSE_THREAD = 13, /* a futex. other: the thread, if it is being joined */
    CAUSE_POLL = 14,   /* of several descriptors */
    CAUSE_SIGNAL = 15,
    CAUSE_DEVICE = 16,
    CAUSE_STOPPED = 17,
    CAUSE_PAGING = 18, /* not blocked: it has had major faults in this file since its last sample */
    CAUSE_COUNT
} Cause;

typedef enum {
    MISSING_PERF = 1,
    MISSING_PERF_MEMORY = 2, /* no more memory may be locked for its buffers */
    MISSING_SYSCALL = 4,
    MISSING_MEMORY = 8,
    MISSING_SCHEDSTAT = 16,
    MISSING_CHILDREN = 32,
    MISSING_PYTHON = 64,    /* an interpreter whose layout is not known */
    MISSING_THREADS = 128,  /* there were too many */
    MISSING_REST = 256,     /* release 0.1 stopped at a size limit */
    MISSING_NAMESPACE = 512 /* /proc is of another pid namespace */
} Missing;

typedef struct {
    CodeKind kind;
    const char *path, *package;
} SampledFile;

typedef struct {
    const SampledFile *file;
    const char *name; /* empty if the file has no symbol for it */
} SampledFunction;

/* A stack is its innermost frame. Python's and bash's frames stand in place of the interpreter's.
 */
typedef struct SampledStack {
    const struct SampledStack *caller;
    const SampledFunction *function;
    int64_t line; /* in the user's own Python code, or in a shell's file; else 0 */
    size_t depth;
} SampledStack;

/* What a thread was waiting for. */
typedef struct {
    Cause cause;
    int64_t other;    /* a pid or tid, or 0 */
    const char *call; /* the system call */
    const char *path, *peer;
    const char *detail; /* for a file, the type of its file system */
    const char *mount;  /* the file system's mount point */
} SampledTarget;

/* What a thread was doing at `ns`, and what it had used since its last sample. */
typedef struct {
    int64_t ns, cpu_ns, system_ns, queue_ns;
    int64_t read_bytes, mapped_bytes;
    int64_t fetched_bytes;       /* by major faults, with read-ahead: see sampler/fetched.h */
    const SampledStack *stack;   /* or NULL */
    const SampledTarget *target; /* NULL if it was running or ready to */
} Sample;

/* Noted now and then for a thread that waits for a CPU. */
typedef struct {
    int64_t ns, allowed;
    int64_t quota_percent; /* of one CPU, from its control group; 0 for none */
    int64_t machine_ready; /* threads that were running or ready to, on the whole machine */
    int64_t machine_cpus;
    const char *list; /* "0-3,8" */
} SampledCpus;

typedef struct SampledThread {
    size_t index; /* in Samples.threads */
    const struct SampledProgram *program;
    int64_t tid, start_ns, end_ns;
    int64_t inner_tid; /* in its program's pid namespace, if it has one */
    ARRAY(Sample) samples;
    ARRAY(SampledCpus) cpus;
} SampledThread;

/* One program that one pid ran, from about when it began to when it was last seen. */
typedef struct SampledProgram {
    int64_t pid, parent_pid, start_ns, end_ns;
    const char *exe, *name;
    int64_t pid_namespace; /* its inode; 0 for the launcher's */
    ARRAY(SampledThread *) threads;
} SampledProgram;

typedef struct Samples {
    unsigned missing;               /* Missing */
    int64_t paranoid, ptrace_scope; /* the kernel's two settings, or UNKNOWN */
    int64_t own_cpu_ns;
    int64_t stopped_ns; /* when sampling ended, if the command went on; else UNKNOWN */
    ARRAY(SampledProgram *) programs;
    ARRAY(SampledThread *) threads;
    ARRAY(SampledFile *) files;
    ARRAY(SampledFunction *) functions;
    ARRAY(SampledStack *) stacks;
    ARRAY(SampledTarget *) targets;
} Samples;

enum {
    SAMPLED_MOST_FRAMES = 256
};

/* Adds a record to *samples, which is made if it is NULL. Other records than the sampler's are
 * skipped. False if the record cannot follow those before it. */
bool samples_decode(Arena *arena, Samples **samples, uint8_t type, Cursor *cursor);

/* Whether the file is an OpenMP runtime. A running thread that is found there waits at a barrier.
 */
bool code_is_openmp(const char *path);

static inline bool code_is_python(CodeKind kind)
{
    return kind >= CODE_SCRIPT && kind <= CODE_STANDARD;
}
