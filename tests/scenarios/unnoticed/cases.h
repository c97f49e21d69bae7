/* A test program that holds several cases, and runs the one that its first argument names. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*run)(char **arguments);
} Case;

#define CHECK(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

/* `cases` ends with a row of zeros. */
static inline int run_case(const Case *cases, char **arguments)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    while (cases->name && strcmp(cases->name, arguments[1]) != 0)
        cases++;
    CHECK(cases->name);
    cases->run(arguments + 2);
    puts("done");
    return 0;
}
