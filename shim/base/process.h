/* What the kernel handed to this process: arguments, environment and auxiliary vector. The program
 * may change the first two, so read them only before its code runs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char **arguments, **environment;
    uintptr_t page_size;
} Process;

extern Process process;

void process_adopt(char **arguments, char **environment);
uintptr_t process_auxiliary(uintptr_t type);
/* Where "NAME=value" is in the environment, or NULL. */
char **process_variable_slot(const char *name);
const char *process_variable(const char *name);
/* The program's file, in static storage. */
const char *process_executable(void);
