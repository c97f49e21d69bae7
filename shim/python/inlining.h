/* Keeps Python 3.11 from inlining the calls to a hooked function.
 *
 * That version runs an object whose type is at the address of PyFunction_Type without looking at
 * its vectorcall. So a hooked function points to a copy of that type, with the same methods, name
 * and bases, which equals the original and hashes as it does. The function keeps its identity and
 * all its fields: hash, pickle, copy, weakref and inspect treat it as before, and only an `is` on
 * its type tells. The layout of a type object is that of 3.11, which no longer changes. */
#pragma once

#include "python/api.h"

/* Copies the types. Call it at each start of the interpreter, which builds its types anew. */
void inlining_start(void);
void inlining_prevent(PyObject *function);
/* Before a hooked call: an interpreter built with assertions accepts only the original type, so
 * this puts a plain function with the same code in the call's first argument. Returns whether it
 * did; if so, inlining_release() must follow the call. */
bool inlining_substitute(Call *call);
void inlining_release(const Call *call);
