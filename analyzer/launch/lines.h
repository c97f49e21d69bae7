/* Matches a stream of bytes, line by line, against the pattern of --until output:. */
#pragma once

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    LINES_LONGEST = 4096 /* a longer line is matched in parts */
};

/* A zeroed Lines is at the start of a line. */
typedef struct {
    size_t length;
    char line[LINES_LONGEST + 1];
} Lines;

/* Takes the stream's next bytes, and tells whether a line has matched. */
bool lines_match(Lines *lines, const regex_t *pattern, const char *bytes, size_t size);
