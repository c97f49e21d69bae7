#include "python/functions.h"

#include "base/text.h"
#include "python/inlining.h"
#include "python/natives.h"

enum {
    VECTORCALL_OFFSET_WORD = 7, /* of a type object: tp_vectorcall_offset */
    LARGEST_FUNCTION_BYTES = 160,
    HAS_VECTORCALL_SETTER = 12
};

static const Function functions[] = {
#define FUNCTION(module, class, name, step, framework) \
    {{name, 0, STEP_##step}, module, class, FRAMEWORK_##framework},
#include "python/functions.def"
#undef FUNCTION
};

/* NULL unless it holds what it should, which proves the layout. */
static uintptr_t *vectorcall_slot(PyObject *function)
{
    size_t offset = ((const size_t *)py.function_type)[VECTORCALL_OFFSET_WORD];
    if (offset % sizeof(uintptr_t) || offset >= LARGEST_FUNCTION_BYTES)
        return NULL;
    uintptr_t *slot = (uintptr_t *)function + offset / sizeof *slot;
    return *slot == (uintptr_t)py._PyFunction_Vectorcall ? slot : NULL;
}

static bool replace_vectorcall(const Function *row, const Handler *handler, PyObject *function)
{
    if (py.minor >= HAS_VECTORCALL_SETTER) {
        uintptr_t stub = natives_stub(py.PyVectorcall_Function(function), handler, &row->entry);
        if (stub)
            py.PyFunction_SetVectorcall(function, stub);
        return stub;
    }
    uintptr_t *slot = vectorcall_slot(function),
              stub = slot ? natives_stub(*slot, handler, &row->entry) : 0;
    if (stub)
        *slot = stub;
    return stub;
}

static bool hook_function(const Function *row, PyObject *globals, const Handler *handler)
{
    const char *name = row->entry.name;
    PyObject *function =
        *row->class ? api_attribute(api_item(globals, row->class), name) : api_item(globals, name);
    if (api_type(function) != py.function_type || !replace_vectorcall(row, handler, function))
        return false;
    /* CPython calls the last step from C. */
    if (py.minor == PYTHON_THAT_INLINES && row->entry.kind != STEP_FINISH)
        inlining_prevent(function);
    return true;
}

bool functions_hook(const char *module, PyObject *globals, const Handler *handler)
{
    bool hooked = false;
    for (const Function *row = functions; row < functions + COUNT_OF(functions); row++)
        if (*row->module == *module && text_equal(row->module, module))
            hooked |=
                hook_function(row, globals ? globals : api_globals(api_module(module)), handler);
    return hooked;
}

/* Whether the path ends in "a/b/c.py", for the module "a.b.c". */
static bool is_file_of(const char *path, size_t length, const char *module)
{
    size_t needed = text_length(module) + sizeof ".py" - 1;
    if (length < needed || (length > needed && path[length - needed - 1] != '/'))
        return false;
    for (path += length - needed; *module; path++, module++)
        if (*path != (*module == '.' ? '/' : *module))
            return false;
    return text_equal(path, ".py");
}

const char *functions_module_of_file(const char *path)
{
    size_t length = text_length(path);
    for (const Function *row = functions; row < functions + COUNT_OF(functions); row++)
        if (row->framework && is_file_of(path, length, row->module))
            return row->module;
    return NULL;
}
