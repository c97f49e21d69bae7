#include "model/process/sorting.h"

#include "base/map.h"
#include "base/text.h"

/* Generous bounds on ld.so's other work, so that the estimate errs low. */
enum {
    MANY_LIBRARIES = 30,
    LEAST_SORTING_NS = 5 * MILLISECOND,
    MAPPING_NS = 200 * MICROSECOND,
    PROBE_NS = 5 * MICROSECOND,
    RELATIVE_NS = 100,
    LOOKUP_NS = 2 * MICROSECOND,
    LOOKUP_STEP_NS = 50, /* for each library that a look-up passes */
    FAULT_NS = 100 * MICROSECOND
};

/* A distribution may have added the new sorter to an old glibc, and then no time is left over. */
static bool may_sort_slowly(const Process *process)
{
    const char *tunables = process_variable(process, "GLIBC_TUNABLES");
    const char *glibc = process_fact(process, "glibc");
    if (tunables && strstr(tunables, "glibc.rtld.dynamic_sort=1"))
        return true;
    return glibc && strverscmp(glibc, "2.35") < 0;
}

static int64_t relocation_bound_ns(const Process *process, const TraceLibrary *library)
{
    int64_t lookup_ns = LOOKUP_NS + LOOKUP_STEP_NS * (int64_t)process->libraries.count;
    return figure_share(library->relative_relocations, RELATIVE_NS, 1) +
           figure_share(library->other_relocations + library->plt_relocations, lookup_ns, 1);
}

/* Without an auditor, searching and mapping lie in the same lump, and only a cycle is evidence. */
static int64_t lump_bound_ns(const Process *process)
{
    const Library *example;
    if (!sorting_count_in_cycles(process, &example))
        return INT64_MAX;
    const char *path = process_variable(process, "LD_LIBRARY_PATH");
    int64_t directories = 0, bound_ns = 0;
    for (; path && (path = strchr(path, ':')); path++)
        directories++;
    ARRAY_EACH (library, &process->libraries)
        if (library_is(library, LIBRARY_AT_START))
            figure_add(&bound_ns, MAPPING_NS + directories * PROBE_NS +
                                      relocation_bound_ns(process, library->traced));
    return bound_ns;
}

static bool is_first_relocation(const Trace *trace, const Span *span)
{
    return span && span->kind == SPAN_RELOCATE && span->library && span->index &&
           trace->spans.items[span->index - 1]->kind != SPAN_RELOCATE;
}

int64_t sorting_ns(const Process *process, const Piece *piece)
{
    const Trace *trace = process->trace;
    bool is_lump = piece->phase == PHASE_LOADER && piece->end_ns == trace->start_ns;
    if (piece->cpu_ns < LEAST_SORTING_NS || process->libraries.count < MANY_LIBRARIES ||
        !(is_lump || is_first_relocation(trace, piece->span)) || !may_sort_slowly(process))
        return 0;
    int64_t bound_ns =
        is_lump ? lump_bound_ns(process) : relocation_bound_ns(process, piece->span->library);
    int64_t left_ns = piece->cpu_ns - smaller(bound_ns, piece->cpu_ns) -
                      figure_share(or_zero(piece->major_faults), FAULT_NS, 1);
    /* A wait for a CPU is spread over the piece, as its work is. */
    return left_ns < LEAST_SORTING_NS ? 0
           : piece->major_faults > 0
               ? left_ns
               : figure_share(piece->end_ns - piece->start_ns, left_ns, piece->cpu_ns);
}

/* Repeatedly removes each library that needs none of the remaining ones, or that none of them
 * needs. What remains lies in or between cycles. */
int64_t sorting_count_in_cycles(const Process *process, const Library **example)
{
    Arena scratch = {0};
    Map by_name = {0};
    size_t count = process->libraries.count;
    ARRAY_EACH (library, &process->libraries) {
        *map_at(&scratch, &by_name, library->name) = library;
        *map_at(&scratch, &by_name, library->traced->soname) = library;
    }
    bool *gone = arena_alloc(&scratch, count, 1), *needs = arena_alloc(&scratch, count, 1);
    bool *needed = arena_alloc(&scratch, count, 1);
    size_t left = count;
    for (size_t before = count + 1; left < before;) {
        before = left;
        memset(needs, 0, count);
        memset(needed, 0, count);
        ARRAY_EACH (library, &process->libraries) {
            size_t i = library->traced->index;
            ARRAY_EACH (name, &library->traced->needed) {
                const Library *other = gone[i] ? NULL : map_get(&by_name, *name);
                if (other && other->traced->index != i && !gone[other->traced->index])
                    needs[i] = needed[other->traced->index] = true;
            }
        }
        *example = NULL;
        for (size_t i = count; i--;) {
            left -= !gone[i] && !(needs[i] && needed[i]);
            gone[i] = !(needs[i] && needed[i]);
            *example = gone[i] ? *example : &process->libraries.items[i];
        }
    }
    arena_free(&scratch);
    return (int64_t)left;
}
