#include "python/natives.h"

#include "hook/hook.h"
#include "record/recorder.h"

enum {
    /* Words after the head of the object. */
    ROW_OF_FUNCTION = 0, /* PyCFunctionObject.m_ml */
    ROW_OF_METHOD = 3    /* PyMethodDescrObject.d_method */
};

Native *natives_row(PyObject *callable)
{
    PyObject *type = api_type(callable);
    bool is_function = type && type == py.builtin_type;
    if (!is_function && (!type || type != py.method_type))
        return NULL;
    /* None is a bare head, whose size depends on the build. */
    long head_bytes = py.PyLong_AsLong(api_attribute(api_type(py.none), "__basicsize__"));
    Native **fields = (Native **)((char *)callable + head_bytes);
    return fields[is_function ? ROW_OF_FUNCTION : ROW_OF_METHOD];
}

uintptr_t natives_stub(uintptr_t target, const Handler *handler, const Entry *entry)
{
    Thread *thread = hook_at(target) ? NULL : recorder_enter();
    if (!thread)
        return 0;
    Hook *hook = hook_shared(handler, target, entry, py.library);
    recorder_leave(thread);
    return hook ? hook_address(hook) : 0;
}

static bool is_writable(const Image *image, uintptr_t address)
{
    const Elf64_Phdr *sealed = image_segment(image, PT_GNU_RELRO);
    return image_protection(image, address) & PROT_WRITE &&
           !(sealed && address - image->base - sealed->p_vaddr < sealed->p_memsz);
}

bool natives_hook(uintptr_t *pointer, const Handler *handler, const Entry *entry)
{
    Thread *thread = recorder_enter();
    if (!thread)
        return false;
    const Library *library = library_containing((uintptr_t)pointer);
    bool may_write = library && is_writable(&library->image, (uintptr_t)pointer);
    recorder_leave(thread);
    uintptr_t stub = may_write ? natives_stub(*pointer, handler, entry) : 0;
    if (stub)
        *pointer = stub;
    return stub;
}
