/* The model of one process: what rules, comparisons and views read. The arena owns everything.
 * Durations leave out firstcall's own time. A figure that was not measured is UNKNOWN. Points in
 * time are on the Trace's clock; subtract origin_ns to count from exec. */
#pragma once

#include "elf/facts.h"
#include "model/process/imports.h"
#include "model/tally.h"
#include "recording/trace.h"

typedef struct {
    int64_t wall_ns, cpu_ns, major_faults;
} Cost;

typedef enum {
    STEP_SEARCH,
    STEP_MAP,
    STEP_RELOCATE,
    STEP_INIT, /* without the dlopen and CUDA calls that the constructors make */
    STEP_COUNT
} Step;

typedef struct Library {
    const TraceLibrary *traced;
    const char *path, *name; /* the name is the path's last part */
    const char *label;       /* for people: the module, if it is a Python extension; or the name */
    const char *filesystem;  /* NULL if unknown */
    const Import *imported_by; /* the Python import that loaded it, or NULL */
    const struct Library *requester;
    const Span *opened_by; /* the dlopen that loaded it, or NULL */
    SearchRule found_by;   /* 0 if unknown */
    int64_t failed_probes;
    Cost steps[STEP_COUNT]; /* over the whole life of the process */
    int64_t startup_ns;     /* its part of Process.startup */
    int64_t lazy_bindings, bindings_to;
    int64_t fat_binaries,
        kernels_registered; /* UNKNOWN unless it registers with a shared runtime */
    int64_t kernels_launched;
    bool unreferenced;   /* no chain of bindings leads to it; see Process.references_known */
    const ElfFacts *elf; /* NULL unless the same file is at hand */
} Library;

/* A directory in which ld.so looked in vain, with its hwcaps subdirectories. */
typedef struct {
    const char *path;
    SearchRule rule;
    int64_t failed_probes, failed_ns;
} Directory;

/* Where a call was made from, outside the CUDA runtime. All but `library` and `offset` may be
 * absent. */
typedef struct {
    const Library *library;
    uint64_t offset;
    const char *function, *file;
    int line;
    const char *runtime_call; /* the call to a static runtime that led here, such as "cudaFree" */
} Site;

typedef struct {
    const TraceEntry *entry;
    const char *name;
    int64_t count, errors, first_ns, total_ns, max_ns;
    int64_t later_mean_ns;
    bool estimated;    /* not every call was timed */
    const Span *first; /* NULL if the first call has no span */
} Call;

/* A stretch of the process's wall time. The pieces of a timeline touch and never overlap. */
typedef struct Piece {
    int64_t start_ns, end_ns, cpu_ns, major_faults;
    Phase phase;
    bool estimated;
    const Library *library;
    const Span *span;    /* the innermost, or NULL */
    const char *package; /* the Python package that is being imported or is compiling, or NULL */
} Piece;

typedef ARRAY(Piece) Pieces;

typedef enum {
    ENDS_WITH_WORK,
    ENDS_WITH_FIRST_CALL,
    ENDS_AT_MAIN,
    ENDS_UNFINISHED, /* the recording stops first */
    ENDS_UNSEEN      /* the shim never ran: start-up is the whole run */
} Ending;

typedef struct {
    const Library *library;
    int64_t weight; /* bytes of its modules, or else its kernels */
} EagerShare;

/* Eager loading does part of its work inside context creation, where it cannot be timed. */
typedef struct {
    int64_t hidden_ns; /* the estimate of that part, which the timeline has moved to device code */
    int64_t most_ns;   /* the upper bound for hidden_ns */
    int64_t weight;
    ARRAY(EagerShare) shares;
} Eager;

/* With a static runtime there is no span for this, only for the driver calls that it makes. */
typedef struct {
    const Span *span; /* the call itself, or its first driver call; NULL if CUDA was never called */
    const Span *last; /* the call itself, or its last driver call */
    bool static_runtime;
    int64_t start_ns, end_ns;

} FirstCall;

