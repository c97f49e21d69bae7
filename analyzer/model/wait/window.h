/* Where a wait begins and ends: what --from and --until choose. A Window owns no memory. */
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
    UNTIL_FUNCTION,
    /* Only a launcher can see these three happen. */
    UNTIL_OUTPUT,
    UNTIL_PORT,
    UNTIL_FILE
} Until;

/* A zeroed Window is the default. */
typedef struct {
    From from;
    bool from_given;
    Until until;
    const char *text;   /* the value of --until, or NULL */
    const char *target; /* the regular expression, the path, or part of a function's name */
    int64_t number;     /* nanoseconds, or the port */
} Window;

/* Reads the values of the two options, either of which may be NULL. */
bool window_parse(const char *from, const char *until, Window *window, Error *error);

static inline bool window_needs_launcher(const Window *window)
{
    return window->until == UNTIL_OUTPUT || window->until == UNTIL_PORT ||
           window->until == UNTIL_FILE;
}

/* What a wait ended with. */
typedef enum {
    END_STEADY,
    END_SET_UP, /* the last set-up work, before --patience ran out */
    END_GPU_WORK,
    END_FIRST_CALL,
    END_MAIN,
    END_EXIT,
    END_TIME,
    END_FUNCTION,
    END_SIGHTED,    /* the output, port or file */
    END_UNFINISHED, /* the recording stops first */
    END_UNSEEN      /* the shim never ran, so it is the whole run */
} EndKind;

typedef struct {
    EndKind kind;
    int64_t ns;
} WindowEnd;

/* In JSON. */
const char *window_end_key(EndKind kind);

/* The facts in the launcher's file: --from and --until as given, and the monotonic time at which
 * the output, port or file was seen, and at which --stop-after-startup ended the command. */
#define WINDOW_FACT_FROM "from"
#define WINDOW_FACT_UNTIL "until"
#define WINDOW_FACT_SIGHTED "sighted_ns"
#define WINDOW_FACT_STOPPED "stopped_ns"
