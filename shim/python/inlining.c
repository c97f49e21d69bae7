#include "python/inlining.h"

#include "base/text.h"

enum {
    TYPE_WORDS = 51,
    /* Words of PyTypeObject. Every object begins with the first two. */
    REFERENCES = 0,
    TYPE = 1,
    HASH = 15,
    GET_ATTRIBUTE = 18,
    COMPARE = 25,
    SUBCLASSES = 45,
    WEAK_REFERENCES = 46,
    NEVER_FREED = 1 << 30
};

typedef uintptr_t Words[TYPE_WORDS];

static LARGE Words function_copy, type_copy;

static uintptr_t *words_of(PyObject *object)
{
    return (uintptr_t *)object;
}

static PyObject *original(PyObject *type)
{
    return words_of(type) == function_copy ? py.function_type : type;
}

static long hash_as_original(PyObject *type)
{
    return py.PyObject_Hash(original(type));
}

static PyObject *compare_as_original(PyObject *type, PyObject *other, int operation)
{
    return py.PyObject_RichCompare(original(type), original(other), operation);
}

/* The C pickler knows a function by its type's address, and asks any other object to reduce itself.
 * A name for an answer is saved as a function is. `name.format(protocol)` gives that name. */
static PyObject *get_attribute(PyObject *function, PyObject *attribute)
{
    const char *name = api_text(attribute);
    if (name && text_equal(name, "__class__"))
        return py.Py_BuildValue("O", py.function_type);
    if (name && text_equal(name, "__reduce_ex__"))
        return py.PyObject_GetAttrString(api_attribute(function, "__qualname__"), "format");
    return py.PyObject_GenericGetAttr(function, attribute);
}

static void copy_type(Words copy, PyObject *type)
{
    memcpy(copy, type, sizeof(Words));
    copy[REFERENCES] = NEVER_FREED;
    copy[SUBCLASSES] = copy[WEAK_REFERENCES] = 0;
}

void inlining_start(void)
{
    copy_type(type_copy, api_type(py.function_type));
    type_copy[HASH] = (uintptr_t)hash_as_original;
    type_copy[COMPARE] = (uintptr_t)compare_as_original;
    copy_type(function_copy, py.function_type);
    function_copy[TYPE] = (uintptr_t)type_copy;
    function_copy[GET_ATTRIBUTE] = (uintptr_t)get_attribute;
}

void inlining_prevent(PyObject *function)
{
    words_of(function)[TYPE] = (uintptr_t)function_copy;
}

static PyObject *or_none(PyObject *object)
{
    return object ? object : py.none;
}

/* NULL if memory has run out. */
static PyObject *plain_copy(PyObject *function)
{
    PyObject *copy = py.PyFunction_NewWithQualName(py.PyFunction_GetCode(function),
                                                   py.PyFunction_GetGlobals(function),
                                                   api_attribute(function, "__qualname__"));
    if (!copy) {
        py.PyErr_Clear();
        return NULL;
    }
    py.PyFunction_SetDefaults(copy, or_none(py.PyFunction_GetDefaults(function)));
    py.PyFunction_SetKwDefaults(copy, or_none(py.PyFunction_GetKwDefaults(function)));
    py.PyFunction_SetClosure(copy, or_none(py.PyFunction_GetClosure(function)));
    return copy;
}

bool inlining_substitute(Call *call)
{
    PyObject *function = (PyObject *)call->arguments[0];
    call->library = NULL;
    if (py.minor != PYTHON_THAT_INLINES || words_of(function)[TYPE] != (uintptr_t)function_copy)
        return false;
    words_of(function)[TYPE] = (uintptr_t)py.function_type; /* as the getters demand */
    PyObject *copy = plain_copy(function);
    if (!copy)
        return false;
    inlining_prevent(function);
    call->arguments[0] = (uintptr_t)copy;
    call->library = py.library; /* marks the call for inlining_release() */
    return true;
}

void inlining_release(const Call *call)
{
    if (call->library)
        py.Py_DecRef((PyObject *)call->arguments[0]);
}