typedef struct Process {
    const Trace *trace;
    const Trace *launcher;   /* the file of the launcher that started this pid, or NULL */
    const Outcome *outcome;  /* NULL unless the launcher started it and saw it end */
    struct Catalog *catalog; /* what files_attach() asks, if its recording has one */
    const char *exe, *host;
    int64_t rank;
    bool complete;        /* it was seen to exit or exec, and its file is whole */
    const char *stopped;  /* if incomplete: where it was last seen, such as "in cuInit" */
    Strings notes;        /* sentences on what is missing */
    Strings method_notes; /* on how it was recorded, and what is estimated */

    int64_t origin_ns; /* exec, or fork */
    bool origin_estimated;
    int64_t launched_ns; /* the launcher's exec, which may be of a wrapper; or UNKNOWN */
    int64_t startup_end_ns;
    Ending ending;
    const Span *ending_span;

    ARRAY(Library) libraries; /* in load order, indexed as the Trace's; the shim is among them */
    ARRAY(Directory) directories;    /* costliest first */
    const char **traced_directories; /* by TraceDirectory.index: the path of its Directory */
    bool references_known; /* all the files were at hand, and were searched for bindings */
    const Library *driver; /* libcuda, or NULL */
    int64_t failed_probes;
    ARRAY(Call) calls;  /* costliest first */
    Phase *span_phases; /* of each span's own time, by index */
    Site *sites;        /* by stack index */
    Pieces timeline;
    Tally startup; /* from origin_ns to startup_end_ns */
    FirstCall first_call;
    Eager eager;
    Python python;
} Process;

/* What other files of the recording say about this process. */
typedef struct {
    int64_t exec_ns; /* or UNKNOWN */
    const Trace *launcher;
    bool is_last; /* of the programs that this pid ran */
    bool skim;    /* leave `startup`, and each library's startup_ns, empty */
} Origin;

/* Reads no file. Sites have only their library and offset until files_attach(). */
Process *process_build(Arena *arena, const Trace *trace, const Origin *origin);

static inline const Library *process_library(const Process *process, const TraceLibrary *traced)
{
    return traced ? &process->libraries.items[traced->index] : NULL;
}

static inline bool library_is(const Library *library, unsigned flags)
{
    return library && library->traced->flags & flags;
}

static inline const char *process_fact(const Process *process, const char *name)
{
    return pairs_get(&process->trace->facts, name);
}

static inline const char *process_variable(const Process *process, const char *name)
{
    return pairs_get(&process->trace->variables, name);
}

/* A piece's owner, as far as spans tell. */
Owner piece_owner(const Piece *piece);
/* Sets `moment` to this part of the piece. It has no node or process yet. */
void piece_moment(const Piece *piece, int64_t start_ns, int64_t end_ns, Moment *moment);
/* From the end of its start-up to the last that was seen of it. */
int64_t process_ns_after_startup(const Process *process);
/* Whether its recording stops before main, or inside a load, an import or other set-up. */
bool process_is_stuck(const Process *process);
/* The first library whose name starts so, or NULL. */
const Library *process_find_library(const Process *process, const char *prefix);
const Call *process_find_call(const Process *process, const char *name);
/* The call site of a span, or of the call that it lies in; NULL if there is none. */
const Site *process_site(const Process *process, const Span *span);
/* "main (solver.c:12)", "solve in libfoo.so", "libfoo.so+0x1234", or "" for NULL */
const char *site_name(Arena *arena, const Site *site);
/* "cudaFree", "the constructors of libfoo.so", "dlopen of libbar.so" */
const char *process_span_name(Arena *arena, const Process *process, const Span *span);
/* "13.0", "13.0 or later", or NULL */
const char *process_runtime_version(Arena *arena, const Process *process);
const char *process_driver_version(Arena *arena, const Process *process);
