#include "model/samples/stack.h"

#include "base/text.h"

static CodeKind kind_of(const SampledStack *frame)
{
    return frame->function->file->kind;
}

static bool begins_with_any(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (text_starts_with(name, *prefixes))
            return true;
    return false;
}

/* A static program has its own copy of libc, and any C++ file has its own of the templates. */
static bool is_runtime_name(const char *name)
{
    static const char *const prefixes[] = {"__",       "_IO_",  "_int_",  "_dl_",   "_gfortran",
                                           "_start",   "std::", "GOMP_",  "gomp_",  "pthread_",
                                           "clock_na", "msort", "sysmal", "futex_", NULL};
    static const char *const names[] = {
        "calloc",  "clock", "clock_gettime", "clone",  "clone3",    "connect", "cos",    "exp",
        "fcntl",   "flock", "fread",         "free",   "fwrite",    "ioctl",   "lockf",  "log",
        "malloc",  "mmap",  "mmap64",        "munmap", "nanosleep", "open",    "open64", "poll",
        "pow",     "pread", "pread64",       "qsort",  "qsort_r",   "rand",    "random", "random_r",
        "read",    "recv",  "select",        "sin",    "sleep",     "syscall", "usleep", "wait4",
        "waitpid", "write", "start_thread"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_equal(name, names[i]))
            return true;
    bool is_fortran_module = strstr(name, "_MOD_") != NULL;
    return !is_fortran_module && begins_with_any(name, prefixes);
}

/* A stripped library's own functions have no names, so the one that was called from outside stands
 * for them. */
static const SampledStack *native_culprit(const SampledStack *frame)
{
    while (frame && !code_is_python(kind_of(frame)) &&
           (kind_of(frame) == CODE_RUNTIME || is_runtime_name(frame->function->name)))
        frame = frame->caller;
    if (!frame || code_is_python(kind_of(frame)))
        return NULL;
    for (const SampledStack *outer = frame; outer && outer->function->file == frame->function->file;
         outer = outer->caller)
        if (*outer->function->name && !is_runtime_name(outer->function->name))
            return outer;
    return frame;
}

static bool is_top_level(const SampledStack *frame)
{
    return text_equal(frame->function->name, "<module>");
}

static const SampledStack *python_culprit(const SampledStack *stack)
{
    const SampledStack *standard = NULL;
    for (const SampledStack *frame = stack; frame; frame = frame->caller) {
        /* <listcomp>, <genexpr> and <lambda> belong to the function that they stand in. */
        if (!code_is_python(kind_of(frame)) ||
            (text_ends_with(frame->function->name, ">") && !is_top_level(frame) && frame->caller))
            continue;
        if (kind_of(frame) != CODE_STANDARD)
            return frame;
        standard = standard ? standard : frame;
    }
    return standard;
}

const SampledStack *stack_culprit(const SampledStack *stack)
{
    static const char *const interpreter_stages[] = {"Py_Initialize", "Py_Finalize", NULL};
    const SampledStack *python = python_culprit(stack), *native = native_culprit(stack);
    if (python && !(is_top_level(python) && native && *native->function->name))
        return python;
    return native && *native->function->name       ? native
           : stack_find(stack, interpreter_stages) ? stack_find(stack, interpreter_stages)
                                                   : native;
}

const char *stack_frame_name(Arena *arena, const SampledStack *frame)
{
    const SampledFile *file = frame->function->file;
    const char *name = text_basename(file->path);
    if (!is_top_level(frame))
        return *frame->function->name ? frame->function->name : name;
    if (text_equal(name, "__init__.py") && name > file->path + 1) {
        const char *slash = memrchr(file->path, '/', (size_t)(name - 1 - file->path));
        name = slash ? slash + 1 : file->path;
    }
    return arena_printf(arena, "top level of %s",
                        text_equal(name, "<string>") ? "python -c" : name);
}

static Owner owner_of(Arena *arena, const SampledStack *frame, const char *exe)
{
    if (!frame)
        return (Owner){0};
    const SampledFile *file = frame->function->file;
    if (!*frame->function->name)
        return text_equal(file->path, exe) ? (Owner){0} : owner_library(file->path);
    const char *library = !code_is_python(file->kind) ? file->path
                          : *file->package            ? file->package
                                                      : "__main__";
    return (Owner){OWNER_FUNCTION, stack_frame_name(arena, frame), library};
}

Owner stack_owner(Arena *arena, const SampledStack *stack, const char *exe)
{
    return owner_of(arena, stack_culprit(stack), exe);
}

Owner stack_native_owner(Arena *arena, const SampledStack *stack, const char *exe)
{
    return owner_of(arena, native_culprit(stack), exe);
}

bool stack_is_telling(const SampledStack *frame)
{
    const char *name = frame->function->name;
    return kind_of(frame) == CODE_NATIVE
               ? *name && !is_runtime_name(name)
               : kind_of(frame) == CODE_SCRIPT || kind_of(frame) == CODE_PACKAGE;
}

const SampledStack *stack_script(const SampledStack *stack)
{
    while (stack && kind_of(stack) != CODE_SCRIPT)
        stack = stack->caller;
    return stack;
}

const SampledStack *stack_find(const SampledStack *stack, const char *const *prefixes)
{
    const SampledStack *found = NULL;
    for (; stack; stack = stack->caller)
        found = begins_with_any(stack->function->name, prefixes) ? stack : found;
    return found;
}

const SampledStack *stack_common(const SampledStack *a, const SampledStack *b)
{
    while (a && b && a != b) {
        if (a->depth >= b->depth)
            a = a->caller;
        else
            b = b->caller;
    }
    return a == b ? a : NULL;
}
