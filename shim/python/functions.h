/* Puts hooks on the Python functions of functions.def.
 *
 * A function object holds a pointer to the C function that runs it, its vectorcall. The hook takes
 * that place, so the object stays the same, and no frame, profile event or level of recursion is
 * added. Only Python 3.11 ignores the pointer in a call from Python code: see inlining.h. */
#pragma once

#include "python/api.h"
#include "python/caches.h"

typedef enum {
    STEP_IMPORT,
    STEP_FIND,
    STEP_DIRECTORY, /* the search of one */
    STEP_METADATA,
    STEP_STAT,
    STEP_READ,
    STEP_BYTECODE,
    STEP_SAVE,
    STEP_FINISH, /* the wait for threads, after which only exit handlers run */
    STEP_CACHE,  /* opens the directory in its first argument */
    STEP_BUILD,
    STEP_STAGE, /* a further part of a build */
    STEP_TUNE,
    STEP_KEEP
} Step;

typedef struct {
    Entry entry; /* the function's name, and its Step as the kind */
    char module[44], class[20];
    Framework framework;
} Function;

/* Hooks the functions of a module that has run. `globals` is NULL if sys.modules has it. False if
 * there are none that it could. */
bool functions_hook(const char *module, PyObject *globals, const Handler *handler);
/* The framework's module that this file is the source of, if it has a row; or NULL. */
const char *functions_module_of_file(const char *path);

static inline const Function *function_called(const Call *call)
{
    return (const Function *)call->hook->entry;
}
