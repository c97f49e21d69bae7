/* A client takes the steps that its arguments name. client.c reads them, and the runtime's client
 * and the driver's each say what a step does. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "module.h"
#include "plant.h"

enum {
    UNKNOWN_STEP = -1
};

/* Returns the CUDA status. `number` is the step's value, or 0. */
int client_step(const char *step, long number);

static inline bool is(const char *step, const char *name)
{
    return strcmp(step, name) == 0;
}

/* No two of a launch's arguments are equal, so none can stand in for another. */
#define LAUNCH_ECHO ((LaunchEcho){{2, 3, 4}, {5, 6, 7}, 8, (void *)9, NULL})
