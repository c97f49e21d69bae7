/* Watches the program's output and errors for --until output:REGEX. A regular file is read as it
 * grows, and the program keeps its own descriptor. Only a pipe, a socket, a terminal or /dev/null,
 * which cannot be read back, gets a relay. A zeroed Output watches nothing. */
#pragma once

#include "launch/lines.h"
#include "launch/relay.h"

typedef struct {
    bool is_open;
    int descriptor;
    off_t offset;
    Lines lines;
} GrowingFile;

typedef struct {
    int streams[STDERR_FILENO + 1]; /* for the program */
    bool has_pattern;
    regex_t pattern;
    GrowingFile files[RELAY_CHANNELS];
    Relay relay;
} Output;

/* `streams` are those that the program would have had. */
bool output_watch(Output *output, const char *pattern, const int *streams, Error *error);
/* When the first line matched, or UNKNOWN. */
int64_t output_sighted_ns(Output *output);
void output_free(Output *output);
