/* Where a wait begins and ends: what --from and --until choose, and the one definition of the
 * default end. A Window owns no memory. */
#pragma once

#include "model/process/process.h"

typedef enum {
    FROM_LAUNCH,
    FROM_EXEC
} From;

typedef enum {
    UNTIL_RECORDED, /* what `run` was given, or else UNTIL_AUTO */
    UNTIL_AUTO,
    UNTIL_GPU_WORK,
    UNTIL_MAIN,
    UNTIL_EXIT,
    UNTIL_TIME,
    /* Only a launcher can see these three happen. */
    UNTIL_OUTPUT,
    UNTIL_PORT,
    UNTIL_FILE
} Until;

/* A zeroed one is the default. */
typedef struct {
    From from;
    bool from_given;
    Until until;
    const char *text;   /* the value of --until, or NULL */
    const char *target; /* the regular expression or the path */
    int64_t number;     /* nanoseconds, or the port */
} Window;

/* Reads the values of the two options, either of which may be NULL. */
bool window_parse(const char *from, const char *until, Window *window, Error *error);

/* What a wait ended with. */
typedef enum {
    END_SET_UP, /* the last piece of set-up work: `span`, if it has one */
    END_GPU_WORK,
    END_FIRST_CALL,
    END_MAIN,
    END_EXIT,
    END_TIME,
    END_SIGHTED,    /* the output, port or file */
    END_UNFINISHED, /* the recording stops first */
    END_UNSEEN      /* the shim never ran, so it is the whole run */
} EndKind;

typedef struct {
    EndKind kind;
    int64_t ns; /* on the process's clock */
    const Span *span;
} WindowEnd;

/* A stretch in which the process waited for a child that was compiling, or was itself starting. */
typedef struct {
    int64_t start_ns, end_ns; /* on the process's clock */
} ChildStretch;

typedef ARRAY(ChildStretch) ChildStretches; /* in order */

/* The end that UNTIL_AUTO gives. END_EXIT and END_UNFINISHED come with the process's last stamp. */
WindowEnd window_end_with(const Process *process, const ChildStretches *children);
/* The same with no regard to its children. */
WindowEnd window_end_of(const Process *process);
/* One process's end under any window. What only a wait can know is taken as its last stamp. */
WindowEnd window_end_in(const Process *process, const Window *window);
/* The end of Process.startup: the first GPU work, or else the first CUDA call, or else main. */
WindowEnd window_end_at_gpu_work(const Process *process);
/* In JSON. */
const char *window_end_key(EndKind kind);

/* The facts in the launcher's file: --from and --until as given, and the monotonic time at which
 * the output, port or file was seen, and at which --stop-after-startup ended the command. */
#define WINDOW_FACT_FROM "from"
#define WINDOW_FACT_UNTIL "until"
#define WINDOW_FACT_SIGHTED "sighted_ns"
#define WINDOW_FACT_STOPPED "stopped_ns"
