/* The little of CPython's C interface that the shim calls, found by name in the interpreter. No
 * Python header is needed. Every function here needs the GIL and no pending exception, leaves no
 * exception, runs none of the program's code, and must be called without the recorder's lock. */
#pragma once

#include "record/call.h"
#include "record/library.h"

typedef struct PyObject PyObject;

/* name, result, parameters, the first minor version that needs it, the last */
#define PYTHON_FUNCTIONS(X)                                                                 \
    X(PyCapsule_GetPointer, void *, (PyObject *, const char *), 8, 99)                      \
    X(PyDict_GetItemString, PyObject *, (PyObject *, const char *), 8, 99)                  \
    X(PyErr_Clear, void, (void), 8, 99)                                                     \
    X(PyFunction_GetClosure, PyObject *, (PyObject *), 11, 11)                              \
    X(PyFunction_GetCode, PyObject *, (PyObject *), 11, 11)                                 \
    X(PyFunction_GetDefaults, PyObject *, (PyObject *), 11, 11)                             \
    X(PyFunction_GetGlobals, PyObject *, (PyObject *), 11, 11)                              \
    X(PyFunction_GetKwDefaults, PyObject *, (PyObject *), 11, 11)                           \
    X(PyFunction_NewWithQualName, PyObject *, (PyObject *, PyObject *, PyObject *), 11, 11) \
    X(PyFunction_SetClosure, int, (PyObject *, PyObject *), 11, 11)                         \
    X(PyFunction_SetDefaults, int, (PyObject *, PyObject *), 11, 11)                        \
    X(PyFunction_SetKwDefaults, int, (PyObject *, PyObject *), 11, 11)                      \
    X(PyFunction_SetVectorcall, void, (PyObject *, uintptr_t), 12, 99)                      \
    X(PyGILState_GetThisThreadState, void *, (void), 8, 99)                                 \
    X(PyList_Size, long, (PyObject *), 8, 99)                                               \
    X(PyLong_AsLong, long, (PyObject *), 8, 99)                                             \
    X(PyModule_GetDict, PyObject *, (PyObject *), 8, 99)                                    \
    X(PyObject_GenericGetAttr, PyObject *, (PyObject *, PyObject *), 11, 11)                \
    X(PyObject_GetAttrString, PyObject *, (PyObject *, const char *), 8, 99)                \
    X(PyObject_Hash, long, (PyObject *), 11, 11)                                            \
    X(PyObject_RichCompare, PyObject *, (PyObject *, PyObject *, int), 11, 11)              \
    X(PyObject_Type, PyObject *, (PyObject *), 8, 99)                                       \
    X(PySys_GetObject, PyObject *, (const char *), 8, 99)                                   \
    X(PyUnicode_AsUTF8, const char *, (PyObject *), 8, 99)                                  \
    X(PyVectorcall_Function, uintptr_t, (PyObject *), 12, 99)                               \
    X(Py_BuildValue, PyObject *, (const char *, ...), 8, 99)                                \
    X(Py_DecRef, void, (PyObject *), 8, 99)                                                 \
    X(Py_IsInitialized, int, (void), 8, 99)                                                 \
    X(_PyFunction_Vectorcall, void, (void), 8, 11)

enum {
    PYTHON_THAT_INLINES = 11 /* see inlining.h */
};

typedef struct {
    Library *library;
    unsigned minor; /* of Python 3 */
    PyObject *none, *function_type, *builtin_type, *method_type;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define X(name, result, parameters, first, last) result(*name) parameters;
    PYTHON_FUNCTIONS(X)
#undef X
} PythonApi;

extern PythonApi py __attribute__((visibility("hidden")));

/* Needs neither the GIL nor the lock. False if the library lacks one of the functions. */
bool api_resolve(Library *library, unsigned minor);

/* These take NULL, and give NULL or false for an object of another type. What they return is
 * borrowed. */
const char *api_text(PyObject *string);
PyObject *api_type(PyObject *object);
PyObject *api_module(const char *name);
PyObject *api_globals(PyObject *module);
PyObject *api_item(PyObject *dictionary, const char *key);
/* Unlike getattr, this never calls the module's __getattr__. */
PyObject *api_global(PyObject *module, const char *name);
/* For an attribute that its owner keeps. */
PyObject *api_attribute(PyObject *owner, const char *name);
bool api_is_set(PyObject *flag);
/* A positional argument of a call by vectorcall or METH_FASTCALL. */
PyObject *api_argument(const Call *call, size_t index);
