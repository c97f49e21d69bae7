#include "findings/open_mpi.h"

#include "base/text.h"

static const char *const frameworks[] = {"mtl", "btl", "pml", "osc", "coll"};

/* The components without which Open MPI falls back to others. */
static const struct {
    const char *framework, *name;
    const char *library; /* if sites often leave it out: the library that it would have loaded */
    bool carries_gpu_memory; /* the fallback may take a device pointer for host memory */
} optional[] = {
    {"mtl", "psm", NULL, false},
    {"mtl", "psm2", NULL, false},
    {"mtl", "portals4", NULL, false},
    {"mtl", "ofi", "libfabric.", false},
    {"btl", "usnic", NULL, false},
    {"btl", "portals4", NULL, false},
    {"btl", "ofi", "libfabric.", false},
    {"btl", "uct", "libuct.", false},
    {"btl", "openib", "libibverbs.", false},
    {"pml", "ucx", NULL, true},
    {"osc", "ucx", NULL, true},
    {"coll", "hcoll", NULL, false},
    {"coll", "ucc", NULL, false},
};

/* A component's progress function also runs while MPI waits for other ranks. */
const char *open_mpi_component_in(Arena *arena, const SampledStack *stack)
{
    for (; stack; stack = stack->caller) {
        const char *function = stack->function->name,
                   *name = function ? strstr(function, "mca_") : NULL,
                   *end = name ? strstr(name, "_component_") : NULL;
        if (end && !strstr(end, "progress"))
            return arena_strndup(arena, name, (size_t)(end - name));
    }
    return NULL;
}

static bool is_among(Arena *arena, const Strings *components, const char *framework,
                     const char *name)
{
    const char *prefix = arena_printf(arena, "mca_%s_%s", framework, name);
    ARRAY_EACH (component, components)
        if (text_starts_with(*component, prefix) && strchr(".", (*component)[strlen(prefix)]))
            return true;
    return false;
}

/* An environment variable replaces the site's own list of excluded components, so the new list must
 * also exclude those that the site seems to exclude. Names follow the table's order, so that every
 * rank and every run gives the same line. */
static void leave_out(Review *review, Finding *finding, const Strings *slow, const char *framework)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    Strings names = {0};
    bool any_slow = false;
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        if (!text_equal(optional[i].framework, framework) ||
            (optional[i].carries_gpu_memory && process->driver))
            continue;
        bool is_slow = is_among(review->scratch, slow, framework, optional[i].name);
        if (is_slow || (optional[i].library && !process_find_library(process, optional[i].library)))
            *ARRAY_PUSH(arena, &names) = optional[i].name;
        any_slow |= is_slow;
    }
    if (any_slow)
        finding_set_variable(arena, finding, arena_printf(arena, "OMPI_MCA_%s", framework),
                             arena_printf(arena, "^%s", text_join(arena, &names, ",")));
}

void open_mpi_leave_out(Review *review, Finding *finding, const Strings *slow)
{
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        leave_out(review, finding, slow, frameworks[i]);
}
