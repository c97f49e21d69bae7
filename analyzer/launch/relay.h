/* Sits between the program and its output, for --until output:REGEX. A separate process passes
 * every byte on, so that a daemon that outlives the launcher still has somewhere to write. */
#pragma once

#include <regex.h>
#include <sys/types.h>
#include <unistd.h>

#include "base/error.h"
#include "base/figure.h"

enum {
    RELAY_CHANNELS = 2 /* output and errors */
};

typedef struct {
    int inlets[RELAY_CHANNELS]; /* where the program writes instead, or -1 */
    pid_t pid;                  /* 0 unless it was started */
    struct RelayState *state;
} Relay;

/* `outlets` are where the program would have written; -1 needs no relay. Failure sets errno. */
bool relay_start(Relay *relay, const regex_t *pattern, const int outlets[RELAY_CHANNELS]);
/* Closes the launcher's copies of the inlets, once the program has its own. */
void relay_close_inlets(Relay *relay);
/* When the first line matched, or UNKNOWN. */
int64_t relay_sighted_ns(const Relay *relay);
/* Waits for what was written so far to be passed on. False, having said why, if some was lost. */
bool relay_finish(Relay *relay);
