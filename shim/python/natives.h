/* Puts hooks on functions that Python calls through a table of C pointers. */
#pragma once

#include "python/api.h"

/* A row of such a table: PyMethodDef, which is part of the stable ABI. */
typedef struct {
    const char *name;
    uintptr_t function;
    int flags;
    const char *doc;
} Native;

/* The row behind a built-in function or a method of a C type, or NULL for any other object. */
Native *natives_row(PyObject *callable);
/* Replaces the pointer with that of a hook, unless it is one. */
bool natives_hook(uintptr_t *pointer, const Handler *handler, const Entry *entry);
/* The address of a hook for the target; 0 if the target is one, or there is no room. */
uintptr_t natives_stub(uintptr_t target, const Handler *handler, const Entry *entry);
