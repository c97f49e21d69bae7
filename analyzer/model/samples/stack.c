#include "model/samples/stack.h"

#include <ctype.h>

#include "base/text.h"
#include "bash.h"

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

/* A static program has its own copy of libc, and any C++ file has its own copy of the standard
 * templates. */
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
    return text_equal(frame->function->name, "<module>") ||
           text_equal(frame->function->name, BASH_TOP_LEVEL);
}

bool stack_is_main(const SampledStack *frame)
{
    return is_top_level(frame) || text_equal(frame->function->name, "main") ||
           text_equal(frame->function->name, "MAIN__");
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
    const char *function = frame->function->name, *in_module = strstr(function, "_MOD_");
    if (in_module && text_starts_with(function, "__"))
        return in_module + strlen("_MOD_");
    if (!is_top_level(frame))
        return text_equal(function, "MAIN__") ? "the main program" : *function ? function : name;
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
    const char *name = frame->function->name, *path = frame->function->file->path;
    return kind_of(frame) == CODE_NATIVE
               ? *name && !is_runtime_name(name) && !strstr(path, "/lib-dynload/")
               : kind_of(frame) == CODE_SCRIPT || kind_of(frame) == CODE_PACKAGE;
}

bool stack_reaches_root(const SampledStack *stack)
{
    static const char *const roots[] = {"_start", "__libc_start", "start_thread",
                                        "clone",  "__clone",      NULL};
    for (; stack; stack = stack->caller)
        if (begins_with_any(stack->function->name, roots) ||
            (!stack->caller && (code_is_python(kind_of(stack)) || kind_of(stack) == CODE_RUNTIME ||
                                text_equal(stack->function->name, "main"))))
            return true;
    return false;
}

/* MPI_Init has a span of its own, and MPI_File calls are the program's own input and output. */
static bool waits_for_ranks(const SampledStack *frame)
{
    static const char *const calls[] = {"MPI_", "mpi_", "ompi_", "nccl", "pnccl", NULL};
    static const char *const others[] = {"MPI_Init",  "mpi_init",    "MPI_File",     "mpi_file",
                                         "MPI_Wtime", "mpi_wtime",   "MPI_Pack",     "MPI_Unpack",
                                         "MPI_Type",  "MPI_Session", "ncclCommInit", "ncclGet",
                                         NULL};
    static const char *const torch_calls[] = {"init_process_group",
                                              "new_group",
                                              "barrier",
                                              "monitored_barrier",
                                              "broadcast",
                                              "all_reduce",
                                              "all_gather",
                                              "all_to_all",
                                              "gather",
                                              "scatter",
                                              "reduce",
                                              "recv",
                                              "send",
                                              NULL};
    const SampledFile *file = frame->function->file;
    const char *name = frame->function->name;
    if (code_is_python(file->kind))
        return begins_with_any(name, torch_calls) &&
               text_ends_with(file->path, "/torch/distributed/distributed_c10d.py");
    /* Open MPI's MPI_Finalize ends in a jump to this, and leaves no frame of its own. */
    if (text_equal(name, "ompi_mpi_finalize"))
        return true;
    name += (*name == 'P' || *name == 'p') && name[1] != 'n';
    if (!begins_with_any(name, calls) || begins_with_any(name, others))
        return false;
    const char *library = text_basename(file->path);
    /* A program's own mpi_setup is no call of MPI. Open MPI's Fortran calls are ompi_NAME_f. */
    return *name == 'M' || text_starts_with(library, "libnccl") ||
           (text_starts_with(library, "libmpi") && (*name != 'o' || text_ends_with(name, "_f")) &&
            !text_starts_with(name, "ompi_init") && !text_starts_with(name, "ompi_file"));
}

const SampledStack *stack_rank_wait(const SampledStack *stack)
{
    const SampledStack *found = NULL;
    for (const SampledStack *frame = stack; frame; frame = frame->caller) {
        /* A call that imports a module, or calls back into the user's script, is at work. */
        if (!found && code_is_python(kind_of(frame)) && (frame->line || is_top_level(frame)))
            return NULL;
        found = waits_for_ranks(frame) ? frame : found;
    }
    return found;
}

const char *stack_rank_wait_name(Arena *arena, const SampledStack *stack)
{
    const SampledStack *call = stack_rank_wait(stack);
    const char *name = call->function->name;
    const char *mpi =
        strcasestr(name + (text_starts_with(name, "ompi_mpi_") ? strlen("ompi_") : 0), "mpi_");
    if (!mpi || code_is_python(kind_of(call)))
        return name + text_starts_with(name, "pnccl");
    /* PMPI_Bcast, mpi_bcast_ and ompi_bcast_f are all MPI_Bcast. */
    char *plain = arena_printf(arena, "MPI_%s", mpi + strlen("mpi_"));
    size_t length = strlen(plain);
    while (plain[length - 1] == '_' && length > strlen("MPI_"))
        plain[--length] = '\0';
    if (text_ends_with(plain, "_f"))
        plain[length - strlen("_f")] = '\0';
    plain[strlen("MPI_")] = (char)toupper((unsigned char)plain[strlen("MPI_")]);
    return plain;
}

bool stack_spins_for_thread(const SampledStack *stack)
{
    return stack && code_is_openmp(stack->function->file->path);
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
