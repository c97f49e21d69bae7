/* One process's file, decoded and checked but not yet interpreted. The arena owns everything. Times
 * are on the recording host's monotonic clock. A reference that the file leaves out is NULL. */
#pragma once

#include "base/array.h"
#include "base/figure.h"
#include "base/file.h"
#include "format.h"

enum {
    TRACE_LIMIT_BYTES = 64 * 1024 * 1024
};

typedef struct {
    const char *name, *value;
} Pair;

typedef ARRAY(Pair) Pairs;

typedef struct {
    size_t index; /* in Trace.libraries */
    const char *path, *soname, *build_id;
    unsigned flags; /* LibraryFlag */
    uint32_t filesystem;
    int64_t file_bytes, relative_relocations, other_relocations, plt_relocations;
    Strings needed;
    int64_t totals[LIBRARY_TOTAL_COUNT];
} TraceLibrary;

typedef struct {
    size_t index;
    const char *path;
    SearchRule rule;
} TraceDirectory;

typedef struct {
    size_t index;
    const char *name;
    Api api;
    Role role;
    int64_t first_ns, totals[CALL_TOTAL_COUNT];
} TraceEntry;

typedef struct {
    const TraceLibrary *library;
    uint64_t offset; /* of a return address */
} TraceFrame;

typedef struct {
    size_t index;
    ARRAY(TraceFrame) frames; /* innermost first */
} TraceStack;

typedef struct {
    const TraceDirectory *directory;
    int64_t ns;
} TraceProbe;

typedef struct Span {
    size_t index, thread; /* in Trace.spans and Trace.thread_ids */
    const struct Span *parent;
    SpanKind kind;
    unsigned flags; /* SpanFlag */
    bool open;      /* the file ends inside it; end_ns is then the thread's last stamp */
    int64_t start_ns, end_ns;
    int64_t net_ns;               /* less firstcall's own time */
    int64_t cpu_ns, major_faults; /* also without firstcall; UNKNOWN if they were not read */
    const TraceEntry *entry;      /* never NULL for a SPAN_CALL */
    const TraceLibrary *library, *caller;
    const TraceStack *stack;
    const char *text; /* never NULL */
    int64_t amount, status, result;
    int64_t child_exec_ns; /* of a fork or vfork: when the child began its exec; else UNKNOWN */
    const struct SampledStack *place; /* of a bash's fork: its file and line, and its callers' */
    ARRAY(TraceProbe) probes;
} Span;

/* A thread's time from one stamp to its next. */
typedef struct {
    size_t thread;
    const Span *span; /* the innermost, or NULL */
    int64_t start_ns, end_ns, cpu_ns, major_faults, aside_ns[ASIDE_COUNT];
} Slice;

typedef struct {
    const char *name;
    const TraceLibrary *library;
    int64_t id, launches, first_ns, later_timed, later_ns;
} TraceKernel;

typedef struct {
    const TraceStack *stack;
    int64_t bytes, allocations, frees, ns;
} TracePinned;

typedef struct {
    const char *name, *uuid;
    int64_t ordinal, capability, mps, contexts, work;
} TraceDevice;

typedef struct {
    const char *name, *version, *directory; /* "" if unknown */
    uint32_t filesystem;
} TracePackage;

/* A stretch in which kernels were launched, or were waited for. */
typedef struct {
    int64_t start_ns, end_ns, launches;
} Burst;

typedef ARRAY(Burst) Bursts;

typedef struct {
    const char *point, *type;
    uint32_t filesystem;
} TraceMount;

/* How the launcher saw the program end. */
typedef struct {
    int64_t end_ns, wait_status, user_ns, system_ns, major_faults, peak_kilobytes, main_ns;
} Outcome;

typedef struct {
    const char *file;
    const char *damage; /* why the rest of the file could not be read, or NULL */
    Mode mode;
    bool forked, had_children;
    int64_t pid, parent_pid;
    /* When the shim first ran, or the launcher was about to exec, and the process's usage by
     * then. */
    int64_t start_ns, real_time_ns, cpu_ns, major_faults, age_ns;
    int64_t loader_ns; /* how long ld.so had been running by then, or UNKNOWN */
    /* UNKNOWN where the file has no such mark. A failed exec leaves no exec_ns. */
    int64_t loaded_ns, main_ns, exit_ns, exec_ns, totals_ns;
    int64_t listen_ns; /* when a socket last began to listen, or UNKNOWN */
    int64_t last_ns;
    bool restarted;

    Pairs facts, variables;
    Strings arguments, warnings;
    ARRAY(int64_t) thread_ids;
    ARRAY(TraceLibrary *) libraries;
    ARRAY(TraceDirectory *) directories;
    ARRAY(TraceEntry *) entries;
    ARRAY(TraceStack *) stacks;
    ARRAY(Span *) spans; /* in the file's order, so a parent comes before its children */
    ARRAY(Slice) slices;
    ARRAY(TraceKernel *) kernels;
    ARRAY(TracePinned *) pinned;
    ARRAY(TraceDevice *) devices;
    ARRAY(TracePackage) packages;
    ARRAY(TraceMount) mounts;
    Bursts bursts; /* in order */
    /* The launches between one writing of the totals and the next. Older shims record no bursts,
     * only these. */
    Bursts launch_totals;
    const struct SampledStack *exec_place; /* as Span.place */
    const Outcome *outcome;
    struct Samples *samples; /* in a launcher's file, if it sampled; else NULL */
} Trace;

/* Fails only if not even the first record is sound. Later damage gives a shorter Trace. */
bool trace_decode(Arena *arena, const char *file, Bytes bytes, Trace *trace, Error *error);

/* The last value of that name, or NULL. */
const char *pairs_get(const Pairs *pairs, const char *name);
/* The same as a number, or UNKNOWN. */
int64_t pairs_number(const Pairs *pairs, const char *name);

static inline bool span_is(const Span *span, Role role)
{
    return span && span->entry && span->entry->role == role;
}

static inline bool span_is_gpu_work(const Span *span)
{
    return span->entry && span->entry->role >= ROLE_LAUNCH && span->entry->role <= ROLE_COPY;
}
