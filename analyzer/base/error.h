/* The analyzer's one way to fail: a function fills in the caller's Error and returns false (or
 * NULL), and only main() prints it. The message names the cause and, where there is one, the cure.
 */
#pragma once

#include <stdbool.h>

enum {
    EXIT_TROUBLE =
        2 /* bad usage or bad input; 1 is kept for "the check that you asked for failed" */
};

typedef struct {
    char message[1024];
} Error;

__attribute__((format(printf, 2, 3))) void error_set(Error *error, const char *format, ...);

/* Sets the error and yields false: `return FAIL(error, "%s is empty", path);` */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

/* Prints "firstcall: ..." on stderr, with control characters escaped. */
__attribute__((format(printf, 1, 2))) void notice(const char *format, ...);
