#include "python/api.h"

PythonApi py;

bool api_resolve(Library *library, unsigned minor)
{
    bool whole = true;
    py.library = library;
    py.minor = minor;
#define X(name, result, parameters, first, last)                           \
    py.name = (__typeof__(py.name))image_function(&library->image, #name); \
    whole &= py.name || minor < (first) || minor > (last);
    PYTHON_FUNCTIONS(X)
#undef X
    return whole;
}

const char *api_text(PyObject *string)
{
    const char *text = string ? py.PyUnicode_AsUTF8(string) : NULL;
    if (string && !text)
        py.PyErr_Clear();
    return text;
}

static PyObject *borrow(PyObject *object)
{
    if (object)
        py.Py_DecRef(object);
    else
        py.PyErr_Clear();
    return object;
}

PyObject *api_type(PyObject *object)
{
    return object ? borrow(py.PyObject_Type(object)) : NULL;
}

PyObject *api_module(const char *name)
{
    return api_item(py.PySys_GetObject("modules"), name);
}

PyObject *api_globals(PyObject *module)
{
    PyObject *globals = module ? py.PyModule_GetDict(module) : NULL;
    if (module && !globals)
        py.PyErr_Clear();
    return globals;
}

PyObject *api_item(PyObject *dictionary, const char *key)
{
    return dictionary ? py.PyDict_GetItemString(dictionary, key) : NULL;
}

PyObject *api_global(PyObject *module, const char *name)
{
    return api_item(api_globals(module), name);
}

PyObject *api_argument(const Call *call, size_t index)
{
    size_t count = call->arguments[2] & SIZE_MAX >> 1;
    return index < count ? ((PyObject *const *)call->arguments[1])[index] : NULL;
}

PyObject *api_attribute(PyObject *owner, const char *name)
{
    return owner ? borrow(py.PyObject_GetAttrString(owner, name)) : NULL;
}

bool api_is_set(PyObject *flag)
{
    long value = flag ? py.PyLong_AsLong(flag) : 0;
    if (value == -1)
        py.PyErr_Clear();
    return value > 0;
}
