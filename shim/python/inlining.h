/* Keeps Python 3.11 from inlining the calls to hooked functions, without changing those functions.
 *
 * That version runs a call from Python code without looking at the function's vectorcall, unless a
 * frame evaluator (PEP 523) is installed. An evaluator slows every call and makes recursion use the
 * C stack, so the shim installs one only while a watched module's code runs: importlib's, or a
 * framework's compiler. The evaluator removes itself for the frames of any other module.
 *
 * It cannot see an inlined call into a watched module. So functions.def lists gates: functions that
 * C code calls shortly before a timed function is reached. Another tool's evaluator is left in
 * place. Every function here needs the GIL, and does nothing in other versions of Python. */
#pragma once

#include "python/api.h"

/* Call it at each start of the interpreter. */
void inlining_start(void);
/* `globals` is the dictionary of a module that calls a hooked function. */
void inlining_watch(PyObject *globals);
/* For the beginning of a hooked call: installs the evaluator. */
void inlining_prevent(void);
