/* What all the runs of one `compare --exec` or `try` share: the options, a scratch directory, the
 * clock and the progress line. Between session_begin() and session_end() a signal that would end
 * firstcall ends only the current run, so that nothing is left behind. The arena owns the text. */
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"
#include "base/figure.h"
#include "model/wait/window.h"

typedef struct {
    size_t most_rounds;
    int64_t limit_ns;    /* of --time-limit, or UNKNOWN */
    int64_t patience_ns; /* of --patience, or 0 */
    bool cold, stop_after_startup, samples;
    Window window;
    Mode mode;
    const char *keep; /* where to keep the recordings, or NULL */
} RepeatOptions;

typedef struct {
    Arena *arena;
    RepeatOptions options;
    const char *scratch;    /* absolute, and removed at the end */
    const char *recordings; /* within it, unless they are kept */
    const char *warm_ups;   /* within those, and removed at the end */
    int64_t deadline_ns;    /* on the monotonic clock; INT64_MAX for none */
    bool shows_progress;
} Session;

bool session_begin(Arena *arena, const RepeatOptions *options, Session *session, Error *error);
/* Cleans up. After a signal it then dies of that signal, and does not return. */
void session_end(Session *session);

bool session_is_interrupted(void);
/* fork(), for a child that is sent SIGTERM on an interrupt. The child starts with that blocked. */
pid_t session_fork(void);
/* Returns how many blocks the child and all its descendants read from storage. */
int64_t session_wait(pid_t child);
/* In that child, or one of its own: the signal handling that firstcall was started with. */
void session_restore_signals(void);

/* One line on a terminal's stderr, which the next one replaces. */
__attribute__((format(printf, 2, 3))) void session_progress(const Session *session,
                                                            const char *format, ...);
/* The same, beginning with the longest time that may be left. Where stderr is no terminal, only
 * that time is printed, once a minute, and only if it is long. */
void session_progress_left(const Session *session, int64_t left_ns, const char *text);
