#include "model/process/files.h"

#include <ctype.h>

#include "base/text.h"
#include "elf/demangle.h"
#include "model/process/bindings.h"
#include "model/process/program.h"
#include "model/process/search_path.h"
#include "store/catalog.h"

typedef ARRAY(Named *) Addresses;

static bool is_runtime_entry(const char *name)
{
    name = name ? name + (text_starts_with(name, "__") ? 2 : 0) : "";
    return text_starts_with(name, "cuda") && isupper((unsigned char)name[4]);
}

static bool is_runtime_inside(const char *name)
{
    return !name || strstr(name, "cudart");
}

/* Code that nvcc or the toolkit's headers put between the program's line and the runtime: stubs,
 * the C++ forms of the runtime's calls, and the templates of Thrust, CUB and libcu++. */
static bool is_glue(const char *name)
{
    static const char *const namespaces[] = {"6thrust", "3cub", "4cuda"};
    if (!name || strstr(name, "__device_stub_"))
        return name != NULL;
    if (!text_starts_with(name, "_Z"))
        return false;
    const char *scope = name + strlen("_Z") + strspn(name + strlen("_Z"), "ZNKL");
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (text_starts_with(scope, namespaces[i]))
            return true;
    /* The runtime's C++ wrappers are static. A template's mangled name does not show that, but it
     * does show the return type, cudaError. */
    bool is_static = text_starts_with(name, "_ZL"), has_status = strstr(name, "9cudaError");
    return is_runtime_entry(scope + strspn(scope, "0123456789")) ? is_static || has_status
                                                                 : is_static && has_status;
}

/* The frame of the program's own call, past the runtime and its glue. */
static size_t own_frame(const Process *process, const TraceStack *stack, const Named *named,
                        Site *site)
{
    const TraceFrame *frames = stack->frames.items;
    size_t count = stack->frames.count, first = 0;
    while (first + 1 < count &&
           text_starts_with(process_library(process, frames[first].library)->name, "libcudart."))
        first++;
    size_t inside = first;
    while (inside + 1 < count && frames[inside].library == frames[first].library &&
           is_runtime_inside(named[inside].function))
        inside++;
    if (inside > first && inside + 1 < count && is_runtime_entry(named[inside].function)) {
        site->runtime_call = named[inside].function + strspn(named[inside].function, "_");
        first = inside + 1;
    }
    bool after_stub = false;
    for (; first + 1 < count && is_glue(named[first].function); first++)
        after_stub = strstr(named[first].function, "__device_stub_");
    /* The host function that bears the kernel's name only calls its stub. */
    if (after_stub && first + 1 < count && named[first].function &&
        strstr(named[first - 1].function, named[first].function + 1))
        first++;
    return first;
}

/* The debug information of libc and of an interpreter is large, and its lines are of no use to the
 * user. */
static bool has_useful_lines(const Process *process, const Library *library)
{
    return !text_starts_with(library->name, "libc.so") &&
           !text_starts_with(library->name, "libpython") &&
           !(library_is(library, LIBRARY_PROGRAM) && program_is_interpreter(process));
}

static void resolve_sites(Arena *arena, Arena *scratch, Process *process, Catalog *catalog)
{
    const Trace *trace = process->trace;
    Addresses *addresses = arena_alloc(scratch, process->libraries.count, sizeof *addresses);
    Named(*named)[FORMAT_STACK_FRAMES] = arena_alloc(scratch, trace->stacks.count, sizeof *named);
    ARRAY_EACH (stack, &trace->stacks) {
        for (size_t i = 0; i < (*stack)->frames.count; i++) {
            const TraceFrame *frame = &(*stack)->frames.items[i];
            named[(*stack)->index][i].address = frame->offset - 1;
            *ARRAY_PUSH(scratch, &addresses[frame->library->index]) = &named[(*stack)->index][i];
        }
    }
    ARRAY_EACH (library, &process->libraries) {
        const Addresses *wanted = &addresses[library->traced->index];
        if (wanted->count)
            catalog_name(catalog, library->traced, wanted->items, wanted->count);
    }
    ARRAY_EACH (stack, &trace->stacks) {
        Site *site = &process->sites[(*stack)->index];
        if (!(*stack)->frames.count)
            continue;
        size_t own = own_frame(process, *stack, named[(*stack)->index], site);
        const TraceFrame *frame = &(*stack)->frames.items[own];
        const char *function = named[(*stack)->index][own].function;
        site->library = process_library(process, frame->library);
        site->offset = frame->offset;
        site->function = !function ? NULL
                         : text_starts_with(function, "libcudart_static_")
                             ? "the static CUDA runtime"
                             : demangle_briefly(arena, function);
        if (has_useful_lines(process, site->library))
            catalog_line(catalog, frame->library, frame->offset - 1, &site->file, &site->line);
    }
}

void files_attach(Arena *arena, Process *process)
{
    Arena scratch = {0};
    Catalog own = {.arena = arena}, *catalog = process->catalog ? process->catalog : &own;
    resolve_sites(arena, &scratch, process, catalog);
    catalog_close_files(catalog);
    ARRAY_EACH (library, &process->libraries)
        if (library->startup_ns >= MILLISECOND && library != process->driver)
            library->elf = catalog_facts(catalog, library->traced);
    /* Only the ELF file has the search path as it was written. */
    OwnSearches searches = search_path_own_searches(process);
    for (const Library *owner = searches.failed_ns >= MILLISECOND ? searches.worst : NULL; owner;
         owner = owner->requester)
        process->libraries.items[owner->traced->index].elf = catalog_facts(catalog, owner->traced);
    bindings_attach(process, catalog);
    arena_free(&scratch);
}
